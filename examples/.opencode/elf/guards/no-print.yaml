text: Log with structlog, not print.
why: Printed lines have no request id, so nobody can find them in the logs.
when:
  paths: ["api/**", "carriers/**"]
  adds: '^\s*print\('
examples:
  match:
    - {path: carriers/ups.py, new: print(rate)}
  skip:
    - {path: carriers/ups.py, old: print(rate), new: print(rates)}
    - {path: scripts/report.py, new: print(rate)}
