- id: elf-check
  name: elf check
  description: Check ELF's entries and settings, and run their examples.
  entry: elf check
  language: python
  pass_filenames: false
  # A deleted source file can make an entry stale, and pre-commit does not list deleted files.
  always_run: true

- id: elf-check-staged
  name: elf check --staged
  description: Do the same, and judge the staged change by the content and changed guards.
  entry: elf check --staged
  language: python
  pass_filenames: false
  always_run: true
