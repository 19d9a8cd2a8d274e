text: Do not commit on the default branch.
when:
  command: git commit
  branch: [main, master]
instead: git switch -c NAME
examples:
  match:
    - {command: git commit -m Fix, branch: main}
  skip:
    - {command: git commit -m Fix, branch: fix-cart}
    - {command: git switch -c fix-cart && git commit -m Fix, branch: main}
