"""Leaving out columns with too few measurements, unless the user insists on them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Self

from ...core.messages import Fix, InputError, Text, listed
from ...core.parameters import Settings
from ...table.table import Column, Role
from ..prepared import Prepared, Step
from ..working_copy import WorkingCopy
from .censoring import count_marked

MOST_MISSING = 0.3
MOST_CENSORED = 0.7


class SparseColumns(Step):
    missing: tuple[str, ...]  # the names of those left out for their gaps
    censored: tuple[str, ...]
    kept: tuple[str, ...]

    key, saved = "sparse_columns", "missing censored kept"

    @classmethod
    def fit(cls, work: WorkingCopy, settings: Settings) -> Self | None:
        named = [name for name, role in settings.roles.items() if role == Role.FEATURE]
        insisted = {work.table.find(name) for name in (*named, *(settings.features or ()))}
        missing, censored, kept = dict[Column, Text](), dict[Column, Text](), list[str]()
        for column in work.features:
            gaps = float(work.gaps[column].mean()) if column in work.gaps else 0.0
            beyond = count_marked(column, work.rows) / len(work.rows)
            if gaps <= MOST_MISSING and beyond <= MOST_CENSORED:
                continue
            if column in insisted and gaps < 1:
                kept.append(column.name)
            elif gaps > MOST_MISSING:
                missing[column] = Text("{share:.0%} of its values are missing", share=gaps)
            else:
                censored[column] = Text("{share:.0%} of its values are censored", share=beyond)
        if not (missing or censored or kept):
            return None
        reasons = missing | censored
        _drop(work, {column: reasons[column] for column in work.features if column in reasons})
        return cls(tuple(c.name for c in missing), tuple(c.name for c in censored), tuple(kept))

    def describe(self, prepared: Prepared) -> Iterator[Text]:
        if self.missing:
            yield Text(
                "Columns with over {share:.0%} of their values missing were left out ({names}).",
                share=MOST_MISSING,
                names=listed(self.missing),
            )
        if self.censored:
            yield Text(
                "Columns with over {share:.0%} of their values censored were left out ({names}).",
                share=MOST_CENSORED,
                names=listed(self.censored),
            )
        if kept := [name for name in self.kept if name in prepared.pipeline.columns]:
            yield Text(
                "The analyst kept {names} in spite of many missing or censored values.",
                names=listed(kept),
            )


def _drop(work: WorkingCopy, reasons: Mapping[Column, Text]) -> None:
    usable = [c for c in reasons if c not in work.gaps or not work.gaps[c].all()]
    if len(reasons) == len(work.features):
        message = Text(
            "Every feature is over 30% missing or over 70% censored: {names}. "
            "Choose features yourself (--features) to use them all the same.",
            names=[column.name for column in reasons],
        )
        raise InputError(message, "features", (_take_back(usable),) if usable else ())
    work.drop_columns(reasons, {column: _take_back([column]) for column in usable})
    work.drop_empty_rows()


def _take_back(columns: Sequence[Column]) -> Fix:
    return Fix(Text("Use it anyway"), {"roles": {column.name: "feature" for column in columns}})
