"""The evidence that a column gives the error or the precision of another."""

import re

import numpy as np

from ...table.vocabulary import known, tokens
from ..evidence import weigh
from ..units import is_unit
from .facts import ColumnFacts

_JOINED_MARK = re.compile(r"(?<=[a-z\d])(?=Err|Unc|S[DE]$)")
_SIGMAS = re.compile(
    r"(?i)(?<![a-z\d.])[12] ?(s|se|sd|sem|sig|σ|rsd)(?![a-z\d])|\+/-|\+-|95 ?%? ?(ci|conf)"
)


def as_uncertainty(facts: ColumnFacts) -> float:
    title = facts.column.title
    words = tokens(_JOINED_MARK.sub(" ", title))
    plain = known.uncertainties.among(words) or bool(_SIGMAS.search(title))
    doubtful = known.doubtful_uncertainties.among(words) and not re.search(
        r"(?<![a-z])Se(?![a-z])", title
    )
    if not (plain or doubtful) or facts.is_statement:
        return 0
    rest = set(_measured_words(words))
    table, values = facts.table, facts.column.values[:200]
    others = [
        other
        for other in table.numeric
        if other is not facts and abs(other.place - facts.place) < 200
    ]
    namesakes = [
        o for o in others if rest and rest <= {*tokens(o.column.title)} and not _is_marked(o)
    ]
    earlier = [o for o in others if facts.place - 3 <= o.place < facts.place and not _is_marked(o)]
    measured = next(iter(namesakes[:1] or earlier[-1:]), None)
    base = np.abs(measured.column.values[:200]) if measured else np.full(len(values), np.nan)
    both = ~np.isnan(base + values)
    smaller = both.any() and np.mean(values[both] <= 0.6 * base[both]) > 0.7
    opposed = both.sum() > 9 and _correlation(values[both], base[both]) < -0.4
    return weigh(
        (2, True),
        (1, plain),
        (2, "±" in words or _SIGMAS.search(title)),
        (2, namesakes),
        (1.5, smaller),
        (1, not namesakes and sum(map(_is_marked, others[:60])) > 1),
        (-1, opposed),  # Secchi depth, beside algae
        (-1.5, rest and not namesakes and not _SIGMAS.search(title)),  # "Error rate", "Sigma-t"
        (-3, any(known.statistics.among(other.words) for other in namesakes)),
        (-2, (values < 0).any() and (values > 0).any()),
        (
            -2,
            words == ["se"]
            and sum(o.name in known.analytes for o in others) > 2
            and not any(map(_is_marked, others)),
        ),
    )


def _measured_words(words: list[str]) -> list[str]:
    """What is left of a name such as "Hf 2SE" without the words of uncertainty."""
    marks = (known.uncertainties, known.doubtful_uncertainties)
    rest = (
        w for w in words if w not in known.uncertainty_words and not (len(w) > 1 and is_unit(w))
    )
    stripped = (re.sub("(相对)?(标准)?(误差|偏差|差|误|不确定度)$", "", word) for word in rest)
    return [word for word in stripped if word and not any(word in mark for mark in marks)]


def _is_marked(facts: ColumnFacts) -> bool:
    marks = (known.uncertainties, known.doubtful_uncertainties)
    marked = any(mark.among(facts.words) for mark in marks) or _SIGMAS.search(facts.column.title)
    return bool(marked) and facts.heading.own_name != "Se"


def _correlation(a: np.ndarray, b: np.ndarray) -> float:
    a, b = a - a.mean(), b - b.mean()
    return float(a @ b / (np.sqrt((a @ a) * (b @ b)) or 1))
