"""Setting rows aside, so that they get memberships but shape nothing."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Self

import numpy as np

from ...core.messages import InputError, Notice, Text, listed
from ...core.parameters import RowNumbers, Settings
from ..draft import Draft
from ..step import Step

if TYPE_CHECKING:
    from ..prepared import Prepared

SET_ASIDE = RowNumbers(
    "set_aside",
    Text("Rows set aside"),
    Text(
        "Outliers, by row number. They get memberships like any other row, but shape neither "
        "the scaling nor the centers."
    ),
    (),
    advanced=True,
)


class OutliersAside(Step):
    key = "outliers_aside"
    options = (SET_ASIDE,)

    @classmethod
    def fit(cls, draft: Draft, settings: Settings) -> Self | None:
        if not settings.set_aside:
            return None
        numbers = draft.table.source_rows[draft.rows]
        if not len(aside := np.flatnonzero(np.isin(numbers, settings.set_aside))):
            return None
        if len(aside) > len(numbers) - 2:
            message = Text("Too many rows are set aside: at least 2 must remain.")
            raise InputError(message, "set_aside")
        message = Text(
            "Set aside as outliers: {count:row|rows}. They get memberships, but shape neither the "
            "scaling nor the centers. Row numbers: {rows}.",
            count=len(aside),
            rows=numbers[aside].tolist(),
        )
        draft.aside = aside
        draft.notices.append(Notice("rows_set_aside", message))
        return cls()

    def describe(self, prepared: "Prepared") -> Iterator[Text]:
        numbers = prepared.row_numbers(prepared.aside)
        yield Text(
            "Outliers ({count:row|rows}, numbered {rows}) were given memberships, but shaped "
            "neither the scaling nor the centers.",
            count=len(numbers),
            rows=listed(numbers),
        )
