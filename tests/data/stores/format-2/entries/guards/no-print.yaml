text: Log with structlog, not print.
when: {paths: "*.py", adds: '^\s*print\('}
unless: {paths: "db/**"}
action: ask
