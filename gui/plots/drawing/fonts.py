"""The font of figures, and measuring, shortening and wrapping text in it."""

import re

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontMetricsF, QGuiApplication, QTextLayout, QTextOption

from engine.core.formats import one_line
from gui.plots.drawing.print_style import active_style

NORMAL, SMALL, SMALLEST = 12, 11, 9  # sizes in pixels
UNIT = re.compile(r" ?[(（][^(（]+[)）]$")  # at the end of a name
SONG = ("SimSun", "Songti SC", "Noto Serif CJK SC")  # the Chinese fonts that go with Times


def font(size: int, bold: bool = False) -> QFont:
    """A font sized in pixels and unhinted, so that text is as wide on every device."""
    sized = QFont(QGuiApplication.font())
    if (style := active_style.get()) and (family := style.family):
        sized.setFamilies([family, *SONG * family.startswith("Times"), *sized.families()])
    sized.setPixelSize(size)
    sized.setBold(bold)
    sized.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return sized


def text_width(text: str, size: int = SMALL, bold: bool = False) -> float:
    return QFontMetricsF(font(size, bold)).horizontalAdvance(one_line(text))


def elided(text: str, width: float, size: int = SMALL) -> str:
    """The text, cut in the middle to fit a width. A unit at its end is kept."""
    text, unit = one_line(text), ""
    if (end := UNIT.search(text)) and text_width(end[0], size) < width / 2:
        text, unit = text[: end.start()], end[0]
    room = width + 1 - text_width(unit, size)
    return QFontMetricsF(font(size)).elidedText(text, Qt.TextElideMode.ElideMiddle, room) + unit


def elided_on_screen(text: str, width: float, size: int = SMALL) -> str:
    """The text, cut to fit on screen, but whole in print."""
    return one_line(text) if active_style.get() else elided(text, width, size)


def wrapped(text: str, width: float, size: int, bold: bool = False) -> list[str]:
    """The text in lines that fit a width, broken between words or Chinese characters if it can."""
    text = "\N{LINE SEPARATOR}".join(map(one_line, text.split("\n")))
    layout, option = QTextLayout(text, font(size, bold)), QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    utf16, lines = text.encode("utf-16-le", "replace"), []  # Qt counts in UTF-16
    layout.beginLayout()
    while (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        lines.append(utf16[2 * line.textStart() :][: 2 * line.textLength()].decode("utf-16-le"))
    layout.endLayout()
    return [line.rstrip() for line in lines] or [""]


def wrapped_name(text: str, width: float, size: int = NORMAL, bold: bool = False) -> list[str]:
    """A name in lines that fit a width, broken before its unit if that is enough."""
    if text_width(text := one_line(text), size, bold) <= width:
        return [text]
    if (unit := UNIT.search(text)) and unit.start():
        name = text[: unit.start()]
        if max(text_width(part, size, bold) for part in (name, unit[0])) <= width:
            return [name, unit[0].strip()]
    return wrapped(text, width, size, bold)
