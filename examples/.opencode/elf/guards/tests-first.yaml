text: The tests must pass before a commit.
when:
  command: git commit
  changed: ["api/**", "carriers/**"]
unless:
  passed: pytest
examples:
  match:
    - history: [edit: carriers/ups.py, pass: pytest, edit: carriers/ups.py]
      command: git commit
  skip:
    - history: [edit: carriers/ups.py, pass: pytest, edit: README.md]
      command: git commit
