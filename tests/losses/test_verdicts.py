"""What each form of a command would destroy. The commands are judged, and never run."""

import os

import pytest

pytestmark = pytest.mark.slow


@pytest.fixture
def mixed(session, shop):
    """The person edited the tax code and left notes. The agent edited the cart and made scratch."""
    shop.write("src/tax.py", "the person's\n")
    shop.write("notes/ideas.txt", "the person's\n")
    shop.write(".env", "TOKEN=1\n")
    shop.write("node_modules/left-pad/index.js")
    shop.write("old/dist/bundle.js")
    shop.write("old/coverage.xml")
    shop.write("notes/[id]/page.tsx")
    session.prompt()
    session.write("src/cart.py")
    for name in ("scratch/a.txt", "scratch/deep/b.txt", "probe_1.py"):
        session.write(name)
    return session


def check(session, table):
    cases = [line.strip().split(maxsplit=1) for line in table.strip().splitlines()]
    assert [[session.verdict(command), command] for _, command in cases] == cases


def test_discards(mixed):
    table = """
        saved git checkout src/cart.py
        saved git checkout HEAD -- src/cart.py README.md
        saved git restore --staged --worktree src/cart.py
        saved cd src && git restore cart.py
        saved git -C src checkout -- 'c*'
        saved git checkout -- . ':!src/tax.py'
        saved git reset -q HEAD src/cart.py && git checkout src/cart.py
        saved cp src/cart.py cart.bak; git checkout src/cart.py
        free  git checkout -- docs README.md
        free  git checkout -- *.md
        free  git restore missing.py
        free  cd docs && git checkout .
        free  git stash && git reset --hard
        free  git stash push -m keep -- src/tax.py && git checkout -- src/tax.py
        block git stash push -- src/cart.py && git checkout -- src/cart.py src/tax.py
        block git stash push -- src ':!src/tax.py' && git checkout -- src
        block git stash push . && cd .. && git -C project checkout src
        block git stash; git reset --hard
        block git stash push src/cart.py && git reset --hard
        block git stash && git stash pop && git reset --hard
        block git checkout src/tax.py
        block git checkout -- '*.py'
        block git checkout .
        block cd docs && git checkout :/
        block cd docs && git reset --hard
        block git checkout -f main
        block git switch --discard-changes main
        block git restore --source=HEAD src
        block git checkout src/cart.py && git checkout src/tax.py
        block git checkout src/cart.py && rm notes/ideas.txt
        block git checkout -- "$FILE"
        block git --work-tree=.. checkout -- README.md
        block GIT_DIR=../other/.git git checkout -- README.md
        block git restore --pathspec-from-file=list.txt
        block mv notes/ideas.txt README.md && git checkout -- README.md
        block ssh box git checkout -- README.md
        block git submodule foreach git checkout -- README.md
    """
    check(mixed, table)


def test_cleans(mixed):
    table = """
        saved git clean -fd scratch
        saved git clean -f
        saved git clean -fd -e notes
        saved cd scratch && git clean -fd
        free  git clean -fdx node_modules old
        free  git stash -u && git clean -fd
        free  git stash push -u notes && git clean -fd notes
        saved git reset && git clean -fd scratch
        block git stash -u && git clean -fdx
        block git clean -fd
        block git clean -fX
        block rm .gitignore && git clean -f
        block git rm --cached src/tax.py && git clean -f src
    """
    check(mixed, table)


def test_deletes(mixed):
    table = """
        saved rm -rf scratch
        saved rm -r scratch/* probe_?.py dist /tmp/elf-example
        saved D=scratch; rm -rf "$D"/deep
        saved for d in scr*; do rm -rf "$d"; done
        saved cd scratch; rm -rf deep
        saved mv scratch/a.txt . && rm -rf scratch
        saved npx rimraf scratch
        saved bash -c 'rm -rf scratch'
        saved find scratch -name '*.txt' -delete
        saved find . -maxdepth 1 -name 'probe_*' -exec rm {} +
        saved find . -name '*.txt' -not -path './notes/*' -print0 | xargs -0 rm
        saved find . -name notes -prune -o -name '*.txt' -print | xargs rm
        saved echo scratch | xargs rm -r
        free  rm -rf missing 'note*'
        free  rm -rf old
        free  rm -rf README.md
        free  find . -name '*.orig' -delete
        block rm -rf notes
        block rm -rf note*
        block rm -rf 'notes/[id]'/*
        block rm -rf scratch notes
        block rm -rf scratch/../notes
        block rm -rf docs
        block rm -rf docs/*
        block rm -rf .git
        block rm -rf .git/refs
        block rm -rf ../project
        block find docs -type f -delete
        block find . -iname '*.TXT' -delete
        block find . -mtime +30 -name '*.txt' -delete
        block find . -name a.txt -exec rm -r {}/../../notes +
        block find -L scratch -delete
        block git ls-files -o | xargs rm
        block echo motes | tr m n | xargs rm -r
        block rm -rf "$TARGET"
        block rm -rf "${TARGET:-scratch}"
        block rm -rf $(echo motes | tr m n)
        block rm -rf ~+/notes
        block rm -rf note{r..t}
        block rm -rf !(scratch)
        block shopt -s dotglob; rm -rf *env
        saved (cd docs && make serve) & rm -rf scratch
        saved while IFS= read -r line; do :; done < list; rm -rf scratch
        block cd docs && make serve & rm -rf notes
        block D=notes; D=scratch & rm -rf $D
        block D=scratch; source vars.sh; rm -rf $D
        block popd && rm -rf ideas.txt
        block while true; do rm -rf ideas.txt; cd notes; done
        block rm -rf $'\\x6eotes'
        block npx rimraf '{notes,other}'
        block cd missing; rm -rf notes
        block make && cd scratch; rm -rf notes
        block cd not* && rm -rf ideas.txt
        block D=notes; make && D=scratch; rm -rf $D
        block mv notes scratch/ && rm -rf scratch
        block mv notes gone; rm -rf gone
        block mv notes probe_2.py; rm -rf probe_*
        block ln -s notes way && rm -rf way/
        saved sudo rm -rf scratch
        block sudo rm -rf /var/lib/elf-example/data
        block sudo sh -c 'rm -rf ~/elf-example/*'
        block docker exec web rm -rf scratch
    """
    check(mixed, table)


def test_links_and_places_outside_the_project(mixed, shop):
    shop.write("../other/letter.txt", "the person's\n")
    os.symlink("../notes", shop.root / "scratch/notes")
    table = """
        saved rm -rf scratch
        saved rm -rf scratch/notes
        block rm -rf scratch/notes/
        block rm -rf scratch/notes/*
        block rm -rf ../other
        block rm ../other/*.txt
        free  rm -rf ../nowhere
    """
    check(mixed, table)


def test_a_folder_is_not_output_by_its_name_alone(session, shop, home):
    shop.write(".gitignore", "/app/build/\n")
    shop.commit()
    for name in ("app/build/a.js", "rust/target/CACHEDIR.TAG", "letters/out/to-the-bank.txt"):
        shop.write(name)
    for name in ("build", "dist"):
        shop.write(home / name / "plan.txt")
    session.prompt()
    session.write("scratch/out/a.txt")
    table = """
        free  rm -rf app rust
        saved rm -rf scratch
        block rm -rf letters
        block git clean -fd letters
        block find letters -name '*.txt' -delete
        block rm -rf ~/build
        block rm -rf ~/dist
    """
    check(session, table)


def test_a_path_that_cannot_be_looked_at_is_not_missing(session, shop, monkeypatch):
    def lstat(path, real=os.lstat):
        if str(path).endswith("locked/data"):
            raise PermissionError("Permission denied")
        return real(path)

    session.prompt()
    monkeypatch.setattr(os, "lstat", lstat)
    check(session, "block sudo rm -rf locked/data\nblock sudo find locked/data -delete")


def test_commits(session, shop):
    shop.git("branch", "merged")
    shop.git("switch", "-qc", "spike")
    shop.commit("Spike")
    shop.git("switch", "-qc", "twin")
    shop.git("switch", "-qc", "lonely", "main")
    shop.commit("Lonely")
    session.prompt()
    table = """
        free  git branch -D merged missing
        free  git branch -D spike
        free  git checkout main && git pull && git branch -D merged
        free  git reset --hard
        free  git branch keep && git reset --hard main
        free  git worktree prune && git branch -f twin main && git branch -D merged
        free  git merge twin && git branch -D merged
        block git branch -f twin main && git branch -D spike
        block git branch -D spike && git branch -f twin main
        block git branch -D spike twin
        block git branch -D spike; git branch -D twin
        block git switch main && git branch -D lonely
        block git reset --hard main
        block git reset --hard HEAD~1
        block git branch keep; git reset --hard main
        block git fetch && git reset --hard origin/main
        block git commit -am x && git switch main && git branch -D merged
        block git stash drop
    """
    check(session, table)

    reason = session.judge("git reset --hard main")["reason"]
    assert "1 commit of lonely that no other ref holds" in reason
    shop.git(*reason.partition("Instead: git ")[2].splitlines()[0].split())
    assert session.verdict("git reset --hard main") == "free"


def test_a_remote_branch_holds_commits_unless_the_line_drops_it(session, shop):
    shop.git("remote", "add", "origin", "https://example.invalid/shop.git")
    shop.git("switch", "-qc", "pushed")
    shop.commit("Pushed")
    shop.git("update-ref", "refs/remotes/origin/pushed", "HEAD")
    shop.git("switch", "-q", "main")
    session.prompt()
    table = """
        free  git branch -D pushed
        block git fetch --prune && git branch -D pushed
        block git branch -D pushed && git push origin --delete pushed
    """
    check(session, table)


def test_an_untracked_file_that_another_commit_would_overwrite(session, shop):
    shop.git("switch", "-qc", "next")
    shop.write("plan.md", "committed there\n")
    shop.commit()
    shop.git("switch", "-q", "main")
    shop.write("plan.md", "the person's\n")
    session.prompt()
    table = """
        free  git reset --hard
        free  git checkout next -- src
        block git checkout next -- plan.md
        block git checkout -f next
        block git reset --hard next
        block git add -A && git reset --hard
    """
    check(session, table)


def test_staged_work_and_edits_that_git_overlooks(session, shop):
    shop.write("src/tax.py", "the person's\n")
    shop.write("docs/new.md", "the person's\n")
    shop.git("add", "src/tax.py", "docs/new.md")
    shop.git("update-index", "--assume-unchanged", "README.md")
    shop.write("README.md", "the person's\n")
    session.prompt()
    table = """
        free  git checkout -- src/tax.py
        free  git clean -fd docs
        block git reset && git clean -fd docs
        block git checkout HEAD -- src/tax.py
        block git restore --staged src && git restore src
        block git checkout -- README.md
    """
    check(session, table)


def test_work_trees(session, shop):
    for name in ("theirs", "clean"):
        shop.git("worktree", "add", "-q", f"../{name}")
    shop.write("../theirs/README.md", "the person's\n")
    session.prompt()
    shop.git("worktree", "add", "-q", "../own")
    session.write("../own/README.md")
    table = f"""
        saved git worktree remove --force ../own
        saved git -C ../own reset --hard
        free  git worktree remove -f ../clean
        block git worktree remove -f ../theirs
        block git worktree remove -f theirs
        block git -C {shop.root.parent}/theirs reset --hard
    """
    check(session, table)


def test_other_repositories(session, shop, tmp_path_factory):
    throwaway = tmp_path_factory.mktemp("throwaway")
    for folder in (throwaway, shop.root / "theirs"):
        shop.git("clone", "-q", ".", str(folder))
        (folder / "README.md").write_text("edited\n")
    session.prompt()
    shop.git("clone", "-q", ".", "own")
    session.write("theirs/src/cart.py")
    table = f"""
        free  git -C {throwaway} reset --hard
        free  cd /tmp && git init elf-example && cd elf-example && git add . && git restore f
        free  cd "$(mktemp -d)"; git init; git clean -fd
        block cd /tmp/elf-missing; git init; git reset --hard
        block git worktree add /tmp/elf-example && git -C /tmp/elf-example branch -D main
        saved rm -rf own
        saved git -C theirs checkout src/cart.py
        block git -C theirs checkout README.md
        block rm -rf theirs
        block git clean -ffd
    """
    check(session, table)


def test_a_block_names_what_is_at_stake_and_what_the_person_can_reply(mixed):
    reason = mixed.judge("cat > a <<EOF\nbody\nEOF\nrm -rf scratch; git checkout src")["reason"]
    assert "Matched: git checkout src\n" in reason
    assert "the person's uncommitted work in src/tax.py." in reason
    assert "rm-recursive" not in reason
    assert "`elf allow`" in reason
    mixed.project.git(*reason.partition("Instead: git ")[2].splitlines()[0].split())
    assert mixed.verdict("git checkout src") == "saved"


def test_other_guards_are_never_relaxed(shop, mixed):
    shop.entry("guards/keep.yaml", "text: Keep it.\nwhen: {command: rm, args: scratch}\n")
    assert [item["id"] for item in mixed.judge("rm -rf scratch")["items"]] == ["guards/keep"]
    assert mixed.verdict("git checkout src/cart.py && git push -f") == "block"
    assert shop.json("undo", "--list") == []


def test_the_settings_loosen_only_once_they_are_committed(shop, session):
    shop.entry("config.yaml", "own_work: block\n")
    shop.commit()
    shop.write("reports/march.csv")
    session.prompt()
    session.write("scratch/a.txt")
    session.write(".opencode/elf/config.yaml", "disposable: [reports/**]\n")
    check(session, "block rm -rf scratch\nblock rm -rf missing\nblock rm -rf reports")
    shop.git("commit", "-qam", "Loosen")
    check(session, "saved rm -rf scratch\nfree rm -rf reports")
    assert shop.elf("guard", "rm -rf reports").exit_code == 0
    weakened = shop.elf("diff", "HEAD~1").stdout
    assert "reports/** may now be deleted freely" in weakened
    assert "own_work" in weakened
