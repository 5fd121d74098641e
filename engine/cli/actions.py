"""What each subcommand does."""

import gc
import re
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from .. import api
from ..clustering.method_options import CLUSTERING, NAMED_METHOD, method_parameters
from ..core.messages import InputError, Notice, Text, tr
from ..core.parameters import Settings
from ..core.progress import Progress
from ..files.export import export
from ..files.project import SOURCE_CHANGED, SUFFIX, Project, load_project, portable, save_project
from ..options import DEFAULTS, FIELD_OPTIONS, configure
from ..presentation.outline import SECTIONS, Outline
from ..reading import read_table
from ..reading.read_options import READING
from ..result import Result
from ..run import cluster_table
from ..studies import comparison
from ..table.edits import arrange
from ..table.table import Table
from . import as_json, as_text
from .commands import Request
from .console import print_blocks, progress_bar
from .help import BAD_INPUT, explain
from .paths import Outputs, Written, expand_patterns

WriteReport = Callable[[Result, Path, Progress, Outline, bool], None]
Finished = tuple[Result, tuple[Notice, ...], Written]


def _template(request: Request) -> Project | None:
    """The project whose settings are to be taken."""
    return load_project(request.flags["settings"]) if "settings" in request.flags else None


def _open(
    request: Request, template: Project | None, path: Path, progress: Progress
) -> tuple[Table, Settings]:
    """Read a table, or take the one in a project, and return it with the settings for it."""
    saved, progress = DEFAULTS, progress.part(0, 0.2)
    if template:
        saved = template.result.asked if template.result else template.settings
    settings = request.settings(portable(saved))
    if path.suffix.lower() == SUFFIX:
        if given := [option.flag for option in READING if option.name in request.options]:
            message = Text("These options apply only when a file is read: {names}.", names=given)
            raise InputError(message)
        project = load_project(path, progress)
        return project.table, settings if template else request.settings(project.settings)
    table = read_table(path, settings, progress)
    # A sheet that the user once chose is chosen again, in every file that has it.
    if settings.sheet is None and saved.sheet in set(table.source.sheets) - {table.source.sheet}:
        settings = configure(settings, sheet=saved.sheet)
        table = read_table(path, settings, progress)
    return table, settings


def _show(request: Request, answer: str, *values: Any) -> None:
    """Print an answer, through the function of that name in `as_json` or in `as_text`."""
    if "json" in request.flags:
        as_json.print_json(getattr(as_json, answer)(*values))
    else:
        print_blocks(getattr(as_text, answer)(*values))


def _open_input(request: Request, progress: Progress) -> tuple[Table, Settings]:
    return _open(request, _template(request), Path(request.files[0]), progress)


def inspect(request: Request) -> None:
    with progress_bar() as progress:
        table = arrange(*_open_input(request, progress))
    _show(request, "inspect", table)


def choose(request: Request) -> None:
    counts = None
    if "counts" in request.flags:
        if not (ends := re.fullmatch(r"(\d{1,6})(?:-|:|\.\.)(\d{1,6})", request.flags["counts"])):
            raise InputError(Text("Give the numbers to try as a range, such as 2-12."), "counts")
        counts = range(int(ends[1]), int(ends[2]) + 1)
    with progress_bar() as progress:
        table, settings = _open_input(request, progress)
        scan = api.choose(table, counts, progress=progress.part(0.2, 1), **settings)
    _show(request, "choose", scan)


def compare(request: Request) -> None:
    methods, scales = request.flags.get("methods"), request.flags.get("scales")
    api.variants(methods, scales)  # refuses a wrong name before the file is read
    with progress_bar() as progress:
        table, settings = _open_input(request, progress)
        found = api.compare(table, methods, scales, progress=progress.part(0.2, 1), **settings)
    if all(entry.failure for entry in found.entries) and (failure := found.entries[0].failure):
        raise InputError(failure)
    _show(request, "compare", found)


def predict(request: Request) -> None:
    project, source = map(Path, request.files)
    outputs = Outputs(request, [project, source]).of(source)
    with progress_bar() as progress:
        result = api.load(project, progress=progress.part(0, 0.1))
        placing = progress.part(0.1, 0.5, Text("Reading the file"))
        prediction = api.predict(result, source, progress=placing, **request.options)
        changed = (notice for notice in result.table.notices if notice.code == SOURCE_CHANGED)
        notices = (*changed, *prediction.notices)
        if request.unused:
            message = Text(
                "New rows follow the project's settings, so these do nothing: {flags}.",
                flags=request.unused,
            )
            notices = (Notice("option_unused", message, "warning"), *notices)
        if "output" in outputs:
            path, writing = outputs["output"], progress.part(0.5, 1, Text("Writing"))
            prepared_values = "prepared_values" in request.flags
            notices += export(prediction, path, prepared_values, writing, styles=result.styles)
    _show(request, "predict", prediction, result.names, notices, outputs)


def run(request: Request, write_report: WriteReport) -> int:
    flags, sources, template = request.flags, expand_patterns(request.files), _template(request)
    # Wrong names are refused before any file is read.
    api.variants(flags.get("methods"), flags.get("scales"))
    if isinstance(flags.get("noise_test"), str):
        api.chosen(NAMED_METHOD, "noise_test", flags["noise_test"])
    outline = _outline(flags)
    outputs = Outputs(request, [*sources, Path(flags["settings"])] if template else sources)

    def run_one(source: Path) -> Finished:
        paths = outputs.of(source)
        with progress_bar() as progress:
            table, settings = _open(request, template, source, progress)
            result = cluster_table(table, settings, progress.part(0.2, 0.5))
            result = _with_studies(result, table, flags, progress.part(0.5, 0.6, Text("Studying")))
            notices = (*result.notices, *_unused_options(request, settings))
            for kind, part in progress.part(0.6, 1, Text("Writing")).each(list(paths)):
                if kind == "save":
                    save_project(Project(table, settings, (result,), 0), paths[kind], part)
                elif kind == "report":
                    write_report(result, paths[kind], part, outline, "black_and_white" in flags)
                else:
                    notices += export(result, paths[kind], "prepared_values" in flags, part)
        return result, notices, paths

    if sources == [Path(request.files[0])]:
        _show(request, "run", *run_one(sources[0]))
        return 0
    if len(sources) > 1:
        outputs.require_unnamed()
    return _run_many(request, sources, run_one)


def _run_many(request: Request, sources: list[Path], run_one: Callable[[Path], Finished]) -> int:
    """Cluster each file, and go on after one that fails."""
    answers: list[dict[str, Any]] = []
    for source in sources:
        answers.append({"file": source})
        try:
            finished = run_one(source)
        except (InputError, MemoryError) as error:
            answers[-1]["error"] = explain(error)
            print(f"{source}: {explain(error)}", file=sys.stderr)
            continue
        if "json" in request.flags:
            answers[-1] |= as_json.run(*finished)
        else:
            print_blocks(as_text.one_of_many(source, *finished))
        del finished  # before the next table is read
        gc.collect()
    count, failed = len(answers), sum("error" in answer for answer in answers)
    if "json" in request.flags:
        as_json.print_json({"files": answers, "failed": failed})
    else:
        done = count - failed
        print_blocks([tr("Clustered: {done} of {count:file|files}.", done=done, count=count)])
    return BAD_INPUT if failed else 0


def _outline(flags: Mapping[str, Any]) -> Outline:
    given = [name for name in ("title", "author", "sections", "black_and_white") if name in flags]
    if given and "report" not in flags:
        raise InputError(Text("This goes with the report. Add --report."), given[0])
    sections = api.chosen(SECTIONS, "sections", flags["sections"]) if "sections" in flags else ()
    return Outline(flags.get("title", ""), flags.get("author", ""), sections)


def _with_studies(
    result: Result, table: Table, flags: Mapping[str, Any], progress: Progress
) -> Result:
    if "second_opinion" in flags:
        result = api.second_opinion(result, progress=progress.part(0, 0.1))
    if "stability" in flags:
        result = api.stability(result, progress=progress.part(0.1, 0.25))
    if "fuzziness_map" in flags:
        result = api.fuzziness(result, progress=progress.part(0.25, 0.5))
    if methods := flags.get("noise_test"):
        methods = None if methods is True else methods
        result = api.noise_test(result, methods, progress=progress.part(0.5, 0.75))
    if "methods" in flags or "scales" in flags:
        variants = api.variants(flags.get("methods"), flags.get("scales"))
        found = comparison.compare(table, result.settings, variants, progress.part(0.75, 1))
        result = result.having(comparison=found)
    return result


def _unused_options(request: Request, settings: Settings) -> list[Notice]:
    used = {option.name for option in method_parameters(settings)}
    used |= {option.name for option in FIELD_OPTIONS if option.applies(settings)}
    typed = (o for o in (*CLUSTERING, *FIELD_OPTIONS) if o.name in request.options)
    unused = [option.flag for option in typed if option.name not in used]
    message = Text("With this method and its settings, these do nothing: {flags}.", flags=unused)
    return [Notice("option_unused", message)] if unused else []
