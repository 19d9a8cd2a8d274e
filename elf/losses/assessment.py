"""Find what each command of a line would destroy."""

from elf.losses import deletes, git_commands
from elf.losses.certainty import require_certain
from elf.losses.stakes import CannotTellError, CommandInLine, Deadline, Stake
from elf.model.errors import ElfError
from elf.policy.parsed_call import ParsedCall


def stakes_of(call: ParsedCall, deadline: Deadline) -> list[Stake]:
    """Return the stake of each command that can destroy something, guarded or not."""
    stakes: list[Stake] = []
    for at, command in enumerate(call.commands):
        step = CommandInLine(command, call.commands[:at], tuple(stakes), call, deadline)
        if git_commands.may_destroy(command):
            assess = git_commands.assess
        elif deletes.targets(step):
            assess = deletes.assess
        else:
            continue
        stakes.append(stake := Stake(command.source))
        try:
            # It looks first: even in doubt, what is on disk now is the best guess at what to copy.
            if not command.remote:
                assess(step, stake)
            require_certain(step)
        except CannotTellError as error:
            stake.doubt = str(error)
        except (ElfError, OSError, ValueError) as error:
            stake.doubt = f"it could not look: {str(error).rstrip('.')}"
        if deadline.has_passed:
            stake.doubt = stake.doubt or "there is too much to look through"
            break
    return stakes
