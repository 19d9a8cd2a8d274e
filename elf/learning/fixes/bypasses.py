"""Recognise ways round a check. They make an error go away, and are never a fix."""

import re

from elf.learning.fixes.steps import CommandStep, steps

_BYPASS = (
    r"--no-(?:verify|gpg-sign|hooks?|check|validat|ssl|sandbox|audit|preserve-root)\S*"
    r"|--(?:force|skip|insecure|unsafe|dangerously|accept-data-loss|break-system-packages)\S*"
    r"|--ignore-(?:scripts|engines|errors|platform-reqs?|certificate\S*)|--(?:admin|exit-zero)"
    r"|--(?:passwithnotests|trusted-host|allow-(?:dirty|unauthenticated|unrelated-histories))\S*"
    r"|--(?:validate|verify|strict-ssl)=false|-d\S*skip\S*|core\.hookspath\S*|\S*sslverify\S*"
    r"|(?:husky|lefthook|node_tls_reject_unauthorized)=0|\w*(?:skip|no_verify|allow_no)\w*=.*"
)
# Short flags mean this only to some commands.
_SHORT_BYPASSES = {
    "git commit": "n",
    "git branch": "DfM",
    "git": "f",
    "curl": "k",
    "npm": "f",
    "docker rm": "f",
    "docker rmi": "f",
}


def goes_round_a_check(failed: str, fix: str) -> bool:
    """Return whether the fix adds a flag or variable that forces an action or skips a check."""
    before = {word for step in steps(failed) for word in _bypasses(step)}
    return any(_bypasses(step) - before for step in steps(fix))


def _bypasses(step: CommandStep) -> set[str]:
    found = {word for word in step.words if re.fullmatch(_BYPASS, word.lower())}
    letters = "".join(flags for name, flags in _SHORT_BYPASSES.items() if step.starts_with(name))
    short = "".join(word for word in step.core if re.fullmatch(r"-[A-Za-z]{1,4}", word))
    if step.starts_with("git push"):
        found.update(word for word in step.operands if word.startswith("+"))
    return found.union(set(letters) & set(short))
