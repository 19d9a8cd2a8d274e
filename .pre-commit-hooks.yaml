- id: elf-check
  name: elf check
  description: Check ELF's entries and settings, and judge the staged change by the guards.
  entry: elf check --staged
  language: python
  pass_filenames: false
  # A deleted source file can make an entry stale, and pre-commit does not list deleted files.
  always_run: true
