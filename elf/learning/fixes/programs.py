"""Classify common programs for learning. Each name is the first words of a command."""


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(","))


def _groups(*groups: str) -> dict[str, str]:
    return {name: _names(group)[0] for group in groups for name in _names(group)}


PREPARING = _names("cd, pushd, popd, export, unset, set, source, ., echo, printf, sleep, true, :")
VIEWERS = _names(
    """cat, head, tail, sed, awk, less, more, bat, nl, tac, od, xxd, grep, egrep, fgrep, rg, ag,
    ack, diff, jq, yq, git diff, git show, git log, git grep, git blame, git cat-file"""
)
# These change nothing, so their working mends nothing.
READ_ONLY = VIEWERS + _names(
    """ls, ll, tree, find, fd, pwd, echo, printf, which, type, command, whereis, file, stat, wc, du,
    df, ps, lsof, env, printenv, whoami, id, date, man, true, test, [, git status, git branch,
    git remote, git rev-parse, git ls-files, docker ps, docker logs, pip list, pip show, npm ls"""
)
# A script's subcommands that only report.
REPORTING = _names("help, list, ls, status, version, info, show, logs")
# For these, exit code 1 means "no".
PREDICATES = _names(
    """grep, egrep, fgrep, zgrep, rg, ag, ack, diff, cmp, test, [, [[, which, type, command -v,
    hash, pgrep, pkill, pidof, lsof, printenv, expr, jq -e, nc -z, findstr, where, elf, git diff,
    git grep, git diff-index, git diff-files, git check-ignore, git merge-base, git config,
    git show-ref, git rev-parse, npm outdated"""
)
TESTS = _names(
    """pytest, py.test, unittest, tox, nox, jest, vitest, mocha, ava, rspec, phpunit, pest, bats,
    ctest, playwright test, cypress run, node --test, cargo nextest, python manage.py test"""
)
LINTERS = _names(
    """ruff, flake8, pylint, mypy, pyright, black, isort, eslint, prettier, biome, rubocop,
    shellcheck, golangci-lint, cargo clippy, cargo fmt"""
)
TYPE_CHECKERS = _names("tsc, vue-tsc, mypy, pyright")
# The tools that a task usually runs, by its name without punctuation.
TOOLS_BY_TASK = {
    "test": TESTS,
    "lint": LINTERS,
    **dict.fromkeys(_names("format, fmt"), LINTERS),
    **dict.fromkeys(_names("typecheck, checktypes, types"), TYPE_CHECKERS),
}

# Programs that do one another's job, each under the first name of its group.
FAMILIES = _groups(
    "npm, pnpm, yarn, bun",
    "pip, pip3, uv, poetry, pipenv, pipx, pdm, conda, mamba",
    "python, python2, python3, py",
    "node, nodejs, tsx, ts-node, deno",
    "docker, podman, nerdctl",
    "gradle, gradlew",
    "mvn, mvnw",
    "make, gmake, just, task",
    "apt, apt-get, brew, dnf, yum, apk",
    "terraform, tofu",
)
SYNONYMS = _groups(
    "install, i, add, ci, sync",
    "remove, uninstall, rm",
    "test, t, check",
    "dev, start, serve",
    "format, fmt",
    "main, master, trunk",
    "checkout, switch",
)
# One of these can take another's arguments as they are.
DROP_INS = _groups("npm, pnpm, yarn, bun", "pip, pip3", "python, python3", "docker, podman")
# But not these: there is no `yarn install NAME`, and no `npm dev`.
NO_DROP_INS = _names("npm, yarn")

# These only make a command say more.
VERBOSE_FLAGS = _names("--verbose, --info, --stacktrace, --trace, -vv, -vvv")

# Long flags that take no value.
SWITCHES = _names(
    """--save, --save-dev, --dev, --global, --upgrade, --user, --force, --recursive, --verbose,
    --quiet, --cached, --all, --hard, --oneline, --yes, --rm, --"""
)

INSTALLING = _names("install, i, add, ci, sync, get, tidy, download, restore, rebuild, require")
# Any other program's `add` or `get` is about something else.
PACKAGE_MANAGERS = {*FAMILIES, *_names("cargo, go, gem, bundle, composer, dotnet, mix, flutter")}
SETTING_UP = _names(
    """up, start, restart, migrate, generate, codegen, gen, setup, bootstrap, init, seed, build,
    login, use, use-context, venv, pull, clean, prune, createdb, configure, allow, kill, pkill,
    killall, ssh-add"""
)
CHANGING_FILES = _names("chmod, chown, mkdir, touch, cp, mv, ln, rm, dos2unix")
PATCHING = _names("patch, apply_patch, git apply, git checkout, git restore, git stash, git reset")
# Their first operand names the job.
TASK_RUNNERS = {"git", "cargo", "go", "gh", *FAMILIES} - {"python", "python2", "python3", "node"}
