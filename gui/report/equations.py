"""Formulas, typeset as artists for the PDF and as Office Math for Word."""

import re
from html import escape

import numpy as np
from msgspec.structs import replace

from engine.core.formulas import Formula, Term
from engine.core.frozen import Frozen
from gui.plots.drawing.artists import Label, Line
from gui.plots.drawing.fonts import SMALL, text_width
from gui.plots.drawing.palette import FOREGROUND

SMALLER, LARGER = 0.72, 1.5  # the font size of a subscript, and of a summation sign
_UPRIGHT = re.compile("(ln|min|max|,\u2003+)")  # what Word must not set in italics


class Box(Frozen):
    """A typeset formula, with x from its left edge and y from the height of a minus sign."""

    artists: tuple[Label | Line, ...]
    width: float
    top: float
    bottom: float

    def moved(self, x: float, y: float) -> "Box":
        artists = tuple(replace(one, x=one.x + x, y=one.y + y) for one in self.artists)
        return Box(artists, self.width + x, self.top + y, self.bottom + y)

    @classmethod
    def around(cls, *boxes: "Box") -> "Box":
        artists = tuple(artist for box in boxes for artist in box.artists)
        width, top, bottom = zip(*((b.width, b.top, b.bottom) for b in boxes), strict=True)
        return cls(artists, max(width), min(top), max(bottom))


def as_box(formula: Formula, size: float) -> Box:
    """Typeset a formula in a font size. Operators get spaces, except in subscripts."""
    small = SMALLER * size
    match formula:
        case str():
            text = re.sub(r"(?<!=)([=−])", r" \1 ", formula) if size > SMALL else formula
            label = Label(0, 0, text, (0, 0.55), round(size))
            return Box((label,), text_width(text, round(size)), -0.55 * size, 0.55 * size)
        case Term("scripts", (base, below, above)):
            box, low, high = as_box(base, size), as_box(below, small), as_box(above, small)
            x = box.width + 0.5
            return Box.around(box, low.moved(x, 0.36 * size), high.moved(x, -0.45 * size))
        case Term("fraction", (numerator, denominator)):
            box = _stacked(as_box(numerator, size), as_box("", 5), as_box(denominator, size))
            bar = Line(np.array([0, box.width]), 0, FOREGROUND, 0.7)
            return replace(box, artists=(*box.artists, bar)).moved(2, 0)
        case Term("sum", (first, last, body)):
            sign = _stacked(as_box(last, small), as_box("Σ", LARGER * size), as_box(first, small))
            return Box.around(sign, as_box(body, size).moved(sign.width, 0))
    assert isinstance(formula, tuple)
    line = as_box("", size)
    for part in formula:
        line = Box.around(line, as_box(part, size).moved(line.width, 0))
    return line


def _stacked(upper: Box, middle: Box, lower: Box) -> Box:
    width = max(box.width for box in (upper, middle, lower)) + 4
    places = (upper, middle.top - upper.bottom), (middle, 0), (lower, middle.bottom - lower.top)
    stack = Box.around(*(box.moved((width - box.width) / 2, y) for box, y in places))
    return replace(stack, width=width)


def as_office_math(formula: Formula) -> str:
    """The content of an `m:oMath` element, which Word can edit."""
    match formula:
        case str():
            return "".join(map(_run, filter(None, _UPRIGHT.split(formula))))
        case Term("scripts", (base, below, above)):
            tag = "sSub" + "Sup" * bool(above) if below else "sSup"
            return _element(tag, e=base, sub=below, sup=above)
        case Term("fraction", (numerator, denominator)):
            return _element("f", num=numerator, den=denominator)
        case Term("sum", (first, last, body)):
            properties = '<m:naryPr><m:chr m:val="∑"/><m:limLoc m:val="undOvr"/></m:naryPr>'
            return _element("nary", properties, sub=first, sup=last, e=body)
    assert isinstance(formula, tuple)
    return "".join(map(as_office_math, formula))


def _element(tag: str, properties: str = "", **parts: Formula) -> str:
    inner = (f"<m:{name}>{as_office_math(part)}</m:{name}>" for name, part in parts.items() if part)
    return f"<m:{tag}>{properties}{''.join(inner)}</m:{tag}>"


def _run(text: str) -> str:
    properties = "<m:rPr><m:nor/></m:rPr>" if _UPRIGHT.fullmatch(text) else ""
    return f'<m:r>{properties}<m:t xml:space="preserve">{escape(text)}</m:t></m:r>'
