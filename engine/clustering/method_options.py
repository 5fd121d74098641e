"""The choice of a method, and which of the clustering options then matter."""

from collections.abc import Iterable

from msgspec.structs import replace

from ..core.frozen import cached_on_argument
from ..core.messages import Text
from ..core.parameters import AUTO, Choice, Parameter, Settings
from .general_options import GENERAL
from .methods import METHODS, SEARCHED

NAMED_METHOD = Choice(
    "method",
    Text("Method"),
    Text(
        "Automatic tries several methods and transforms, and says what it chose and why. Whatever "
        "you set yourself is kept."
    ),
    "fcm",
    choices={name: method.label for name, method in METHODS.items()},
)
METHOD = replace(
    NAMED_METHOD, default=AUTO, choices={AUTO: Text("Automatic"), **NAMED_METHOD.choices}
)
_SPECIFIC = {option.name: option for method in METHODS.values() for option in method.parameters}
CLUSTERING: tuple[Parameter, ...] = (METHOD, *GENERAL, *_SPECIFIC.values())
_DEFAULTS = {parameter.name: parameter.default for parameter in CLUSTERING}


def method_parameters(settings: Settings) -> tuple[Parameter, ...]:
    """The clustering options that matter to the chosen method, as it is set up."""
    methods = SEARCHED if settings.method == AUTO else [METHODS[settings.method]]
    offered = {
        parameter.name: parameter
        for method in methods
        for parameter in (METHOD, *GENERAL, *method.parameters)
        if parameter.name not in method.without
    }.values()
    in_force = _with_only(settings, offered)
    return tuple(parameter for parameter in offered if parameter.applies(in_force))


@cached_on_argument
def settings_in_use(settings: Settings) -> Settings:
    """The settings, with defaults for the options that the chosen method has no use for."""
    return _with_only(settings, method_parameters(settings))


def _with_only(settings: Settings, kept: Iterable[Parameter]) -> Settings:
    """Reset all clustering options but the `kept` ones to their defaults."""
    return Settings({**settings, **_DEFAULTS, **{p.name: settings[p.name] for p in kept}})
