"""The files that a command reads and writes. Outputs are checked before any work is done."""

import glob
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..core.messages import InputError, Text
from ..core.progress import Cancelled
from ..files.atomic import replacing
from ..files.project import SUFFIX
from ..presentation import outline
from ..table.table import Source
from .commands import Request

Written = dict[str, Path]  # the name of an output's flag → its file

ENDING = "-clusters"
OUTPUTS = {"output": (".xlsx", ".csv", ".geojson"), "report": outline.SUFFIXES, "save": (SUFFIX,)}


def expand_patterns(names: Sequence[str]) -> list[Path]:
    """Expand * and ?, which Windows' shells do not. Results and Excel's lock files never match."""
    paths: list[Path] = []
    for name in names:
        matches = []
        if not os.path.lexists(name):
            found = map(Path, sorted(glob.glob(name.replace("[", "[[]"))))  # noqa: PTH207
            matches = [p for p in found if p.name[:2] != "~$" and not p.stem.endswith(ENDING)]
        paths += matches or [Path(name)]
    return list(dict.fromkeys(paths))


class Outputs:
    """The output files that a command asks for."""

    def __init__(self, request: Request, inputs: Sequence[Path]) -> None:
        flags = request.flags
        self._asked = {kind: flags[kind] for kind in OUTPUTS if kind in flags}
        wanted = "prepared_values" in flags  # which only a workbook or CSV file can hold
        if wanted or (not self._asked and ("folder" in flags or "json" not in flags)):
            self._asked.setdefault("output", True)
        self._folder, self._force = flags.get("folder"), "force" in flags
        self._inputs, self._taken = [Source(path=str(path)) for path in inputs], set[str]()

    def require_unnamed(self) -> None:
        for kind, name in self._asked.items():
            if name is not True:
                message = Text(
                    "Several files cannot share the output “{name}”. Give {flag} no name, and "
                    "choose the place with --folder.",
                    name=name,
                    flag=f"--{kind}",
                )
                raise InputError(message)

    def of(self, source: Path) -> Written:
        """Where each output of one input goes. Refuses one that cannot be written."""
        if not os.path.lexists(source):
            raise InputError(Text("There is no file “{name}”.", name=str(source)))
        if self._folder:
            with suppress(OSError):  # the check below names the cause
                Path(self._folder).mkdir(exist_ok=True)
        paths = {}
        for kind, name in self._asked.items():
            folder = Path(self._folder or source.parent)
            usual = folder / f"{source.stem}{ENDING}{OUTPUTS[kind][0]}"
            paths[kind] = usual if name is True else Path(self._folder or "", name)
            try:
                self._check(paths[kind], OUTPUTS[kind])
            except InputError as error:
                raise InputError(error.message, kind) from error
        return paths

    def _check(self, path: Path, suffixes: Sequence[str]) -> None:
        with suppress(Cancelled), replacing(path, suffixes, self._inputs):
            raise Cancelled  # a dry run: it fails wherever the real writing would
        if (place := os.path.normcase(path.resolve())) in self._taken:
            message = Text("“{name}” is already the output of another file.", name=str(path))
            raise InputError(message)
        if os.path.lexists(path) and not self._force:
            message = Text("“{name}” exists already. Add --force to replace it.", name=str(path))
            raise InputError(message)
        self._taken.add(place)
