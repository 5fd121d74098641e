"""A project: a table, its settings and its runs, in one file. See docs/project-format.md."""

import re
from contextlib import suppress
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

import numpy as np
from msgspec.structs import replace

from ...core.about import VERSION
from ...core.frozen import Frozen
from ...core.messages import InputError, Notice, Text
from ...core.parameters import Settings
from ...core.progress import UNWATCHED, Cancelled, Progress
from ...options import configure
from ...result import Result
from ...table.table import Column, Source, Table
from ..atomic import checksum, replacing
from .archive import Packer, Unpacker
from .upgrade import FORMAT, upgrade
from .values import Decoder, Encoder

SUFFIX = ".fuzzydesk"
MANIFEST = "project.json"
SOURCE_CHANGED = "source_changed"  # a notice's code
_PARTS = ("table", "settings", "runs", "current")

# Options that would misread another file, or change the wrong rows in it.
FILE_SPECIFIC = (
    *("sheet", "range", "encoding", "separator", "decimal"),
    *("corrections", "leave_out", "set_aside", "sources"),
)


class Project(Frozen, eq=False):
    """A table, the settings of the next run, and the runs so far."""

    table: Table  # as it was read; each run has its own, with that run's roles and corrections
    settings: Settings
    runs: tuple[Result, ...] = ()
    current: int | None = None  # the run that is shown

    @property
    def result(self) -> Result | None:
        return None if self.current is None else self.runs[self.current]


def portable(settings: Settings) -> Settings:
    """The settings that can be applied to another file."""
    return configure(settings, **dict.fromkeys(FILE_SPECIFIC))


def save_project(project: Project, path: str | Path, progress: Progress = UNWATCHED) -> None:
    inputs = (project.table.source, *(source for run in project.runs for source in run.inputs))
    with replacing(path, [SUFFIX], inputs) as temporary, ZipFile(temporary, "w") as archive:
        packer = Packer(archive, progress, _rough_size(project))
        encoder = Encoder(packer)
        content = {part: encoder.encode(getattr(project, part)) for part in _PARTS}
        heading = {"program": "FuzzyDesk", "format": FORMAT, "version": VERSION}
        packer.add_json(heading | content | {"shared": encoder.shared}, MANIFEST)
        progress.update(1)


def load_project(path: str | Path, progress: Progress = UNWATCHED) -> Project:
    path = Path(path)
    try:
        with path.open("rb") as file:
            return _with_source_warning(_read(file, path, progress))
    except OSError as error:
        reason = error.strerror or str(error)
        message = Text(
            "The project “{name}” cannot be opened: {reason}.", name=str(path), reason=reason
        )
        raise InputError(message) from error


def _with_source_warning(project: Project) -> Project:
    """Warn in each table if its file has changed, in place of any warning that was saved."""
    message = Text(
        "“{name}” has changed since it was read. The project holds the table as it was then.",
        name=project.table.source.name,
    )
    warnings = [Notice(SOURCE_CHANGED, message, "warning")] * _has_changed(project.table.source)

    def noted(table: Table) -> Table:
        notices = (*warnings, *(n for n in table.notices if n.code != SOURCE_CHANGED))
        return table if notices == table.notices else replace(table, notices=notices)

    runs = [*project.runs]
    for k, run in enumerate(runs):
        if (table := noted(run.table)) is not run.table:
            runs[k] = replace(run, prepared=replace(run.prepared, table=table))
    return replace(project, table=noted(project.table), runs=tuple(runs))


def _has_changed(source: Source) -> bool:
    """Whether the file differs from when it was read. It may be missing: projects travel alone."""
    with suppress(OSError):
        path = Path(source.path or "")
        return bool(source.checksum) and path.is_file() and checksum(path) != source.checksum
    return False


def count_runs(path: Path) -> int:
    """Count a project's runs without loading it. 0 if there is no project at `path`."""
    try:
        with ZipFile(path) as archive:
            return len(Unpacker(archive, UNWATCHED, path.stat().st_size).json(MANIFEST)["runs"])
    except (OSError, BadZipFile, KeyError, ValueError):
        return 0


def _read(file: IO[bytes], path: Path, progress: Progress) -> Project:
    manifest: Any = {}
    try:
        with ZipFile(file) as archive:
            unpacker = Unpacker(archive, progress, path.stat().st_size)
            manifest = dict(unpacker.json(MANIFEST))
            upgrade(manifest, unpacker.array)
            decode = Decoder(unpacker, manifest["shared"]).decode
            project = Project(*(decode(manifest[part]) for part in _PARTS))
        _check(project)
    except Cancelled:
        raise
    except MemoryError as error:
        message = Text("There is not enough free memory to open “{name}”.", name=path.name)
        raise InputError(message) from error
    except Exception as error:  # damage shows in many ways, in zipfile, zlib, json and NumPy
        raise InputError(_why_unreadable(path.name, manifest)) from error
    return project


def _why_unreadable(name: str, manifest: dict[str, Any]) -> Text:
    """Blame a newer release, which may have methods that this one lacks, or else damage."""
    version, form = str(manifest.get("version", ""))[:20], manifest.get("format")
    newer = _version_numbers(version) > _version_numbers(VERSION)
    if newer or (isinstance(form, int) and form > FORMAT):
        return Text(
            "“{name}” was saved by a newer FuzzyDesk ({version}). Update FuzzyDesk to open it.",
            name=name,
            version=version,
        )
    return Text(
        "“{name}” is damaged, or is not a FuzzyDesk project. If it was copied or downloaded, "
        "fetch it again.",
        name=name,
    )


def _version_numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def _rough_size(project: Project) -> int:
    """Estimate a project's bytes, for the progress bar."""
    arrays = [a for run in project.runs for a in (run.prepared.x, run.assignment.memberships)]
    distinct = {id(array): array.nbytes for array in arrays}
    per_row = sum(8 if column.cells is None else 24 for column in project.table.columns)
    return sum(distinct.values()) + len(project.table) * per_row


def _require(*conditions: Any) -> None:
    if not all(conditions):
        raise ValueError("the parts of the project do not fit together")


def _check(project: Project) -> None:
    _require(isinstance(project.settings, Settings))
    _require(project.current is None or project.current in range(len(project.runs)))
    _check_table(project.table)
    for run in project.runs:
        _check_table(run.table)
        _check_run(run)


def _check_table(table: Table) -> None:
    _require(isinstance(table, Table), table.source_rows.shape == (len(table),))
    for column in table.columns:
        _require(isinstance(column, Column), isinstance(column.name, str))
        arrays = (column.values, *(a for a in (column.cells, column.marks) if a is not None))
        _require(column.values.dtype.kind == "f", *(a.shape == (len(table),) for a in arrays))
    _require(*(len(row.cells) == len(table.columns) for row in table.skipped))


def _check_run(run: Result) -> None:
    prepared, model, assignment = run.prepared, run.model, run.assignment
    rows, clusters, axes = len(prepared.rows), run.clusters, len(prepared.pipeline.axes)
    if run.field_fit:
        run.field_fit.check(rows, clusters)
    per_row = prepared.weights, assignment.outlier_scores, assignment.corrected
    _require(
        isinstance(run, Result),
        prepared.x.shape == (rows, axes),
        assignment.memberships.shape == (rows, clusters),
        assignment.labels.shape == (rows,),
        model.centers.shape == (clusters, len(prepared.columns)),
        model.prepared_centers.shape == (clusters, axes),
        model.reach.shape == (clusters,),
        assignment.typicalities is None or assignment.typicalities.shape == (rows, clusters),
        *(array is None or array.shape == (rows,) for array in per_row),
        prepared.rows.dtype.kind == assignment.labels.dtype.kind == "i",
        0 <= prepared.rows.min() <= prepared.rows.max() < len(run.table),
        -1 <= assignment.labels.min() <= assignment.labels.max() < clusters,
        np.array_equal(np.sort(model.order), np.arange(clusters)),
        len(run.names) == clusters,
        model.assign(prepared.x[:1]).memberships.shape == (1, clusters),
    )
