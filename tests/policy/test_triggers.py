"""Each key of `when`, for guards and for heuristics."""

from dataclasses import replace

import pytest

from elf.model.events import ToolCall
from tests.policy.support import ROOT, bash, entries, policy


def guard(when, extra=""):
    return entries("guards/g", f"text: No.\nwhen: {when}\n{extra}")


def heuristic(when):
    return entries("heuristics/h", f"text: Mind.\nwhen: {when}")


def blocks(when, call):
    return policy(guard(when)).decide(call).blocked


def file_call(tool, *paths, **fields):
    return ToolCall(tool=tool, paths=paths, **fields)


COMMANDS = {
    "{command: fly deploy}": (
        [
            "fly deploy",
            "cd api && ~/.fly/bin/fly deploy --now",
            "sudo -u ci env A=1 fly deploy",
            "fly --app shop deploy",
            "fly --unknown value deploy",
            "bash -c 'fly deploy'",
            "for verb in status deploy; do fly $verb; done",
        ],
        ["echo fly deploy", "fly deployments", "fly help deploy", "fly --app deploy", "fly"],
    ),
    "{command: [npm publish, ./scripts/release.sh]}": (
        ["npm --workspace web publish", "bash scripts/release.sh", "cd scripts; ./release.sh"],
        ["npm run publish", "cat scripts/release.sh", "bash -n scripts/release.sh"],
    ),
    "{command: [python manage.py flush, node ./reset.js]}": (
        ["python ./manage.py flush", "node reset.js", "node ./reset.js"],
        ["python ../manage.py flush", "node tools/reset.js"],
    ),
    "{command: make deploy}": (["make ENV=prod deploy"], ["make NEXT=deploy build"]),
    "{command: sudo}": (["ls && sudo ls"], ["echo sudo"]),
    "{command: pip install}": (["python3 -m pip install x"], ["uv pip install x"]),
    "{command: git commit --no-verify}": (["git commit -m x --no-verify"], ["git commit -m x"]),
    "{command: npx prisma db, flags: --force}": (["npx prisma db push --force"], ["npx prisma db"]),
    "{command: git commit, flags: [-n, --no-verify]}": (
        ["git commit -anm x", "git -C web commit --no-verify"],
        ["git commit -m -n", "git commit -mn", "git commit -- -n", "git commit && head -n 1"],
    ),
    "{command: git commit, flags: -C}": (["git commit -C HEAD"], ["git -C web commit"]),
    "{command: docker run, flags: -v}": (["docker run -v a:b x"], ["docker run alpine ls -v"]),
    "{command: kubectl, flags: --context=prod}": (
        ["kubectl --context prod get pods", "kubectl get pods --context=prod"],
        ["kubectl --context dev get pods"],
    ),
    "{command: tool, flags: --force}": (["tool --force=true"], ["tool --force=false"]),
    "{command: cp, flags: -rf}": (["cp -fr a b", "cp -r a b -f"], ["cp -r a b"]),
    "{command: kill, flags: -9}": (["kill -9 1"], ["kill 9"]),
    "{command: chmod, all_flags: [[-R, --recursive], -f]}": (
        ["chmod -Rf 777 .", "chmod -f --recursive 777 ."],
        ["chmod -R 777 .", "chmod -R a; chmod -f b"],
    ),
    "{command: helm upgrade, unless_flags: --dry-run}": (
        ["helm upgrade a", "helm upgrade a --dry-run; helm upgrade a"],
        ["helm upgrade a --dry-run=server"],
    ),
    "{command: psql, args: ['^prod-', PROD_URL]}": (
        ["psql -h prod-db", 'psql "$PROD_URL"', "H=prod-1; psql -h $H"],
        ["psql -h not-prod-db", "psql -h PROD-db", "psql; echo prod-db"],
    ),
    "{flags: --no-verify}": (["git push --no-verify"], ["echo 'use --no-verify'"]),
    "{all_flags: [-rf, -v]}": (["a -f -r -v", "a -vrf"], ["a -rf", "a -rv"]),
    "{args: prod}": (["a; b to-prod"], ["prod a"]),
    "[{command: a b}, {command: c, flags: -d}]": (["a b", "c -d"], ["a -d", "c b"]),
    "{command: npm, directory: [web, 'apps/*']}": (
        ["cd web && npm i", "cd web/src; npm i", "npm --prefix web i", "cd apps/a && npm i"],
        ["npm i", "cd website && npm i", "(cd web); npm i", "cd api/web && npm i"],
    ),
    "{command: git add, paths: .env}": (["git add a web/.env"], ["git add a; cat .env"]),
    "{paths: ['gen/**', .env]}": (
        [
            "echo a > .env",
            "cd gen && echo a >> b.py",
            "cat > gen/new.py <<EOF\nx\nEOF",
            "make 2> gen/log",
            "{ a; b; } &> .env",
            "for a in 1; do b; done > .env",
            "git -C web log > gen/log",
            "echo a | sudo tee -a .env",
            "sed -i.bak s/a/b/ gen/a.py",
            "cp a.py gen/",
            "mv /tmp/.env .",
            'F=.env; bash -c ": > $F"',
            f"touch {ROOT.as_posix()}/gen/a",
        ],
        [
            "cat .env",
            "wc < .env",
            "echo '> .env'",
            "cp gen/a.py /tmp",
            "sed s/a/b/ gen/a.py",
            "cd /tmp && echo a > .env",
            "docker exec web sh -c 'echo a > .env'",
        ],
    ),
    "{paths: .env, tools: [read, bash]}": (
        ["cat .env", "wc < .env", "grep KEY .env", "source .env", "echo > .env"],
        ["grep .env .gitignore", "ls .env"],
    ),
}


@pytest.mark.parametrize("when", COMMANDS)
def test_a_guard_on_commands(when):
    held, passed = COMMANDS[when]
    assert [command for command in held + passed if blocks(when, bash(command))] == held


def test_a_path_guard_stops_writes_and_reads_only_if_it_names_read():
    def stopped(when):
        tools = ("read", "write", "edit", "patch", "grep")
        return [tool for tool in tools if blocks(when, file_call(tool, "a.py", ".env"))]

    assert stopped("{paths: .env}") == ["write", "edit", "patch"]
    assert stopped("{paths: .env, tools: [read, grep]}") == ["read", "grep"]


@pytest.mark.parametrize(
    ("path", "cwd"),
    [("src\\api\\x.ts", ""), (str(ROOT / "src/api/x.ts"), "web"), ("../src/api/x.ts", "web")],
)
def test_a_path_is_the_same_however_the_host_spells_it(path, cwd):
    [finding] = policy(guard("{paths: src/api/**}")).decide(file_call("edit", path, cwd=cwd)).blocks
    assert finding.subject == "src/api/x.ts"


def test_tools_and_directory_hold_on_their_own():
    assert blocks("{tools: WebFetch}", ToolCall(tool="webfetch"))
    assert not blocks("{tools: webfetch}", bash("ls"))
    assert blocks("{directory: legacy}", bash("make", cwd="legacy/a"))
    assert not blocks("{directory: legacy}", bash("make"))
    assert blocks("{directory: legacy, paths: '*.c'}", file_call("write", "legacy/a.c"))
    assert not blocks("{directory: legacy, paths: '*.c'}", file_call("write", "a.c"))


def test_a_warning_lets_the_call_run_unless_another_version_of_the_guard_blocks():
    warns = guard("{command: make}", "action: warn")
    decision = policy(warns).decide(bash("make; make"))
    assert (decision.blocked, len(decision.warnings)) == (False, 1)
    held = [replace(entry, via="head") for entry in guard("{command: make}")]
    decision = policy(warns, held).decide(bash("make"))
    assert ([f.entry.via for f in decision.blocks], decision.warnings) == (["head"], ())


def test_a_muted_guard_is_silent():
    assert not policy(guard("{command: make}")).decide(bash("make"), muted={"guards/g"}).blocked


@pytest.mark.parametrize(
    ("when", "held", "passed"),
    [
        ("{prompt: 'migrat(e|ion)'}", ["MIGRATE it", "migrations \ud800"], ["migrant"]),
        ("{keywords: [café, C++]}", ["Le CAFÉ.", "cafe\u0301", "in c++17"], ["cafés", "abc++"]),
        ("{keywords: feature flag}", ["a Feature\n  flag?"], ["feature flags", "feature_flag"]),
        ("{keywords: [迁移, redis]}", ["请迁移数据", "使用redis缓存"], ["迁就", "redistribute"]),
        ("{keywords: [кэш, कर]}", ["КЭШ пуст", "कर दो"], ["кэширование", "करो"]),
        ("{keywords: deploy, prompt: prod}", ["deploy to production"], ["deploy", "prod"]),
    ],
)
def test_a_heuristic_on_prompts(when, held, passed):
    advise = policy(heuristic(when)).advice_for_prompt
    assert [text for text in held + passed if advise(text)] == held


def test_a_heuristic_on_a_command_and_its_output():
    advise = policy(heuristic("{command: pytest, output: 'econnrefused.*5432'}")).advice_for_tool
    assert advise(bash("uv run pytest", output="ECONNREFUSED :5432"))
    assert advise(bash("pytest", error="ECONNREFUSED :5432"))
    assert not advise(bash("pytest", output="ok"))
    assert not advise(bash("cat log", output="ECONNREFUSED :5432"))


def test_a_prompt_trigger_is_not_set_off_by_a_tool_nor_the_other_way_round():
    assert not policy(heuristic("{keywords: make}")).advice_for_tool(bash("make", output="make"))
    assert not policy(heuristic("{output: make}")).advice_for_prompt("make")


def test_path_heuristics_follow_the_path_settings():
    advice = heuristic("{paths: db/**}")
    read, redirect = file_call("read", "db/a.sql"), bash("echo > db/a.sql")
    assert policy(advice).advice_for_tool(read)
    assert policy(advice).advice_for_tool(redirect)
    assert not policy(advice, path_tools=("edit",)).advice_for_tool(read)
    assert not policy(advice, paths=False).advice_for_tool(read)
    assert policy(advice, path_tools=("bash",)).advice_for_tool(redirect)


def test_a_regex_that_would_backtrack_for_ever_answers():
    advise = policy(heuristic("{output: '(a+)+$'}")).advice_for_tool
    assert not advise(bash("ls", output="a" * 100_000 + "!"))


def test_each_of_many_patterns_is_found_alone():
    many = "".join(f"- {{id: h{n}, text: x, when: {{output: 'E{n}\\b'}}}}\n" for n in range(300))
    advice = policy(entries("heuristics/all", many)).advice_for_tool(bash("a", output="e12, E250"))
    assert [entry.name for entry in advice] == ["heuristics/h12", "heuristics/h250"]


def test_a_toolchain_is_set_aside_like_a_global_option():
    chosen = policy(entries("guards/g", "text: No.\nwhen: {command: cargo publish}"))
    assert chosen.decide(bash("cargo +nightly publish")).blocked
    assert not chosen.decide(bash("cargo +nightly help publish")).blocked


def test_a_write_through_a_link_is_a_write_to_its_target(tmp_path):
    root = tmp_path.resolve()
    (root / "gen").mkdir()
    (root / "client").symlink_to("gen")
    (root / "CLAUDE.md").symlink_to("AGENTS.md")
    decide = policy(guard("{paths: [AGENTS.md, 'gen/**']}"), root=root).decide
    assert decide(file_call("edit", "CLAUDE.md")).blocked
    assert decide(bash("echo x > client/new.ts")).blocked
    assert not decide(bash("rm CLAUDE.md; echo x > notes.md")).blocked
