"""The logarithm and the centered log-ratio."""

from collections.abc import Iterator, Mapping
from typing import Self

import numpy as np
from msgspec.structs import replace

from ...core.arrays import Floats
from ...core.messages import InputError, Notice, Text, listed
from ...core.parameters import AUTO, Choice, PerColumn, Settings
from ..prepared import Learned, Prepared, Step
from ..working_copy import WorkingCopy
from .censoring import Censoring

RULE = Choice(
    "transform",
    Text("Transform"),
    Text(
        "Applied before scaling. The logarithm suits concentrations and incomes that span orders "
        "of magnitude. The centered log-ratio suits parts that add up to a whole. The "
        "automatic method chooses among them, unless you do."
    ),
    "none",
    choices={
        "none": Text("No transform"),
        "log": Text("Logarithm"),
        "clr": Text("Centered log-ratio"),
    },
)
TRANSFORM = replace(RULE, choices={AUTO: Text("Automatic"), **RULE.choices})
COLUMN_TRANSFORM = PerColumn(
    "column_transform",
    Text("Transform, by column"),
    Text("A transform for single columns, such as the logarithm for the skewed ones only."),
    of=RULE,
    advanced=True,
)
AITCHISON = (
    "Aitchison, J. (1986). The Statistical Analysis of Compositional Data. London: Chapman & Hall."
)


class Transform(Step):
    """Takes the logarithm or the centered log-ratio of the columns that have such a rule."""

    rules: Mapping[str, str]  # by the column's name
    floors: Mapping[str, float]  # what zero counts as, in each column that is transformed

    key, saved = "transform", "rules floors"
    options = (TRANSFORM, COLUMN_TRANSFORM)

    @classmethod
    def fit(cls, work: WorkingCopy, settings: Settings) -> Self:
        asked, columns = work.per_column(settings, "transform"), work.by_column().items()
        rules = {c.name: "none" if asked[c.name] == AUTO else asked[c.name] for c in work.columns}
        if negative := [c.name for c, v in columns if rules[c.name] != "none" and v.min() < 0]:
            message = Text("Not transformed, because of negative values: {names}.", names=negative)
            work.notices.append(Notice("not_transformed", message, "warning"))
            rules |= dict.fromkeys(negative, "none")
        if list(rules.values()).count("clr") == 1:
            message = Text(
                "The centered log-ratio needs at least two columns without negative values."
            )
            raise InputError(message, "transform")
        floors = work.step(Censoring).floors
        return cls(rules, {name: floors[name] for name in rules if rules[name] != "none"})

    def apply(self, work: WorkingCopy) -> None:
        columns = zip(self.rules, work.by_feature, strict=True)
        if names := [name for name, values in columns if name in self.floors and values.min() <= 0]:
            message = Text(
                "For the logarithm, values that are not above zero count as half the column's "
                "smallest positive value in: {names}.",
                names=names,
            )
            work.notices.append(Notice("zeros_replaced", message))
        super().apply(work)

    def logarithms(self, by_feature: Floats) -> Floats:
        """Take the logarithm in place of each column that has a transform, without centering."""
        for name, values in zip(self.rules, by_feature, strict=True):
            if name in self.floors:
                values[values <= 0] = self.floors[name]
                np.log(values, out=values)
        return by_feature

    def convert(self, by_feature: Floats) -> Floats:
        ruled = zip(self.logarithms(by_feature), self.rules.values(), strict=True)
        parts = [values for values, rule in ruled if rule == "clr"]
        log_geometric_mean = sum(parts) / max(len(parts), 1)
        for values in parts:
            values -= log_geometric_mean
        return by_feature

    @property
    def invertible(self) -> bool:
        return "clr" not in self.rules.values()

    def invert(self, by_feature: Floats) -> Floats:
        logged = np.array([rule == "log" for rule in self.rules.values()], bool)
        by_feature[logged] = np.exp(by_feature[logged])
        return by_feature

    def describe(self, prepared: Prepared) -> Iterator[Text]:
        transforms = {"log": Text("natural logarithm"), "clr": Text("centered log-ratio")}
        for rule, transform in transforms.items():
            if names := [name for name, used in self.rules.items() if used == rule]:
                which = Text("all features") if len(names) == len(self.rules) > 1 else listed(names)
                yield Text(
                    "The {transform} was taken of {names}.", transform=transform, names=which
                )
        if any(notice.code == "zeros_replaced" for notice in prepared.notices):
            yield Text("Zeros were first replaced by half the feature's smallest positive value.")

    @property
    def sources(self) -> tuple[str, ...]:
        return (AITCHISON,) if "clr" in self.rules.values() else ()

    def listed(self, prepared: Prepared) -> Learned:
        return {Text("Transform"): {n: TRANSFORM.choices[rule] for n, rule in self.rules.items()}}
