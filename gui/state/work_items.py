"""The items of a user's work as a set, so that what a save would lose is a difference of sets."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from engine.core.messages import Text
from engine.core.parameters import ColumnNames, Pairs, RowNumbers, Settings
from engine.options import PARAMETERS
from engine.result import Result

STUDIES = ("scan", "fuzziness", "stability", "comparison", "noise_test")
WorkKind = Literal["run", "study", "name", "correction", "choice"]


class WorkItem(NamedTuple):
    """A run, a study, a name or an edit that the user would not want to lose."""

    kind: WorkKind
    identity: Hashable  # the same in memory and after a project is saved and opened


def work_items(settings: Settings, runs: Sequence[Result]) -> frozenset[WorkItem]:
    found = set(_edits([settings, *(run.asked for run in runs)]))
    for run in runs:
        fit = run.table.source.checksum, run.settings.method, run.centers.tobytes()
        found.add(WorkItem("run", fit))
        found.update(WorkItem("study", (fit, study)) for study in STUDIES if getattr(run, study))
        found.update(WorkItem("name", style.name) for style in run.styles if style.name)
    return frozenset(found)


def count_in_words(lost: Iterable[WorkItem]) -> list[Text]:
    """The items in words, such as "2 runs" and "1 cluster name"."""
    count = Counter(item.kind for item in lost)
    words = {
        "run": Text("{count:run|runs}", count=count["run"]),
        "study": Text("{count:study|studies}", count=count["study"]),
        "name": Text("{count:cluster name|cluster names}", count=count["name"]),
        "correction": Text("{count:corrected cell|corrected cells}", count=count["correction"]),
        "choice": Text("{count:choice|choices} of rows or columns", count=count["choice"]),
    }
    return [text for kind, text in words.items() if kind in count]


def _edits(all_settings: Iterable[Settings]) -> Iterator[WorkItem]:
    """An item for each setting on single cells, rows or columns. Shared values count once."""
    values = {(name, id(to)): to for each in all_settings for name, to in each.items() if to}
    for (name, _), value in values.items():
        kind: WorkKind = "correction" if name == "corrections" else "choice"
        if isinstance(PARAMETERS[name], Pairs):
            yield from (WorkItem(kind, (name, pair)) for pair in value.items())
        elif isinstance(PARAMETERS[name], RowNumbers | ColumnNames):
            yield WorkItem(kind, (name, value))  # as one, since it may be 100,000 rows
