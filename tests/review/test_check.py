import random

import pytest

from elf.model.entries import Entry, Memory
from elf.privacy.invisible import invisible_characters, without_invisible
from elf.review.check import similar as check_similar

pytestmark = pytest.mark.slow

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "a1B2c3"
DEPLOY = "text: No.\nwhen:\n  command: fly deploy\n"
MONEY = "text: Store money as integer cents, never as a float."


def findings(project):
    return [
        (
            f"{each['file'].removeprefix('.opencode/elf/')}:{each['line']}",
            each["code"],
            each["severity"],
        )
        for each in project.json("check")["problems"]
    ]


def test_the_built_in_entries_pass_their_own_examples(project):
    result = project.elf("check", "--strict")
    assert (result.exit_code, result.stdout) == (0, "All is well.\n")


ERRORS = [
    ({"templates/note.j2": "a\n{% if %}"}, "templates/note.j2:2", "bad-template", "built-in"),
    ({"rules/a.yaml": "why: a\ntxet: a"}, "rules/a.yaml:2", "unknown-key", "`text`"),
    ({"memories/a.yaml": "text: a\n\twhy: b"}, "memories/a.yaml:2", "tab", "spaces"),
    ({"config.yaml": "format: 1\nlimt: 2"}, "config.yaml:2", "unknown-key", "`limit`"),
    (
        {"rules/a.yaml": "text: a", "rules/a.yml": "text: b"},
        "rules/a.yml:1",
        "duplicate-id",
        "a.yaml",
    ),
    (
        {"memories/A.yaml": "text: one", "memories/b.yaml": "# note\n- id: a\n  text: two"},
        "memories/b.yaml:2",
        "duplicate-id",
        "letter case",
    ),
    ({"rules/a.yaml": f"text: a\n# was {TOKEN}"}, "rules/a.yaml:2", "secret", "revoke"),
    ({"rules/a.yaml": "why: a\ntext: a\u202eb"}, "rules/a.yaml:2", "invisible-character", "U+202E"),
    ({"rules/a.yaml": 'text: "a\\U000E0041"'}, "rules/a.yaml:1", "invisible-character", "U+E0041"),
    ({"rule/db/a.yaml": "text: a"}, "rule/db/a.yaml:1", "unknown-folder", "`rules`"),
    ({"rules.yaml": "text: a"}, "rules.yaml:1", "unknown-folder", "rules/"),
    ({"confg.yaml": "limit: 2"}, "confg.yaml:1", "unknown-folder", "`config.yaml`"),
    (
        {
            "config.yaml": "max_chars: 500",
            "rules/a.yaml": MONEY,
            "rules/b.yaml": "text: " + "b " * 200,
        },
        "rules/b.yaml:1",
        "over-budget",
        "max_chars",
    ),
    (
        {"guards/a.yaml": f"{DEPLOY}examples:\n  match:\n    - sudo fly deploy\n    - fly status"},
        "guards/a.yaml:7",
        "example-failed",
        "fly status",
    ),
    (
        {"heuristics/a.yaml": "text: a\nwhen: {keywords: ship}\nexamples:\n  skip: ship it"},
        "heuristics/a.yaml:4",
        "example-failed",
        "ship it",
    ),
    (
        {"rewrites/a.yaml": "from: npm\nto: bun\nexamples: {command: npm x, becomes: bunx}"},
        "rewrites/a.yaml:3",
        "example-failed",
        "bun x",
    ),
    (
        {"memories/a.yaml": f"{MONEY}\nexamples:\n  match: why is the label printer jammed"},
        "memories/a.yaml:3",
        "example-failed",
        "`cues`",
    ),
    (
        {"guards/a.yaml": f"{DEPLOY}instead: fly deploy -n"},
        "guards/a.yaml:4",
        "blocked-instead",
        "-n",
    ),
    (
        {"guards/a.yaml": DEPLOY, "rewrites/b.yaml": "from: ship\nto: fly deploy"},
        "rewrites/b.yaml:2",
        "rewrite-blocked",
        "guards/a",
    ),
    (
        {
            "rewrites/a.yaml": "from: npm i\nto: bun add",
            "rewrites/b.yaml": "from: [npm  i]\nto: pnpm add",
        },
        "rewrites/b.yaml:2",
        "rewrite-conflict",
        "rewrites/a",
    ),
    (
        {
            "rewrites/a.yaml": "from: npm\nto: yarn",
            "rewrites/b.yaml": "from: yarn\nto: bun run",
            "rewrites/c.yaml": "from: bun\nto: npm",
        },
        "rewrites/a.yaml:2",
        "rewrite-cycle",
        "rewrites/a -> rewrites/b -> rewrites/c -> rewrites/a",
    ),
]
WARNINGS = [
    (
        {"heuristics/a.yaml": "text: a\nwhen:\n  paths:\n    - '*.yaml'\n    - db/migraions/**"},
        "heuristics/a.yaml:5",
        "unmatched-glob",
        "db/migraions/**",
    ),
    (
        {"rules/money.yaml": MONEY, "config.yaml": "disable:\n  - rules/mony"},
        "config.yaml:2",
        "unknown-id",
        "`rules/money`",
    ),
    (
        {"memories/sqs.yaml": "text: a", "memories/b.yaml": "text: b\nsupersedes: [sqs, sqz]"},
        "memories/b.yaml:2",
        "unknown-id",
        "`memories/sqs`",
    ),
    (
        {
            "rules/a.yaml": MONEY,
            "memories/b.yaml": "text: Always store money in integer cents, never floats!",
        },
        "memories/b.yaml:1",
        "near-duplicate",
        "rules/a",
    ),
    ({"rules/a.yaml.txt": "text: a"}, "rules/a.yaml.txt:1", "unknown-extension", "Rename"),
]


@pytest.mark.parametrize(
    ("files", "place", "code", "words", "severity"),
    [*((*case, "error") for case in ERRORS), *((*case, "warning") for case in WARNINGS)],
)
def test_a_fault_is_found_with_its_place_and_cause(project, files, place, code, words, severity):
    for name, content in files.items():
        project.entry(name, content)
    assert findings(project) == [(place, code, severity)]
    result = project.elf("check")
    assert result.exit_code == (severity == "error")
    assert f"{place}: {severity}: " in result.stdout
    assert words in result.stdout
    assert TOKEN not in result.stdout


def test_what_only_resembles_a_fault_is_left_alone(project):
    project.write(".gitignore", ".env\ndist/")
    for name in (".env", "dist/js/app.js", "app/[id]/page.tsx"):
        project.write(name)
    files = {
        "README.md": "Ours.",
        "rules/README.md": "Ours.",
        "rules/sample.yaml": f"text: Tokens look like {TOKEN}  # pragma: allowlist secret",
        "guards/a.yaml": "text: a\nwhen: {paths: [.env, dist/**, 'app/[id]/page.tsx', ~/.ssh/**]}",
        "guards/b.yaml": f"{DEPLOY}instead: Ask a person to run `fly deploy`.",
        "memories/a.yaml": "text: UPS error 120202 means that the shipping label was rejected.",
        "memories/b.yaml": "text: UPS error 120203 means that the shipping label was rejected.",
        "memories/c.yaml": "text: Secret.\npaths: .env\nexamples: {match: .env, skip: a.py}",
        "rewrites/all.yaml": """
            - {id: web, from: npm, to: pnpm, directory: web}
            - {id: site, from: npm, to: bun, directory: website}
            - {id: there, from: jest, to: vitest, directory: web}
            - {id: back, from: vitest, to: jest, directory: api}
            - {id: sync, from: yarn install, to: bun install, operands: none}
            - {id: add, from: yarn install, to: bun add, operands: required}
            - {id: rest, from: npm, to: deno}
            - {id: colour, from: ls, to: ls --color}
            - {id: off, from: ls, to: eza, enabled: false}
        """,
    }
    for name, content in files.items():
        project.entry(name, content)
    project.global_entry("rewrites/mine.yaml", "from: ls\nto: lsd")
    project.global_entry("memories/go.yaml", "text: Go needs tidying.\npaths: go.mod")
    assert findings(project) == []


def test_an_entry_whose_files_are_gone_is_stale_and_strict_fails_on_it(project):
    source = project.write("ups.py")
    project.entry("memories/ups.yaml", "text: UPS is slow.\npaths: ups.py")
    project.commit()
    source.unlink()
    project.commit()
    assert findings(project) == [("memories/ups.yaml:2", "stale", "warning")]
    assert (project.elf("check").exit_code, project.elf("check", "--strict").exit_code) == (0, 1)


def test_the_example_prompts_of_a_memory_go_through_real_recall(project, model):
    project.entry("memories/money.yaml", MONEY)
    project.entry(
        "memories/ups.yaml",
        """
        text: UPS error 120202 means that the ship-to number is invalid.
        examples:
          match: [what does UPS error 120202 mean]
          skip: [write a haiku about autumn, UPS says the ship-to number is invalid]
        """,
    )
    (problem,) = project.json("check")["problems"]
    assert "is recalled for the example 'UPS says" in problem["message"]


def test_without_the_teams_model_a_failed_recall_is_only_a_warning(project, monkeypatch):
    monkeypatch.delenv("ELF_MODEL")
    project.entry("memories/a.yaml", f"{MONEY}\nexamples: {{match: which type for prices}}")
    assert findings(project) == [("memories/a.yaml:2", "example-failed", "warning")]


def test_github_annotations_start_at_the_repository_and_escape_the_users_text(project):
    project.write("api/.opencode/elf/rules/a,b.yaml", '"50%\\n::error::x": a')
    result = project.elf("check", "--project", project.root / "api", "--format", "github")
    annotation, summary = result.stdout.splitlines()
    assert annotation.startswith(
        "::error file=api/.opencode/elf/rules/a%2Cb.yaml,line=1,title=elf unknown-key"
        "::Unknown key `50%25%0A::error::x`."
    )
    assert (result.exit_code, summary) == (1, "Found 1 error.")


@pytest.mark.parametrize(
    "text",
    [
        "👩‍🔬 ❤️‍🔥 ✅ 1️⃣ ⚠️",
        "می\u200cخواهم",
        "שלום\u200f",
        "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
    ],
)
def test_joiners_and_marks_that_writing_needs_are_not_hidden_text(text):
    assert invisible_characters(text) == []
    assert without_invisible(f"\u200b{text}\u2028a") == f"{text} a"


@pytest.mark.parametrize(
    "text", ["a\u200db", "a\u200bb", "😀\ufe0f\ufe01\ufe02", "🏴" + "\U000e0061" * 9]
)
def test_the_same_characters_elsewhere_are(text):
    assert [line for line, _ in invisible_characters(f"one\n{text}")] == [2]


def test_near_duplicates_are_found_without_comparing_every_pair(monkeypatch):
    chance, words = (
        random.Random(0),
        [f"w{letter}{other}x" for letter in "abcde" for other in "abcdef"],
    )
    texts = [" ".join(chance.sample(words, 12)) for _ in range(3000)]
    texts += ["金额一律用整数保存，不要用浮点数", "金额一律用整数保存，不要用浮点数据"]
    entries = [Entry(name=f"memories/{n}", body=Memory(text=text)) for n, text in enumerate(texts)]
    compared, compare = [], check_similar._say_the_same
    monkeypatch.setattr(
        check_similar, "_say_the_same", lambda *two: compared.append(1) or compare(*two)
    )
    assert "memories/3001" in [entry.id for entry, _ in check_similar.near_duplicates(entries)]
    assert len(compared) < 50 * len(entries)
