"""Opening a file or pasted text: its format is told from its contents, not from its name."""

import hashlib
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from msgspec.structs import replace

from ...core.messages import Fix, InputError, Notice, Text
from ...core.parameters import AUTO, Settings
from ...core.progress import Progress
from ...table.table import Source
from .delimited import read_delimited
from .encoded_text import EncodedText, detect_encoding
from .grid import Grid
from .markup import read_markup
from .workbooks import read_workbook

_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # how such files begin


def open_source(source: Source, settings: Settings, progress: Progress) -> tuple[Grid, Source]:
    """The source's cells as they are now, and the source with its new checksum."""
    if source.pasted is not None:
        # Excel puts tabs between cells, so without tabs a number such as 7,25 is one cell.
        separator = "tab" if settings.separator == AUTO else settings.separator
        text = EncodedText(source.pasted.encode(errors="replace"), "utf-8")
        grid = read_delimited(text, separator, settings.decimal, progress)
        checksum = hashlib.sha256(text.raw).hexdigest()
        return grid, Source(source.name, checksum=checksum, pasted=source.pasted)
    if source.path is None:
        raise InputError(Text("This table has no file to read again."))
    path = Path(source.path)
    try:
        _check_path(path)
        with path.open("rb") as file, ThreadPoolExecutor(1) as pool:
            start = file.peek(4)[:4]
            digest = pool.submit(hashlib.file_digest, file, "sha256")
            if start in (_ZIP, _XLS):
                grid = read_workbook(path, start == _ZIP, settings.sheet, progress)
            else:
                grid = _read_text(path, settings, progress)
        return grid, Source(path.name, str(path.absolute()), digest.result().hexdigest())
    except FileNotFoundError:
        raise InputError(Text("The file “{name}” was not found.", name=str(path))) from None
    except UnicodeError:
        raise _undecodable(path) from None
    except OSError as error:
        message = Text(
            "“{name}” cannot be opened ({reason}). If another program has it open, close it there.",
            name=path.name,
            reason=error.strerror or str(error),
        )
        raise InputError(message) from None


def _check_path(path: Path) -> None:
    if path.name.startswith(("~$", ".~lock.")):
        message = Text(
            "“{name}” is a lock file that Excel keeps while a workbook is open. Please open the "
            "workbook itself, whose name does not start with ~$.",
            name=path.name,
        )
        raise InputError(message)
    if path.is_dir():
        raise InputError(Text("“{name}” is a folder. Please choose a file.", name=str(path)))
    if path.stat().st_size > 2 << 30:
        raise InputError(Text("“{name}” is too large: the limit is 2 GB.", name=path.name))
    if not path.is_file():  # such as a device
        raise _undecodable(path)


def _read_text(path: Path, settings: Settings, progress: Progress) -> Grid:
    raw = path.read_bytes()
    if not raw or raw.isspace():
        raise InputError(Text("“{name}” is empty.", name=path.name))
    encoding = detect_encoding(raw) if settings.encoding == AUTO else settings.encoding
    if encoding is None:
        raise _undecodable(path)
    text = EncodedText(raw, encoding, path)
    start = text.open().read(5000)
    if re.match(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:', start):
        message = Text(
            "“{name}” is a {kind} file, which FuzzyDesk does not read. Please save its table as "
            "CSV or as a workbook.",
            name=path.name,
            kind="GeoJSON" if re.search('"Feature(Collection)?"', start) else "JSON",
        )
        raise InputError(message)
    if re.match(r"\s*<([!?]|[a-zA-Z]+[ >\r\n])", start):
        grid = read_markup(text, progress)
    else:
        grid = read_delimited(text, settings.separator, settings.decimal, progress)
    if settings.encoding != AUTO or encoding.startswith(("ascii", "utf")):  # Unicode proves itself
        return grid
    message = Text(
        "The text was read as {encoding}. If names look garbled, choose another encoding.",
        encoding=encoding,
    )
    fix = Fix(Text("Read as Simplified Chinese"), {"encoding": "gb18030"})
    notice = Notice("encoding_guessed", message, fix=fix if "big5" in encoding else None)
    return replace(grid, notices=[notice])


def _undecodable(path: Path) -> InputError:
    message = Text(
        "“{name}” is damaged, or is not a table. FuzzyDesk reads Excel workbooks, ODS and CSV. "
        "If it is a text file, please choose its encoding.",
        name=path.name,
    )
    return InputError(message, "encoding")
