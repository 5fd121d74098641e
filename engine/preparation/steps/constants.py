"""Leaving out columns that do not vary, and refusing those that vary beyond reason."""

from collections.abc import Iterator
from typing import Self

from ...core import statistics
from ...core.messages import InputError, Text, listed
from ...core.parameters import Settings
from ..prepared import Prepared, Step
from ..working_copy import WorkingCopy

WIDEST_RANGE = 1e100


class ConstantColumns(Step):
    names: tuple[str, ...]

    key, saved = "constant_columns", "names"

    @classmethod
    def fit(cls, work: WorkingCopy, settings: Settings) -> Self | None:
        constant = []
        for column, (low, high) in work.ranges().items():
            if statistics.is_constant(low, high):
                constant.append(column)
            elif not 1 / WIDEST_RANGE < high - low < WIDEST_RANGE:
                raise too_extreme(column.name, low, high)
        if len(constant) == len(work.features):
            raise InputError(Text("Nothing varies: all rows are the same in every feature."))
        if settings.scale == "row":  # a start that all curves share is part of their shapes
            return None
        work.drop_columns(dict.fromkeys(constant, Text("all its values are the same")))
        return cls(tuple(column.name for column in constant)) if constant else None

    def describe(self, prepared: Prepared) -> Iterator[Text]:
        yield Text("Constant columns were left out ({names}).", names=listed(self.names))


def too_extreme(name: str, low: float, high: float) -> InputError:
    message = Text(
        "The values of “{name}”, from {low:.3g} to {high:.3g}, are too extreme to compute "
        "with. Check them, or change their unit.",
        name=name,
        low=low,
        high=high,
    )
    return InputError(message, "features")
