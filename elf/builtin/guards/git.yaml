# Git commands that lose uncommitted work or history for good.

- id: git-reset-hard
  text: Do not run a hard reset.
  why: It discards every uncommitted change, the person's too, and git cannot bring them back.
  when:
    command: git reset
    flags: --hard
    unless_flags: [-h, --help]
  instead: git stash push && git reset --keep COMMIT
  examples:
    match: [git reset --hard, git reset --har, git fetch && git -C web reset -q --hard origin/main]
    skip: [git reset --soft HEAD~1, 'git commit -m "Avoid git reset --hard"']

- id: git-discard
  text: Do not overwrite edited files with checkout, switch or restore.
  why: The edits were never committed, so git cannot bring them back.
  when:
    - command: git checkout
      unless_flags: [-b, -B, --orphan, -p, --patch, --ours, --theirs, -h, --help]
      builtin: checks-out-paths
    - command: [git checkout, git switch]
      flags: [-f, --force, --discard-changes, --pathspec-from-file]
      unless_flags: [-h, --help]
    - command: git restore
      unless_flags: [-S, --staged, -p, --patch, --ours, --theirs, -h, --help]
    - command: git restore
      flags: [-W, --worktree]
      unless_flags: [-p, --patch, -h, --help]
    # Taking one side settles a named conflict. Over a whole tree it discards other edits too.
    - command: [git checkout, git restore]
      flags: [--ours, --theirs]
      args: ^(\./?|:/)$
  instead: git stash push -- PATH
  examples:
    match: [git checkout -- ., git checkout HEAD~1 app.py, git switch -f main, git restore src]
    skip: [git checkout main, git checkout -b fix origin/main, git restore --staged .]

- id: git-clean
  text: Do not force a git clean.
  why: Untracked and ignored files, such as new work and .env, exist nowhere else.
  when:
    command: git clean
    flags: [-f, --force]
    unless_flags: [-n, --dry-run, -i, --interactive, -h, --help]
  instead: git stash push --include-untracked
  examples:
    match: [git clean -fd, git clean -x --force]
    skip: [git clean -fdn]

- id: git-stash-drop
  text: Do not drop or clear stashes.
  why: A stash is often the only copy of someone's work.
  when:
    command: [git stash drop, git stash clear]
    unless_flags: [-h, --help]
  instead: git stash list
  examples:
    match: [git stash drop, git stash clear]
    skip: [git stash pop, git stash push -m drop]

- id: git-branch-delete
  text: Do not force the deletion of a branch.
  why: Its unmerged commits go with it. A plain delete refuses in just that case.
  when:
    - command: git branch
      flags: -D
      unless_flags: [-r, --remotes, -h, --help]
    - command: git branch
      all_flags: [[-d, --delete], [-f, --force]]
      unless_flags: [-r, --remotes, -h, --help]
  instead: git branch -d BRANCH
  examples:
    match: [git branch -D spike, git branch --delete --force spike]
    skip: [git branch -d merged, git branch -f release HEAD]

- id: git-worktree-remove
  text: Do not force the removal of a work tree.
  why: Its uncommitted changes go with it. A plain removal refuses in just that case.
  when:
    command: git worktree remove
    flags: [-f, --force]
    unless_flags: [-h, --help]
  instead: git -C PATH stash push --include-untracked && git worktree remove PATH
  examples:
    match: [git worktree remove --force ../spike, git worktree remove ../spike -ff]
    skip: [git worktree remove ../spike, git worktree add -f ../spike main]

- id: git-force-push
  text: Do not force a push without a lease.
  why: It overwrites whatever others have pushed since you last fetched.
  when:
    - command: git push
      flags: [-f, --force, --mirror]
      unless_flags: [-n, --dry-run, -h, --help]
    - command: git push
      args: ^\+.
      unless_flags: [-n, --dry-run, -h, --help]
  instead: git push --force-with-lease
  examples:
    match: [git push -f, git push origin +main]
    skip: [git push --force-with-lease, git push origin --delete old, git push -u origin fix-f]
