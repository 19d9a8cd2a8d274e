text: Do not skip git's hooks. Fix what they report.
when:
  - command: [git commit, git push, git merge, git rebase]
    flags: [--no-verify]
  - command: git commit
    flags: [-n]
examples:
  match: [git commit --no-verify -m Fix, git commit -nm Fix, git push --no-verify]
  skip: [git commit -m Fix, git push -n]
