"""What a run used, in words: for the fields of the settings, and for the list of runs."""

from collections import Counter
from collections.abc import Mapping

from engine.core.messages import Text, tr
from engine.core.parameters import AUTO, Choice, Number, PerColumn, Settings
from engine.options import PARAMETERS, changed
from engine.result import Result
from engine.table.table import Role

LONGEST_VALUE = 24  # characters
# Each option that single columns can depart from, and the option that lists those.
BY_COLUMN = {
    option.of.name: name
    for name, option in PARAMETERS.items()
    if isinstance(option, PerColumn) and option.of and option.of.name in PARAMETERS
}


def _in_words(name: str, value: object) -> Text | str:
    option = PARAMETERS[name]
    if isinstance(option, Choice):
        return option.choices[str(value)]
    return f"{value:.3g}" if isinstance(option, Number) else option.spell(value)


def _departures(name: str, settings: Settings) -> Text | None:
    """The columns that depart from an option, as "Logarithm (3 columns)". None if none does."""
    counts = Counter(rule for rule in settings[BY_COLUMN[name]].values() if rule != settings[name])
    parts = [
        Text("{rule} ({count:column|columns})", rule=_in_words(name, rule), count=count)
        for rule, count in counts.most_common()
    ]
    return Text("{phrases:all}", phrases=parts) if parts else None


def _automatic_values(result: Result) -> dict[str, Text | str]:
    """The value of each option that was left to the program."""
    settings, of_method = result.settings, {p.name for p in result.method.parameters}
    found = {name: settings[name] for name in ("method", "transform", *of_method & {"covariance"})}
    found |= {"clusters": result.clusters, "fuzzifier": result.fuzzifier}
    found |= result.settled_by_fields
    shown = {name: _in_words(name, to) for name, to in found.items()}
    shown["transform"] = _departures("transform", settings) or shown["transform"]
    shown["aim"] = Text("groups") if result.aim == "groups" else Text("classes")
    return {name: text for name, text in shown.items() if result.asked[name] == AUTO}


def captions(settings: Settings, result: Result | None) -> dict[str, str]:
    """What fields show instead of their values. `result` was made with these settings."""
    shown = {name: text for name in BY_COLUMN if (text := _departures(name, settings))}
    if result:
        for name, value in _automatic_values(result).items():
            shown[name] = Text("Automatic: {value}", value=value)
        used = len(result.model.pipeline.columns)
        if used < (offered := len(result.table.with_role(Role.FEATURE))):
            shown["features"] = Text("{used} of {count} columns…", used=used, count=offered)
    return {name: str(text) for name, text in shown.items()}


def run_title(number: int, run: Result) -> str:
    """A run's line in the history: its clusters, method and features, and each changed option."""
    facts = [Text("{count:cluster|clusters}", count=run.clusters), run.method.label]
    if run.fuzzifier not in (1, 2):
        facts.append(Text("fuzzifier {value:.3g}", value=run.fuzzifier))
    facts.append(Text("{count:feature|features}", count=len(run.model.pipeline.columns)))
    told = ("method", "clusters", "fuzzifier", "features", "roles", *BY_COLUMN.values())
    facts += [_setting_in_words(n, to) for n, to in changed(run.settings).items() if n not in told]
    facts += filter(None, (_departures(name, run.settings) for name in BY_COLUMN))
    return tr("Run {number}: {facts}", number=number, facts=Text("{phrases:all}", phrases=facts))


def _setting_in_words(name: str, value: object) -> Text:
    parameter = PARAMETERS[name]
    if isinstance(parameter, Choice):
        return parameter.choices[str(value)]
    if isinstance(value, bool):
        return parameter.label
    shown = len(value) if isinstance(value, tuple | Mapping) else str(value)[:LONGEST_VALUE]
    return Text("{option} ({value})", option=parameter.label, value=shown)
