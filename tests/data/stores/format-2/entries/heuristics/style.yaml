# Imported from .cursor/rules/style.mdc, line 4.
text: Name amounts after their unit.
when:
  paths:
    - src/**
