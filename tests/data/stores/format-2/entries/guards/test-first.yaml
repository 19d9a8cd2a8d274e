text: The tests must pass before a commit.
when: {command: git commit, changed: "src/**"}
unless: {passed: pytest}
