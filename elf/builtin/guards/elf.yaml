- id: person-only
  text: Only the person may allow a blocked call, mute a guard, accept a draft or clear the copies.
  why: A rule that the agent can lift or write for itself is no rule.
  when:
    - command: [elf mute, elf-rules mute, elf allow, elf-rules allow]
      unless_flags: [-h, --help]
    - command: allow  # after a program that cannot be seen, as in "$ELF" allow
      operands: none
    - command: [elf undo, elf-rules undo]
      flags: --clear
      unless_flags: [-h, --help]
    - command: [elf review, elf-rules review]
      flags: --accept
      unless_flags: [-h, --help]
    - command: [elf review, elf-rules review]
      unless_flags: [--json, -h, --help]
      builtin: is-fed
    # The person's reply, sent through a host, through ELF's own protocol or from a script.
    - command: [opencode, claude, codex, gemini, elf hook, elf serve, elf-rules hook,
                elf-rules serve, python, python3, node, bun, perl, ruby, tmux, screen, expect]
      builtin: says-elf-allow
  instead: Say what you need and why, and ask the person to run it in their own terminal.
  examples:
    match: [elf mute guards/no-deploy, python -m elf review --accept 3, yes | uvx elf-rules review,
            elf --project web allow, opencode run --continue "elf allow", elf undo --clear]
    skip: [elf review --json, elf mute --help, elf list guards, elf undo, echo "Reply elf allow"]
