"""The Python API. `data` is an array, a data frame, a file's path, or a table from `read`.

Keywords are the command line's options, with underscores. See docs/python.md.
"""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from .clustering.general_options import MOST_CLUSTERS
from .clustering.method_options import NAMED_METHOD
from .clustering.methods import METHODS
from .clustering.model import Prediction
from .core import messages
from .core.frozen import freeze
from .core.messages import InputError, Notice, Text
from .core.parameters import Choice, Parameter, Settings, Words
from .core.progress import UNWATCHED, Progress
from .core.progress import Cancelled as Cancelled
from .options import DEFAULTS, configure
from .preparation.steps.scaling import SCALE
from .reading import read_table, table_from
from .reading.read_options import READING
from .result import Result
from .run import cluster_table
from .selection.candidate import Baseline
from .selection.scan import Scan, scan_clusters
from .studies import comparison, noise
from .studies.fuzziness import map_fuzziness
from .table.edits import arrange
from .table.table import Table

FilePath = str | os.PathLike[str]


def set_language(code: str) -> None:
    """Set the language of all notices, errors and exported files: "en" or "zh"."""
    if code not in messages.LANGUAGES:
        allowed = Text("one of: {values:all}", values=list(messages.LANGUAGES))
        raise Parameter("lang", Text("Language"), allowed).refusal(code, allowed)
    messages.set_language(code)


def read(data: Any, *, progress: Progress = UNWATCHED, **options: Any) -> Table:
    """The table that is found in `data`, with its columns' roles."""
    return freeze(arrange(*_read(data, options, progress)))


def cluster(data: Any, *, progress: Progress = UNWATCHED, **options: Any) -> Result:
    """Cluster the rows of `data`, as in `cluster(data, method="fcm", clusters=3)`."""
    reading = 0.6 if isinstance(data, str | os.PathLike) else 0
    table, settings = _read(data, options, progress.part(0, reading))
    return cluster_table(table, settings, progress.part(reading, 1))


def choose(
    data: Any, counts: range | None = None, *, progress: Progress = UNWATCHED, **options: Any
) -> Scan:
    """Scan the number of clusters. `.recommended` is 1 where there is no cluster structure."""
    if counts is not None and not (counts and 2 <= counts[0] <= counts[-1] <= MOST_CLUSTERS):
        message = Text("The numbers to try must rise, from 2 to {most}.", most=MOST_CLUSTERS)
        raise InputError(message, "counts")
    table, settings = _read(data, options, progress.silent())
    baseline = Baseline.of(table, settings, progress.part(0, 0.1, Text("Preparing")))
    choosing = progress.part(0.1, 1, Text("Choosing the number of clusters"))
    scan, prepared = scan_clusters(baseline, choosing, counts), baseline.prepared
    return replace(scan, notices=(*scan.notices, *prepared.table.notices, *prepared.notices))


def compare(
    data: Any,
    methods: Iterable[str] | None = None,
    scales: Iterable[str] | None = None,
    *,
    progress: Progress = UNWATCHED,
    **options: Any,
) -> comparison.Comparison:
    """Compare each of `methods` with each of `scales`, or by default all methods."""
    tried = variants(methods, scales)
    table, settings = _read(data, options, progress.silent())
    found = comparison.compare(table, settings, tried, progress)
    prepared = Baseline.of(table, settings, progress.silent()).prepared
    return replace(found, notices=(*found.notices, *prepared.table.notices, *prepared.notices))


def second_opinion(result: Result, *, progress: Progress = UNWATCHED) -> Result:
    """The result, with a verdict that says whether the automatic search finds better clusters."""
    return result.having().keep_verdict(result.second_opinion(progress))


def stability(result: Result, *, progress: Progress = UNWATCHED) -> Result:
    """The result with `.stability`: how often each cluster recurs in resamples of the rows."""
    return result.having(stability=result.test_stability(progress))


def noise_test(
    result: Result, methods: Iterable[str] | None = None, *, progress: Progress = UNWATCHED
) -> Result:
    """The result with `.noise_test`: how methods fare as random rows are added."""
    usual = noise.usual_methods(result)
    names = chosen(NAMED_METHOD, "noise_test", usual if methods is None else methods)
    return result.having(noise_test=noise.noise_test(result, names, progress))


def fuzziness(result: Result, *, progress: Progress = UNWATCHED) -> Result:
    """The result with `.fuzziness`: the indices over numbers of clusters and fuzzifiers."""
    return result.having(fuzziness=map_fuzziness(result, progress))


def predict(
    result: Result, data: Any, *, progress: Progress = UNWATCHED, **options: Any
) -> Prediction:
    """Place new rows in a result's clusters. The options say how a file is read."""
    from .files.project import portable

    if not isinstance(data, str | os.PathLike | Table):
        _require_no_reading(configure(**options))
        return result.place(data, progress)
    if not isinstance(data, Table):
        saved = portable(result.settings)
        options = {option.name: saved[option.name] for option in READING} | options
    return result.place_table(read(data, progress=progress, **options), progress)


def export(
    result: Result | Prediction,
    path: FilePath,
    prepared_values: bool = False,
    *,
    progress: Progress = UNWATCHED,
) -> tuple[Notice, ...]:
    """Write a workbook (.xlsx), the memberships (.csv) or a map (.geojson). Inputs are safe."""
    from .files import export as exporting

    return exporting.export(result, Path(path), prepared_values, progress)


def save(result: Result, path: FilePath, *, progress: Progress = UNWATCHED) -> None:
    """Save a result as a project, which the window and `fuzzydesk predict` can open too."""
    from .files.project import Project, count_runs, save_project

    if (count := count_runs(Path(path))) > 1:
        message = Text(
            "The project “{name}” holds {count} runs, which one result would replace. "
            "Choose another name.",
            name=Path(path).name,
            count=count,
        )
        raise InputError(message, "output")
    save_project(Project(result.table, result.asked, (result,), 0), Path(path), progress)


def load(path: FilePath, *, progress: Progress = UNWATCHED) -> Result:
    """The run that a project showed when it was saved."""
    from .files.project import load_project

    project = load_project(Path(path), progress)
    if not project.runs:
        message = Text(
            "The project “{name}” holds no clusters yet. Open it, run it, and save it again.",
            name=Path(path).name,
        )
        raise InputError(message)
    return project.result or project.runs[-1]


def variants(methods: Iterable[str] | None, scales: Iterable[str] | None) -> list[dict[str, str]]:
    """The changes of settings that a comparison tries."""
    if scales is None:
        names = chosen(NAMED_METHOD, "methods", METHODS if methods is None else methods)
        return [{"method": name} for name in names]
    by_method = [{}] if methods is None else variants(methods, None)
    return [each | {"scale": s} for each in by_method for s in chosen(SCALE, "scales", scales)]


def chosen(choice: Choice, option: str, names: Iterable[str]) -> tuple[str, ...]:
    """Check several of an option's choices, given as a list or as "a,b". Errors name `option`."""
    words = Words(option, choice.label, choice.help).parse(names)
    return tuple(map(replace(choice, name=option).parse, words or [""]))


def _read(data: Any, options: dict[str, Any], progress: Progress) -> tuple[Table, Settings]:
    if code := options.pop("lang", None):
        set_language(code)
    settings = configure(**options)
    if isinstance(data, str | os.PathLike):
        return read_table(Path(data), settings, progress), settings
    if isinstance(data, Table):
        return data, settings
    _require_no_reading(settings)
    return table_from(data), settings


def _require_no_reading(settings: Settings) -> None:
    if unusable := [option.name for option in READING if not settings.agree(DEFAULTS, [option])]:
        message = Text("These options apply only when a file is read: {names}.", names=unusable)
        raise InputError(message, unusable[0])
