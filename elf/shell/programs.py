"""List the options of well-known programs that take a value, so that it is not read as an operand.

An option that is missing here costs little: the word after it may then be a value or an operand,
and triggers try both. Only wrappers need a full list, to find the command that they run.
"""

from functools import cache, lru_cache

from elf.model.text import name_set

# Their long options have one dash, so `-delete` is not a bundle.
ONE_DASH = name_set("find terraform tofu terragrunt go java sqlite3 duckdb ffmpeg openssl")

_ALIASES = {
    "podman": "docker",
    "nerdctl": "docker",
    "docker-compose": "docker compose",
    "podman-compose": "docker compose",
    "oc": "kubectl",
    "mariadb": "mysql",
    "valkey-cli": "redis-cli",
    "pip3": "pip",
    "bunx": "npx",
    "pnpx": "npx",
    "doas": "sudo",
    "gtimeout": "timeout",
}
_UV_RUN = """-p -w --python --with --with-editable --with-requirements --from --project --directory
    --package --extra --group --only-group --no-group --env-file --index --index-url
    --config-file"""
_CONTAINER = """* -d -i -t -T -P -q --detach --interactive --tty --rm --init --privileged --quiet
    --read-only --publish-all --service-ports --use-aliases --build --remove-orphans --quiet-pull
    --help --dry-run"""

# After a `*` come the options that take no value, for programs where nearly all do.
_VALUED = {
    "git": "-C -c --git-dir --work-tree --namespace --config-env",
    "git branch": "-u --set-upstream-to --format --sort --points-at",
    "git checkout": "-b -B --orphan --conflict --pathspec-from-file",
    "git clean": "-e --exclude",
    "git commit": "-m -F -C -c -t --message --file --author --date --fixup --squash --trailer",
    "git merge": "-m -F -s -X --message --strategy",
    "git push": "-o --push-option --repo --receive-pack --exec",
    "git rebase": "-x -s -X --exec --onto --strategy",
    "git restore": "-s --source --conflict --pathspec-from-file",
    "git stash": "-m --message",
    "git switch": "-c -C --create --force-create --orphan --conflict",
    "git tag": "-m -F -u --message --file",
    "git worktree": "-b -B --reason",
    "docker": "-c -H -l --context --host --config --log-level",
    "docker compose": """-f -p --file --project-name --profile --env-file --project-directory --ansi
        --progress --parallel""",
    "docker compose down": "-t --timeout --rmi",
    "docker compose exec": _CONTAINER,
    "docker compose run": _CONTAINER,
    "docker container exec": _CONTAINER,
    "docker container run": _CONTAINER,
    "docker exec": _CONTAINER,
    "docker run": _CONTAINER,
    "kubectl": """-n -c -f -l -o -s -k --namespace --context --kubeconfig --cluster --user --server
        --container --filename --selector --output --as --token --image --timeout --grace-period
        --request-timeout --restart --env""",
    "helm": "-n -f --namespace --kube-context --kubeconfig --values --set",
    "aws": "--profile --region --endpoint-url --output --query --exclude --include",
    "gcloud": "--project --account --configuration --zone --region --format --command",
    "gsutil": "-o -h -u -i",
    "az": "-n -g -o --name --resource-group --subscription --output --query",
    "pulumi": "-C -s --cwd --stack",
    "redis-cli": """-h -p -a -n -u -s -r -i -d -t --user --pass --cacert --cert --key --sni
        --cluster""",
    "psql": "-c -d -f -h -p -U -v -o --command --dbname --file --host --port --username --set",
    "mysql": "-e -D -h -P -u -S --execute --database --host --port --user",
    "mysqladmin": "-h -P -u -S --host --port --user",
    "elf": "--project --for",
    "npm": """-C -w -c --prefix --workspace --registry --omit --include --tag --loglevel --cache
        --package --call --userconfig""",
    "npx": "-p -c -w --package --call --workspace --prefix",
    "pnpm": "-C -F --dir --filter --package --registry --reporter --loglevel",
    "yarn": "-p --cwd --package --registry --network-timeout",
    "bun": "-F -p --cwd --filter --package --env-file",
    "pip": "-i --index-url --extra-index-url --python",
    "pipx": "--spec --python --index-url",
    "uv": _UV_RUN,
    "uvx": _UV_RUN,
    "poetry": "-C -P --directory --project",
    "conda": "-n -p --name --prefix --cwd",
    "python": "-W -X -c",
    "make": "-C -f -I --directory --file",
    "sudo": "-u -g -h -p -C -D -R -T -U --user --group --host --prompt --chdir",
    "su": "-c -s -g --command --shell --group",
    "runuser": "-c -u -s -g --command --user",
    "env": "-u -C -S --unset --chdir --split-string",
    "exec": "-a",
    "time": "-f -o --format --output",
    "timeout": "-s -k --signal --kill-after",
    "nice": "-n --adjustment",
    "ionice": "-c -n --class --classdata",
    "stdbuf": "-i -o -e",
    "strace": "-e -o -p -s",
    "caffeinate": "-t -w",
    "flock": "-w -E -c --timeout --command",
    "watch": "-n --interval",
    "script": "-c --command",
    "nix-shell": "--run --command",
    "xvfb-run": "-s -n -f -e --server-args",
    "dotenv": "-e -f -v",
    "ssh": "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w",
    "sshpass": "-p -f -d",
    "vagrant": "-c --command",
    "heroku": "-a -r --app --remote",
    "fly": "-a -c -C --app --config --command",
    "wsl": "-d -u --distribution --user --cd",
    "xargs": """-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs
        --max-chars""",
    "parallel": "-j -n -I -P --jobs",
    "fd": "-e -t -d -E --extension --type --max-depth --exclude --changed-before --changed-within",
    "grep": "-e -f -m -A -B -C --regexp --file --include --exclude --exclude-dir",
    "rg": "-e -f -m -A -B -C -g -t -T --regexp --file --glob --type",
    "sed": "-e -f --expression --file",
    "perl": "-e -E -I -M",
    "head": "-n -c",
    "tail": "-n -c",
    "sort": "-k -t -o --output",
    "cp": "-t --target-directory",
    "mv": "-t --target-directory",
    "install": "-t -m -o -g --target-directory --mode",
    "truncate": "-s -r --size --reference",
    "touch": "-d -r -t --date --reference",
    "curl": "-o -d -H -X -u -F -A -w -m --output --data --header --request",
    "wget": "-O -o -P --output-document",
    "read": "-d -n -N -p -t -u",
}
# Git takes any unambiguous start of a long option. These are the ones that decide what is lost.
_ABBREVIATED = {
    "git branch": "--delete --force --move --remotes",
    "git checkout": "--force --ours --theirs --patch --orphan --pathspec-from-file --no-overlay",
    "git clean": "--force --dry-run --interactive --exclude",
    "git commit": "--no-verify --amend",
    "git push": "--force --mirror --dry-run --delete --no-verify",
    "git reset": "--hard --soft --mixed --keep --merge",
    "git restore": "--staged --worktree --source --ours --theirs --patch --pathspec-from-file",
    "git switch": "--force --discard-changes --force-create --detach --orphan",
    "git worktree": "--force",
    "rm": "--recursive --force",
}


@lru_cache(maxsize=1024)
def canonical(level: str) -> str:
    """Return the name under which a program, with any subcommands, is listed."""
    program, space, rest = level.partition(" ")
    if program.startswith("python") or program == "py":
        program = "python"
    return _ALIASES.get(program, program) + space + rest


def takes_value(level: str, option: str) -> bool:
    if (key := canonical(level)) not in _VALUED:
        return False
    listed = _listed(key)
    if "*" in listed:
        return option not in listed and not option.startswith("--no-")
    return option in listed


def unabbreviated(level: str, option: str) -> str:
    """Return the long option that `option` is short for, such as `--hard` for `--har`."""
    known = _ABBREVIATED.get(level, "").split()
    return next((name for name in known if name.startswith(option)), option)


def has_subcommands(level: str) -> bool:
    """Return whether the next operand is a subcommand with options of its own."""
    return canonical(level) in ("git", "docker", "docker compose", "docker container")


@cache
def _listed(key: str) -> frozenset[str]:
    return name_set(_VALUED[key])
