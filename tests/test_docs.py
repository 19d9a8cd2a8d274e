"""The manual stays true: its YAML is checked, its links lead somewhere, and its commands exist."""

import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import elf
from elf.cli.app import app

CHECKOUT = Path(__file__).parent.parent
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
ELF_FILE = re.compile(
    r"^# ((?:(?:rules|heuristics|memories|guards|rewrites)/\S+|config)\.yaml)", re.M
)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def yaml_files():
    """Each YAML example: its page, the file that its first comment names, and its text."""
    for page in PAGES:
        for fence in (token for token in tokens(page) if token.info == "yaml"):
            starts = list(ELF_FILE.finditer(fence.content))
            ends = [start.start() for start in starts[1:]] + [None]
            for start, end in zip(starts, ends, strict=False):
                text = fence.content[start.start() : end]
                yield pytest.param(start[1], text, id=f"{page.name}: {start[1]}")


@pytest.mark.parametrize(("name", "text"), list(yaml_files()))
def test_yaml_in_the_docs_passes_check(project, model, name, text):
    project.entry(name, text)
    errors = [each for each in project.json("check")["problems"] if each["severity"] == "error"]
    assert [each for each in errors if each["code"] != "source-missing"] == []


def test_every_recipe_has_examples():
    fences = [t.content for t in tokens(CHECKOUT / "docs/recipes.md") if t.info == "yaml"]
    assert fences
    assert [fence for fence in fences if "\nexamples:" not in fence] == []


@each_page
def test_every_yaml_example_names_its_file(page):
    fences = [token.content for token in tokens(page) if token.info == "yaml"]
    assert [fence for fence in fences if not re.match(r"# \S+\.ya?ml", fence)] == []


@each_page
def test_links_lead_somewhere(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    targets = {child.attrs.get("href") or child.attrs.get("src") for child in inline} - {None}
    for file, _, anchor in (target.partition("#") for target in targets if "://" not in target):
        linked = page.parent / file if file else page
        assert linked.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.+)", linked.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page_and_quotes_the_real_demo(project):
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
    [excerpt] = [token.content for token in tokens(PAGES[0]) if token.info == "text"]
    printed = project.elf("demo").stdout.splitlines()
    assert [line for line in excerpt.splitlines() if line not in printed] == []


def test_every_command_has_a_place_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [name for name in app.commands if f"elf {name}" not in manual] == []


def test_the_python_example_runs_and_the_api_is_as_documented(project, monkeypatch, capsys):
    project.entry("memories/a.yaml", "text: The label is rejected when the postcode is wrong.")
    monkeypatch.chdir(project.root)
    page = CHECKOUT / "docs/protocol.md"
    [example] = [token.content for token in tokens(page) if token.info == "python"]
    exec(example, {})
    assert "postcode" in capsys.readouterr().out
    assert all(f"`{name}`" in page.read_text(encoding="utf-8") for name in elf.__all__)
    assert all(hasattr(elf, name) for name in elf.__all__)
