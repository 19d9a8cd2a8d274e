"""Which success is the fix, and how fixes are ranked. The cases are model-labelled."""

import time

import pytest

NO_YAML = "ModuleNotFoundError: No module named 'yaml'"
USE_PNPM = "npm error This project is configured to use pnpm"


def missing(program):
    return f"bash: line 1: {program}: command not found"


RELATED = [
    ("gti status", missing("gti"), "git status"),
    ("git psuh", "git: 'psuh' is not a git command.", "git push"),
    ("git stauts -s", "git: 'stauts' is not a git command.", "git status -s"),
    ("npm run biuld", 'npm error Missing script: "biuld"', "npm run build"),
    ("npm test", 'npm error Missing script: "test"', "npm run test:unit"),
    ("npm run dev", 'Missing script: "dev"\nDid you mean this?\n  npm run serve', "npm run serve"),
    ("make tests", "make: *** No rule to make target 'tests'.  Stop.", "make test"),
    ("pip install reqeusts", "No matching distribution found for reqeusts", "pip install requests"),
    ("cat READNE.md", "cat: READNE.md: No such file or directory", "cat README.md"),
    ("python manage.py check", "can't open file 'manage.py'", "python api/manage.py check"),
    ("git checkout master", "error: pathspec 'master' did not match any file", "git checkout main"),
    ("python app.py", missing("python"), "python3 app.py"),
    ("pytest -q", missing("pytest"), "uv run pytest -q"),
    ("pytest tests", missing("pytest"), ".venv/bin/python -m pytest tests -x"),
    ("tsc --noEmit", missing("tsc"), "npx tsc --noEmit"),
    ("docker-compose up -d", missing("docker-compose"), "docker compose up -d"),
    ("gradle build", missing("gradle"), "./gradlew build"),
    ("rg needle src", missing("rg"), "grep -rn needle src"),
    ("npm install", USE_PNPM, "pnpm install"),
    ("npm i -D vitest", USE_PNPM, "bun add -d vitest"),
    ("npm run build", USE_PNPM, "pnpm build"),
    ("npm ci", "npm error ERESOLVE could not resolve", "npm install --legacy-peer-deps"),
    ("pip install httpx", "error: externally-managed-environment", "uv add httpx"),
    ("pip install -e .", "error: externally-managed-environment", "uv pip install -e ."),
    ("pip install numpy==9", "No matching distribution for numpy==9", "pip install numpy==2.1"),
    ("./app sync --verbose", "unknown option: --verbose", "./app sync"),
    ("./app sync", "error: one of --info or --apply is required", "./app sync --info"),
    ("ls --colour", "ls: unrecognized option '--colour'", "ls --color"),
    ("tar -xzf a.tar", "gzip: stdin: not in gzip format", "tar -xf a.tar"),
    ("mkdir a/b/c", "mkdir: cannot create directory 'a/b/c'", "mkdir -p a/b/c"),
    ("psql shop", "psql: error: connection refused", "psql -h localhost -p 5433 shop"),
    ("psql shop", "psql: error: connection refused", "psql shop -h localhost"),
    ("vite --port 3000", "Error: Port 3000 is already in use", "vite --port 3001"),
    ("./build.sh", "error: a profile is needed", "./build.sh --profile dev"),
    ("./build.sh", "usage: build.sh TARGET", "./build.sh web"),
    ("git push", "fatal: The current branch x has no upstream branch.", "git push -u origin x"),
    ("npm run build", "Error: unsupported digest", "NODE_OPTIONS=--legacy npm run build"),
    ("apt install jq", "E: Could not open lock file", "sudo apt-get install -y jq"),
    ("./tool.py sync", "bash: ./tool.py: Permission denied", "python tool.py sync"),
    ("./run.sh", "bash: ./run.sh: Permission denied", "bash run.sh"),
    ("npm test", "npm error enoent Could not read package.json", "cd web && npm test"),
    ("python app.py", NO_YAML, "source .venv/bin/activate && python app.py"),
    ("sh build.sh --fast", "unknown option --fast", "sh build.sh --quick"),
    ("./old.sh", "error: this script has moved, use ./tools/new.sh", "./tools/new.sh"),
    ("npm run e2e", "Error: disabled. Run `make browser` instead.", "make browser"),
    ("./deploy.sh prod", "error: unknown target 'prod'", "./deploy.sh live"),
    ("sh build.sh wrong", "invalid mode: wrong", "sh build.sh right"),
    ("npm run dev", 'npm error Missing script: "dev"', "npm start"),
    ("frobnicate build", missing("frobnicate"), "./bin/frob build"),
    ("cargo build", "error: this needs a nightly feature", "cargo +nightly build"),
    ("./ship.sh alpha", "error: no such channel", "./ship.sh nightly"),
    ("./build.sh fast", "error: fast mode is not supported", "./build.sh slow"),
    ("python gen.py v1", "Error: only stable can be built here", "python gen.py stable"),
]

UNRELATED = [
    ("npm run build", "Error: cannot build", "ls"),
    ("npm run build", "Error: cannot build", "cat package.json"),
    ("npm run build", "Error: cannot build", "npm run lint"),
    ("npm run build", "Error: cannot build", "npm run build --help"),
    ("npm run build", "Error: cannot build", "npm run build || true"),
    ("npm run build", "Error: cannot build", "npm run build; echo done"),
    ("npm run build", "Error: cannot build", "echo npm run build"),
    ("npm run build", "Error: cannot build", "npm run build"),
    ("npm run build", "Error: cannot build", "ls && npm run build | wc -l"),
    ("cargo build", "error: linker `cc` not found", "cargo build --verbose 2>&1 | head -20"),
    ("gradle assemble", "error: SDK location not found", "gradle assemble --info"),
    ("npm run dev", 'Missing script: "dev"', "npm run lint"),
    ("./deploy.sh prod", "error: the upload timed out", "./deploy.sh staging"),
    ("npm run biuld", 'Missing script: "biuld"', "npm run"),
    ("npm run biuld", 'Missing script: "biuld"', "npm --version"),
    ("npm install left-pad", "npm error 404 left-pad not found", "npm install react"),
    ("npm install left-pad", "npm error 404 left-pad not found", "npm view left-pad"),
    ("git push", "error: failed to push some refs", "git status"),
    ("git push", "error: failed to push some refs", "git pull"),
    ("git push", "error: failed to push some refs", "git push --dry-run"),
    ("git push origin a", "error: failed to push", "git log --oneline origin a"),
    ("git pull", "fatal: cannot pull\nhint: run git status", "git status"),
    ("git psuh", "git: 'psuh' is not a git command.", "git log"),
    ("git --bad log", "unknown option: --bad", "git --no-pager diff"),
    ("cat a.txt", "cat: a.txt: No such file or directory", "cat b.txt"),
    ("cat src/app/a.py", "cat: src/app/a.py: No such file", "cat src/app/b.py"),
    ("ls -la build", "ls: cannot access 'build': No such file", "ls -la src"),
    ("ls build", "ls: cannot access 'build': No such file", "ls"),
    ("ls build", "ls: cannot access 'build': No such file", "ls -la"),
    ("python step1.py", "can't open file 'step1.py': No such file", "python step2.py"),
    ("python app.py", missing("python"), "which python"),
    ("python app.py", missing("python"), "cat app.py"),
    ("python app.py", missing("python"), "git add app.py"),
    ("python app.py", NO_YAML, "python other.py"),
    ("python app.py", NO_YAML, "python -c 'print(1)'"),
    ("python app.py", NO_YAML, "pip install black"),
    ("python app.py", NO_YAML, "pip show yaml"),
    ("python -c 'import a'", NO_YAML, "python -c 'import b'"),
    ("cargo build", missing("cargo"), "docker build ."),
    ("cargo build", missing("cargo"), "npm run build"),
    ("make lint && make build", "Error: cannot build", "make lint"),
    ("curl -f https://a.invalid/users", "error: 404", "curl -f https://a.invalid/health"),
    ("kubectl get pods", "error: forbidden", "kubectl get nodes"),
    ("./ship.sh alpha", "error: no such channel", "./ship.sh list"),
    ("./dev.sh buidl", "usage: dev.sh build|lint", "./dev.sh lint"),
    ("./load.sh a.csv", "error: invalid date in row 3", "./load.sh b.csv"),
    ("python manage.py migrate", "ValueError: invalid literal for int()", "python manage.py shell"),
]

REMEDIES = [
    ("python app.py", NO_YAML, "pip install pyyaml"),
    ("python app.py", "ModuleNotFoundError: No module named 'PIL'", "uv add pillow"),
    ("npm run build", "sh: 1: vite: not found", "npm ci"),
    ("./run.sh", "bash: ./run.sh: Permission denied", "chmod +x run.sh"),
    ("make seed", "psql: error: connection refused", "docker compose up -d db"),
    ("node app.js", "Error: relation users does not exist", "npm run db:migrate"),
    ("node app.js", "Error: ENOENT: no such file, open '.env'", "cp .env.example .env"),
    ("git push", "error: failed to push some refs", "git pull --rebase"),
    ("npm ci", "npm error ENOTEMPTY", "rm -rf node_modules"),
    ("./app", "error: no schema. Run `./app prepare` first", "./app prepare"),
    ("go build ./...", "go: updates to go.mod needed; to update it:\n\tgo mod tidy", "go mod tidy"),
]


@pytest.mark.parametrize(("failed", "error", "worked"), RELATED)
def test_a_related_success_is_the_fix(agent, failed, error, worked):
    agent.fails(failed, error)
    agent.works("ls")
    agent.works(worked)
    assert agent.fixes() == [worked]


@pytest.mark.parametrize(("failed", "error", "worked"), UNRELATED)
def test_an_unrelated_success_is_no_fix(agent, failed, error, worked):
    agent.fails(failed, error)
    assert agent.learned("failure")
    agent.works(worked)
    assert agent.fixes() == []


@pytest.mark.parametrize(("failed", "error", "remedy"), REMEDIES)
def test_what_made_the_same_command_work_is_the_fix(agent, failed, error, remedy):
    agent.fails(failed, error)
    for command in ("git status", remedy, "cat notes.txt", "npm run lint", failed):
        agent.works(command)
    assert [(each.fix, each.count) for each in agent.learned("success")] == [
        (f"{remedy} && {failed}", 1)
    ]


def test_an_install_counts_only_once_the_command_gets_further(agent):
    agent.fails("python app.py", NO_YAML)
    agent.works("pip install yaml")
    assert agent.fixes() == []
    assert agent.fails("python app.py", NO_YAML) == []
    agent.works("pip install pyyaml")
    agent.fails("python app.py", "KeyError: 'DATABASE_URL'")
    assert agent.fixes() == ["pip install pyyaml && python app.py"]


def test_a_remedy_that_has_just_been_tried_in_vain_is_not_offered(agent):
    agent.fails("python app.py", NO_YAML)
    agent.works("pip install pyyaml")
    agent.works("python app.py")
    agent.new_session()
    assert agent.fails("python app.py", NO_YAML)
    agent.works("pip install pyyaml")
    assert agent.fails("python app.py", NO_YAML) == []
    assert agent.learned("success")[0].failed == 1


def test_an_edit_to_the_code_is_the_likelier_cause(agent):
    agent.fails("npm run build", "SyntaxError: Unexpected end of input")
    agent.edits()
    agent.works("npm run build -- --verbose")
    assert agent.fixes() == []


def test_a_pipe_that_hides_the_exit_code_is_no_fix(agent):
    agent.fails("pytest", missing("pytest"), 127)
    agent.works("pytest -q 2>&1 | tail -5", missing("pytest"))
    assert agent.fixes() == []


@pytest.mark.parametrize(
    ("pipe", "lines", "is_fix"),
    [
        ("head -3", 3, False),
        ("grep done", 0, False),
        ("head -n 30", 3, True),
        ("tail -3", 3, True),
        ("grep -E 'error|Finished'", 1, True),
        ("grep -iv warning", 1, True),
        ("tail -3 && ls | wc -l", 4, True),
    ],
)
def test_a_pipe_must_have_let_an_error_through_had_there_been_one(agent, pipe, lines, is_fix):
    agent.fails("cargo build", "error: linker `cc` not found")
    agent.works(f"CC=clang cargo build 2>&1 | {pipe}", "Compiling libc\n" * lines)
    assert bool(agent.fixes()) is is_fix


@pytest.mark.parametrize(
    "error",
    [
        "Error: connect ECONNREFUSED 127.0.0.1:{}",
        "dial tcp [::1]:{}: connect: connection refused",
        "curl: (7) Failed to connect to localhost port {} after 2 ms: Connection refused",
    ],
)
def test_a_refusal_on_another_port_is_another_error(agent, error):
    agent.fails("node server.js", error.format(5432))
    agent.works("docker compose up -d postgres")
    agent.works("node server.js")
    agent.new_session()
    assert agent.fails("node worker.js", error.format(6379)) == []
    assert agent.fails("node seed.js", error.format(5432))


def test_a_remedy_counts_however_its_own_output_was_cut(agent):
    agent.fails("npm test", "Error: Cannot find module 'vite'")
    agent.works("npm install 2>&1 | head -2", "added 9 packages\naudited 9\n")
    agent.works("npm test")
    assert agent.fixes() == ["npm install && npm test"]


def test_another_folder_is_part_of_the_fix(agent):
    agent.fails("npm test", "npm error enoent Could not read package.json", cwd="api")
    agent.works("npm test", cwd=str(agent.workspace.root / "web"))
    assert agent.fixes() == ["cd ../web && npm test"]


def test_a_fix_never_names_the_work_tree_that_it_was_found_in(agent):
    root = agent.workspace.root.as_posix()
    agent.fails(f"cd {root} && python {root}/app.py", missing("python"))
    agent.works(f"cd {root} && python3 {root}/app.py")
    assert agent.fixes() == ["python3 ./app.py"]


def test_a_file_found_elsewhere_mends_a_failed_read(agent):
    agent.calls("read", paths=("settings.py",), error="File not found: settings.py")
    agent.calls("read", paths=("README.md",))
    agent.calls("read", paths=("app/settings.py",))
    assert agent.fixes() == ["read app/settings.py"]


def test_a_success_in_another_session_or_much_later_is_no_fix(agent, monkeypatch):
    agent.fails("npm install", USE_PNPM)
    agent.session = "other"
    agent.works("pnpm install")
    agent.session, later = "s1", time.time() + 7200
    monkeypatch.setattr(time, "time", lambda: later)
    agent.works("pnpm install")
    assert agent.fixes() == []


def test_one_success_mends_each_wrong_try_before_it(agent):
    agent.fails("pytest", missing("pytest"), 127)
    agent.fails("python -m pytest", "python: No module named pytest")
    agent.works("uv run pytest")
    assert {each.command for each in agent.learned("success")} == {"pytest", "python -m pytest"}


def test_the_hint_carries_the_earlier_error_and_the_fix(agent):
    [hint] = agent.learns_twice("npm install", USE_PNPM, "pnpm install")
    assert (hint.kind, hint.origin) == ("fix", "private")
    assert hint.text == f"`npm install` failed (exit 1): {USE_PNPM}\nWhat worked: `pnpm install`"


def test_a_red_test_gets_no_hint_for_a_command_that_once_could_not_start(agent):
    agent.learns_twice("pytest", missing("pytest"), "uv run pytest")
    assert agent.fails("pytest", "1 failed, 2 passed in 0.1s") == []


def test_a_fix_gains_rank_when_it_works_and_loses_it_when_it_fails(agent):
    def hinted_then(result, command):
        agent.new_session()
        hints = agent.fails("npm install", USE_PNPM)
        result(command, "Error: it said something else")
        return [hint.text.splitlines()[1].rpartition(": ")[2] for hint in hints]

    assert hinted_then(agent.works, "yarn install") == []
    assert hinted_then(agent.works, "yarn install") == ["`yarn install`"]
    assert hinted_then(agent.works, "pnpm install") == ["`yarn install`"]
    assert hinted_then(agent.fails, "yarn install") == ["`yarn install`"]
    hinted_then(agent.fails, "yarn install")
    assert hinted_then(agent.works, "ls") == ["`pnpm install`"]


def test_a_fix_that_keeps_failing_is_no_longer_offered(agent):
    agent.learns_twice("npm install", USE_PNPM, "pnpm install")
    for _ in range(2):
        agent.fails("pnpm install", missing("pnpm"), 127)
        agent.new_session()
        hints = agent.fails("npm install", USE_PNPM)
    assert hints == []
