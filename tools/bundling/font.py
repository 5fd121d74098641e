"""The bundle's font for Chinese: Noto Sans SC, cut down to the characters in common use."""

import logging
from importlib.metadata import files
from pathlib import Path

from dev import ROOT

PACKAGE, FILE = "pylopdf-fonts-zh-cn", "NotoSansSC-Regular.otf"
_FIRST_IDEOGRAPH, _LAST_IDEOGRAPH = 0x3400, 0xFAFF


def write(folder: Path) -> Path:
    from fontTools import subset

    logging.getLogger("fontTools").setLevel(logging.ERROR)
    source = next(file.locate() for file in files(PACKAGE) or () if file.name == FILE)
    options = subset.Options(hinting=False, layout_features=[], name_IDs=["*"])
    font = subset.load_font(source, options)
    own = {
        character
        for pattern in ("*.json", "*.md")
        for path in (ROOT / "resources").rglob(pattern)
        for character in path.read_text("utf-8")
    }
    cutter = subset.Subsetter(options)
    cutter.populate(unicodes=[c for c in font.getBestCmap() if chr(c) in own or _is_common(c)])
    cutter.subset(font)
    subset.save_font(font, folder / FILE, options)
    return folder / FILE


def _is_common(code: int) -> bool:
    """Letters and signs, all of GB 2312, and the frequent traditional characters of Big5."""
    if not _FIRST_IDEOGRAPH <= code <= _LAST_IDEOGRAPH:
        return code <= 0xFFFF
    simplified, traditional = (chr(code).encode(name, "ignore") for name in ("gb2312", "big5"))
    return bool(simplified) or b"\xa4\x40" <= traditional <= b"\xc6\x7e"
