"""Every option in one place, and the making of checked settings."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from .clustering.method_options import CLUSTERING, method_parameters
from .core.messages import Fix, InputError, Text
from .core.parameters import AUTO, EpsgCode, Parameter, Settings
from .plugins import declared
from .preparation.pipeline import PREPARATION
from .reading.read_options import READING
from .table.edits import COLUMNS

CRS = EpsgCode(
    "crs",
    Text("Coordinate system"),
    Text(
        "The EPSG code of the coordinates, such as 32650 for UTM zone 50 north, or 32720 for 20 "
        "south. With it, areas are true and a GIS puts the GeoJSON file in the right place."
    ),
)
# The options of particular kinds of table. Those that the fields' steps bring are in PREPARATION.
FIELD_OPTIONS: tuple[Parameter, ...] = (*declared("options", "OPTIONS"), CRS)
PARAMETERS = {p.name: p for p in (*READING, *COLUMNS, *PREPARATION, *CLUSTERING, *FIELD_OPTIONS)}
NAMED_DEFAULTS = Settings({name: parameter.default for name, parameter in PARAMETERS.items()})
# The automatic method chooses these too. A named method leaves them as they are declared.
DEFAULTS = Settings({**NAMED_DEFAULTS, "transform": AUTO, "missing": "similar", "covariance": AUTO})
# An option that is typed without a method says which one is meant.
IMPLIED_METHODS = {
    **dict.fromkeys(("fuzzifier", "start", "start_centers"), "fcm"),
    **dict.fromkeys(("cut", "similarity"), "closure"),
    "noise_distance": "noise",
    "weigh": "weighted",
}


def defaults_for(method: str) -> Settings:
    return DEFAULTS if method == AUTO else NAMED_DEFAULTS


def configure(base: Settings = DEFAULTS, /, **changes: Any) -> Settings:
    """Settings with some values changed and checked. None stands for an option's default."""
    typed = {}
    for name, value in changes.items():
        if name not in PARAMETERS:
            close = get_close_matches(name, PARAMETERS, cutoff=0)
            message = Text(
                "There is no option “{name}”. The nearest are {close}.", name=name, close=close
            )
            raise InputError(message)
        typed[name] = None if value is None else PARAMETERS[name].parse(value)
    method = typed.get("method", base.method) or AUTO
    if method == AUTO and not typed.get("method"):
        given = (name for name in IMPLIED_METHODS if typed.get(name) not in (None, AUTO))
        method = next(map(IMPLIED_METHODS.get, given), AUTO)
    # What was at its default follows the new method's default.
    before, now = defaults_for(base.method), defaults_for(method)
    values = {name: now[name] if value == before[name] else value for name, value in base.items()}
    values |= {name: now[name] if value is None else value for name, value in typed.items()}
    return Settings({**values, "method": method})


def apply_fix(settings: Settings, fix: Fix) -> Settings:
    """Apply a fix, which adds to per-column choices and row lists, and replaces other values."""
    changes = {
        name: None if value is None else PARAMETERS[name].merge(settings[name], value)
        for name, value in fix.changes.items()
    }
    return configure(settings, **changes)


def changed(settings: Settings) -> Mapping[str, Any]:
    """The options that matter and are not at their defaults."""
    of_fields = (option for option in FIELD_OPTIONS if option.applies(settings))
    relevant = (*READING, *COLUMNS, *PREPARATION, *method_parameters(settings), *of_fields)
    usual = defaults_for(settings.method)
    return {p.name: settings[p.name] for p in relevant if settings[p.name] != usual[p.name]}


def plain_options(settings: Settings) -> dict[str, Any]:
    """The keywords that repeat a run of a named method, as plain Python values."""
    options = changed(settings).items()
    return {name: dict(value) if isinstance(value, dict) else value for name, value in options}
