"""Every option in one place, and the making of checked settings."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from .clustering.method_options import CLUSTERING, method_parameters
from .core.messages import Fix, InputError, Text
from .core.parameters import Settings
from .fields.options import FIELD_OPTIONS
from .preparation.pipeline import PREPARATION
from .reading.read_options import READING
from .table.edits import COLUMNS

PARAMETERS = {p.name: p for p in (*READING, *COLUMNS, *PREPARATION, *CLUSTERING, *FIELD_OPTIONS)}
DEFAULTS = Settings({name: parameter.default for name, parameter in PARAMETERS.items()})


def configure(base: Settings = DEFAULTS, /, **changes: Any) -> Settings:
    """Settings with some values changed and checked. None stands for an option's default."""
    values = dict(base)
    for name, value in changes.items():
        if name not in PARAMETERS:
            close = get_close_matches(name, PARAMETERS, cutoff=0)
            message = Text(
                "There is no option “{name}”. The nearest are {close}.", name=name, close=close
            )
            raise InputError(message)
        parameter = PARAMETERS[name]
        values[name] = parameter.default if value is None else parameter.parse(value)
    return Settings(values)


def apply_fix(settings: Settings, fix: Fix) -> Settings:
    """A fix adds to per-column choices and to left-out rows, and replaces other values."""
    changes = {
        name: None if value is None else PARAMETERS[name].merge(settings[name], value)
        for name, value in fix.changes.items()
    }
    return configure(settings, **changes)


def changed(settings: Settings) -> Mapping[str, Any]:
    """The options that matter and are not at their defaults."""
    of_fields = (option for option in FIELD_OPTIONS if option.applies(settings))
    relevant = (*READING, *COLUMNS, *PREPARATION, *method_parameters(settings), *of_fields)
    return {p.name: settings[p.name] for p in relevant if settings[p.name] != p.default}
