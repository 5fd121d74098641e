"""Mathematical formulas as plain values, which the report typesets."""

from typing import Literal

from .frozen import Frozen


class Term(Frozen):
    """A part of a formula that is not set on one line."""

    kind: Literal["scripts", "fraction", "sum"]
    parts: tuple["Formula", ...]  # as the functions below order them


Formula = str | Term | tuple["Formula", ...]  # a tuple's parts stand side by side


def scripts(base: Formula, below: str = "", above: str = "") -> Term:
    return Term("scripts", (base, below, above))


def fraction(numerator: Formula, denominator: Formula) -> Term:
    return Term("fraction", (numerator, denominator))


def summed(index: str, last: str, *body: Formula) -> Term:
    return Term("sum", (f"{index}=1", last, body))
