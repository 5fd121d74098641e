"""Problems as the command line states them: with the flag that settles them."""

from collections.abc import Iterable, Iterator

from ..core.messages import Fix, InputError, Text, tr
from ..presentation.command import flags, join
from .commands import COMMANDS

BAD_INPUT = 2
LONGEST_FIX = 120

_RUN, _CHOOSE = COMMANDS["run"], COMMANDS["choose"]
_FLAGS = {flag.name: flag.spelling for flag in (*_RUN.flags, *_CHOOSE.flags)}
_FLAGS |= {option.name: option.flag for option in _RUN.options}


def explain(error: InputError | MemoryError) -> str:
    if not isinstance(error, InputError):
        return tr("There is not enough free memory. Close other programs, or use --sample.")
    text, flag = error.message, _FLAGS.get(error.option or "")
    if offered := list(offers(error.fixes)):
        text = Text("{message} ({offers:all})", message=text, offers=offered)
    if flag and " --" not in str(text):
        text = Text("{message} See the option {flag}.", message=text, flag=flag)
    return str(text)


def offers(fixes: Iterable[Fix]) -> Iterator[Text]:
    """What the window offers as buttons is offered here as flags."""
    for fix in fixes:
        if 0 < len(typed := join(flags(fix.changes))) <= LONGEST_FIX:
            yield Text("{subject}: {text}", subject=fix.label, text=typed)
