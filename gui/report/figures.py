"""A result's figures in print: one by one for the report, or all as the files of a new folder."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from engine.core.formats import one_line
from engine.core.messages import InputError, Text, prose, tr
from engine.core.progress import UNWATCHED, Progress
from engine.files.atomic import free_name, replacing
from engine.result import Result
from gui.plots.catalog import RESULT_PLOTS, TABLE_PLOTS, plots_for
from gui.plots.drawing.print_style import PrintStyle
from gui.plots.export import Printout, run_with_qt
from gui.plots.figure import Figure, Plot, PlotData
from gui.plots.result.differences import strongest_first
from gui.plots.studies import ComparisonFigure, FuzzinessFigure, NoiseFigure, ScanFigure
from gui.report.blocks import FigureBlock

PLOTS = {plot.key: plot for plot in (*RESULT_PLOTS, *TABLE_PLOTS)}
STUDIES = ("scan", "fuzziness", "comparison", "noise")
MOST_CATEGORIES = 4  # that get a figure in the report
MOST_LABELED = 50  # rows of a table whose points are labeled by default
MOST_FILES = 6  # of one plot


def figure_blocks(key: str, data: PlotData) -> Iterator[FigureBlock]:
    """The figures of one plot or study; none if it does not apply."""
    if key in STUDIES:
        yield study_figures(data.result)[key]
    elif not (plot := PLOTS[key]).applies(data):
        return
    elif key == "shares":
        for table in strongest_first(data)[:MOST_CATEGORIES]:
            figure = plot.figure(data, category=table.column.name)
            yield FigureBlock(figure, tr("Clusters by {name}", name=table.column.name))
    else:
        caption = str(plot.title)
        if key == "scatter":
            caption = tr("The rows, and the numbered centers of the clusters")
        if any(isinstance(o.default, tuple) and o.name == "page" for o in plot.options(data)):
            caption = tr("{plot}, for the features that separate best", plot=caption)
        yield FigureBlock(printable(data, plot, is_worth_labeling(data.result)), caption)


def study_figures(result: Result) -> dict[str, FigureBlock]:
    """The figures of the studies that were run, by their keys in `STUDIES`."""
    blocks = {}
    if scan := result.scan:
        title = tr("The indices for each number of clusters")
        blocks["scan"] = FigureBlock(ScanFigure(scan), title)
    if study := result.fuzziness:
        blocks["fuzziness"] = FigureBlock(FuzzinessFigure(study), tr("The effect of the fuzzifier"))
    if comparison := result.comparison:
        blocks["comparison"] = FigureBlock(ComparisonFigure(comparison, result), tr("Comparison"))
    if test := result.noise_test:
        blocks["noise"] = FigureBlock(NoiseFigure(test), tr("Noise test"))
    return blocks


def printable(data: PlotData, plot: Plot, labeled: bool, **options: Any) -> Figure:
    """A figure that can go to a child process. Only plots with room for names are labeled."""
    labeled = labeled and plot.key in ("scatter", "map")
    return plot.figure(data, **options).having(labeled=labeled, links=())


def is_worth_labeling(result: Result) -> bool:
    return result.table.identifier is not None and len(result.prepared.rows) <= MOST_LABELED


def write_figures(
    result: Result,
    folder: Path,
    style: PrintStyle,
    labeled: bool,
    kind: str,
    progress: Progress = UNWATCHED,
) -> Path:
    """Write all figures into `folder` or, if that exists, one of a free name, which is returned."""
    stage = Text("Drawing the figures")
    blocks = list(_all_figures(result, labeled, progress.part(0, 0.3, stage)))
    printouts = [Printout.styled(block.figure, style) for block in blocks]
    drawn = run_with_qt(_files_and_notes, printouts, kind, progress=progress.part(0.3, 1, stage))
    files, captions = {}, []
    for number, (block, (content, notes)) in enumerate(zip(blocks, drawn, strict=True), 1):
        title = re.sub(r'[\\/:*?"<>|]', "_", one_line(block.title))[:60].strip(" .")
        files[name := f"{number:02} {title}.{kind}"] = content
        captions.append(f"{name}\n{notes}".strip())
    files[f"{tr('Captions')}.txt"] = ("\n\n".join(captions) + "\n").encode("utf-8-sig", "replace")
    try:
        (folder := free_name(folder)).mkdir()
    except OSError as error:
        raise InputError(Text("The folder “{name}” cannot be made.", name=str(folder))) from error
    for name, content in files.items():
        with replacing(folder / name, [Path(name).suffix]) as temporary:
            temporary.write_bytes(content)
    return folder


def _all_figures(result: Result, labeled: bool, progress: Progress) -> Iterator[FigureBlock]:
    for plot, part in progress.each(plots_for(PlotData.of(result))):
        data = PlotData.of(result, part)
        paging = (option for option in plot.options(data) if option.name in ("page", "category"))
        pages = [
            (text, {option.name: page})
            for option in paging
            for text, page in option.items.items()
            if not isinstance(page, range) or len(page) > 1  # one column repeats part of a page
        ]
        for text, options in pages[:MOST_FILES] if len(pages) > 1 else [("", {})]:
            title = tr("{plot} ({part})", plot=plot.title, part=text) if text else str(plot.title)
            yield FigureBlock(printable(data, plot, labeled, **options), title)
    yield from study_figures(result).values()


def _files_and_notes(printouts: list[Printout], kind: str, progress: Progress) -> list[tuple]:
    return [(each.as_bytes(kind), prose(each.notes())) for each, _ in progress.each(printouts)]
