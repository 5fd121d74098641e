"""The fields of work for mixtures: their offers and notices, which never wait for unmixing."""

from collections.abc import Iterator

import numpy as np

from ...core.messages import Fix, Notice, Text, listed
from ...core.parameters import Settings
from ...field import Field, required
from ...result import Result
from ...table.table import Table
from ..water.field import WATER
from .amounts import amounts_in
from .listings import has_stated_parts, parts_in_words
from .options import SOURCES
from .sources import Sources, computed_parts, parts_of, sources_of

FAR_BEYOND = 4  # times the highest source
CHRISTOPHERSEN = (
    "Christophersen, N. and Hooper, R. P. (1992). Multivariate analysis of stream water chemical "
    "data: the use of principal components analysis for the end-member mixing problem. Water "
    "Resources Research 28(1), 99–107."
)


def undetermined(result: Result) -> Notice | None:
    """Why there are no parts, with the number of clusters that might give some."""
    sources, fix, asked = sources_of(result), None, result.settings.sources
    no_amounts = Text("the features are not amounts, such as concentrations")
    if not (reason := sources.obstacle if sources else no_amounts):
        return None
    if sources and sources.amounts.stated and "clusters" not in result.method.without:
        count = len(sources.unblended().members)
        if 1 < count < result.clusters:
            fix = Fix(Text("Use {count} clusters", count=count), {"clusters": count}, view="parts")
    message = Text("The parts of mixtures cannot be determined: {reason}.", reason=reason)
    return Notice("parts_undetermined", message, "warning" if asked else "info", fix)


def _states_amounts(table: Table, settings: Settings) -> bool:
    amounts = amounts_in(table, settings)
    return bool(settings.sources or (amounts and amounts.stated))


def _offer(table: Table, settings: Settings) -> Notice | None:
    """Offer the parts, but not while water types are still to be found from the ions alone."""
    types = WATER.offer(table, settings)
    if (types and types.fix and types.fix.changes) or not amounts_in(table, settings):
        return None
    message = Text("A sample may be a mixture of several types.")
    return Notice("amounts", message, fix=Fix(Text("Show its parts"), {}, view="parts"))


def _notices(result: Result) -> Iterator[Notice]:
    sources = sources_of(result)
    if notice := undetermined(result):
        yield notice
    elif sources and result.settings.sources:
        for cluster in sorted({*range(result.clusters)} - {*sources.members}):
            message = Text(
                "Cluster {number} is itself a mixture of the other sources, so its rows are given "
                "as parts of those.",
                number=cluster + 1,
            )
            yield Notice("cluster_is_mixture", message)
    elif sources and sources.amounts.stated:
        yield from _further_source(result, sources)


def _further_source(result: Result, sources: Sources) -> Iterator[Notice]:
    """Suggest a row with two amounts far above every source's. A single one may be mistyped."""
    table, rows = result.table, np.array([each.row for each in result.unusual_rows], int)
    ratios = sources.amounts.values(table, rows) / sources.medians.max(0)
    second = np.sort(np.nan_to_num(ratios), 1)[:, -2:].min(1)
    if second.max(initial=0) > FAR_BEYOND:
        row = int(rows[second.argmax()])
        name = table.distinct_name(row)
        message = Text(
            "{name} is far more concentrated than any type, so no mixture of them gives it.",
            name=name,
        )
        typed = name if isinstance(name, str) else str(table.source_rows[row])
        fix = Fix(Text("Take it as a further source"), {"sources": [typed]}, view="parts")
        yield Notice("further_source", message, fix=fix)


def _describe(result: Result) -> Iterator[Text]:
    if has_stated_parts(result):
        sources = required(sources_of(result))
        yield Text(
            "Each row was expressed as a mixture of end members, with non-negative parts that add "
            "up to 1, by least squares on the relative errors of {names}. A cluster's end member "
            "was the median of the purer three quarters of its rows.",
            names=listed([column.name for column in sources.amounts.columns]),
        )
        if sources.named:
            yield Text("Further end members were: {names:all}.", names=list(sources.named))


def _tooltip(result: Result, row: int) -> list[str]:
    """A row's parts in words, if they have been computed already."""
    return parts_in_words(result, np.array([row])) if computed_parts(result) else []


# Every table of possible amounts has PARTS. Only one that states them gets the offer of MIXTURES.
MIXTURES = Field[Result](_states_amounts, (SOURCES,), Text("Mixtures"), _offer)
PARTS = Field[Result](
    lambda table, settings: settings.sources or amounts_in(table, settings),
    notices=_notices,
    describe=_describe,
    sources=lambda result: [CHRISTOPHERSEN] if has_stated_parts(result) else [],
    tooltip=_tooltip,
    attributes={
        "parts": lambda rows: (parts := parts_of(rows)) and parts.shares,
        "misfit": lambda rows: (parts := parts_of(rows)) and parts.misfit,
    },
)
FIELDS = (MIXTURES, PARTS)
