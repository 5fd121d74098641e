"""What each subcommand prints for people, as blocks of lines. The answer itself comes first."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from ..clustering.model import Prediction
from ..core.formats import one_line
from ..core.messages import Notice, Text, tr
from ..options import changed
from ..presentation.command import flags, join
from ..presentation.listing import Listing
from ..presentation.registry import listings
from ..presentation.tables.inputs import columns_listing
from ..presentation.tables.profile import profile_listing
from ..presentation.tables.studies import comparison_listing, scan_listing
from ..reading import reading_notices
from ..result import Result
from ..selection.scan import Scan
from ..studies.comparison import Comparison
from ..table.table import Table
from .console import wrap
from .help import fixes_as_flags
from .paths import Written

LONGEST_CELL = 24  # characters
MOST_PROFILED, PROFILE_ROWS = 7, 4  # clusters and rows in the profile


def inspect(table: Table) -> Iterator[str]:
    source = table.source
    heading = Text(
        "{name}: {rows:row|rows} and {columns:column|columns}, in rows {first} to {last}.",
        name=f"{source.name} [{source.sheet}]" if source.sheet else source.name,
        rows=len(table),
        columns=len(table.columns),
        first=int(table.source_rows[0]),
        last=int(table.source_rows[-1]),
    )
    yield wrap(heading)
    if others := [name for name in source.sheets if name != source.sheet]:
        yield wrap(Text("Other sheets, for --sheet: {names:all}.", names=others))
    yield _table(columns_listing(table))
    yield _notices(reading_notices(table))


def run(result: Result, notices: Iterable[Notice], outputs: Written) -> Iterator[str]:
    yield wrap(result.verdict.text)
    sizes = map(_size, result.names, result.sizes.tolist())
    clusters = zip(sizes, result.description.suggested_names, strict=True)
    lines = (f"{size}  {one_line(suggested)}".rstrip() for size, suggested in clusters)
    yield "\n".join([*map(wrap, _facts(result)), *lines])
    yield _profile(result)
    yield "\n".join(_decision(result))
    for spec, listing in listings(result, lambda spec: spec.in_terminal):
        yield wrap(listing.note) if spec.note_only else _table(listing)
    yield _notices(notices)
    if result.verdict.lacks_second_opinion:
        yield wrap(Text("To see whether another method fits better, add --second-opinion."))
    yield _written(outputs)


def one_of_many(
    source: Path, result: Result, notices: Iterable[Notice], outputs: Written
) -> Iterator[str]:
    warnings = _notices(notice for notice in notices if notice.level == "warning")
    lines = (str(source), wrap(result.verdict.text), warnings, _written(outputs))
    yield "\n".join(filter(None, lines)) + "\n"


def choose(scan: Scan) -> Iterator[str]:
    if scan.recommended > 1:
        yield tr("Recommended: --clusters {count}", count=scan.recommended)
    listing = scan_listing(scan)
    yield wrap(listing.note)
    yield _table(replace(listing, note=""))
    yield _notices(scan.notices)


def compare(comparison: Comparison) -> Iterator[str]:
    yield _table(comparison_listing(comparison))
    yield _notices(comparison.notices)


def predict(
    prediction: Prediction, names: Sequence[str], notices: Iterable[Notice], outputs: Written
) -> Iterator[str]:
    count = int(prediction.sizes.sum())
    yield tr("Assigned: {count} of {rows:row|rows}.", count=count, rows=len(prediction.table))
    yield "\n".join(map(_size, names, prediction.sizes.tolist()))
    yield _notices(notices)
    yield _written(outputs)


def _facts(result: Result) -> Iterator[Text]:
    yield Text(
        "{method}, on {rows:row|rows}. Features: {names}.",
        method=result.method.label,
        rows=len(result.prepared.rows),
        names=result.model.pipeline.columns,
    )
    if result.feature_weights is not None:
        pairs = zip(result.prepared.pipeline.axes, result.feature_weights, strict=True)
        weights = [f"{name} {w:.3f}" for name, w in sorted(pairs, key=lambda pair: -pair[1])]
        yield Text("Feature weights: {weights}.", weights=weights)
    if result.agreement and result.table.label:
        yield Text(
            "Agreement with “{name}”: {accuracy:.1%} of the rows (ARI {ari:.2f}).",
            name=result.table.label.name,
            accuracy=result.accuracy,
            ari=result.ari,
        )


def _decision(result: Result) -> Iterator[str]:
    """Why the program chose as it did, with the flags for that answer and for the other aim."""
    if not result.decision:
        return
    given = changed(result.asked)
    yield wrap(result.why)
    yield "    " + join(flags({k: v for k, v in result.chosen.items() if given.get(k) != v}))
    for other in result.alternatives:
        if (aim := other.options.get("aim", result.aim)) != result.aim:
            yield "    " + tr("{subject}: {text}", subject=other.title, text=f"--aim {aim}")


def _profile(result: Result) -> str:
    """The first rows of the clusters' profile, if the clusters fit across a terminal."""
    listing = replace(profile_listing(result, PROFILE_ROWS).unshaded(), title="")
    return _table(listing) if listing.rows and result.clusters <= MOST_PROFILED else ""


def _table(listing: Listing) -> str:
    """Lay out a listing. If its last column holds long remarks, they follow the table."""
    remarks = []
    if any(isinstance(row[-1], str) and len(row[-1]) > LONGEST_CELL for row in listing.rows):
        remarked = (row for row in listing.rows if row[-1])
        remarks = [Text("{subject}: {text}", subject=row[0], text=row[-1]) for row in remarked]
        rows = tuple(row[:-1] for row in listing.rows)
        listing = replace(listing, headers=listing.headers[:-1], rows=rows)
    below = (wrap(listing.note), *(wrap(remark, "! ") for remark in remarks))
    return "\n".join(filter(None, (replace(listing, note="").as_text(), *below)))


def _size(name: str, size: int) -> str:
    return tr("{name} ({rows:row|rows})", name=name, rows=size)


def _notices(notices: Iterable[Notice]) -> str:
    """List notices with the flags of their fixes. Warnings come first, marked with "!"."""
    lines = []
    for notice in sorted(notices, key=lambda notice: notice.level != "warning"):
        lines.append(wrap(notice.message, "! " if notice.level == "warning" else "- "))
        lines += [f"    {offer}" for offer in fixes_as_flags(filter(None, [notice.fix]))]
    return "\n".join(lines)


def _written(outputs: Written) -> str:
    return "\n".join(tr("Written: {path}", path=path) for path in outputs.values())
