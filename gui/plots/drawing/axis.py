"""An axis of numbers or of categories, and the layout of its ticks, labels and title."""

import math
from collections.abc import Iterator, Sequence
from itertools import count, product

import numpy as np
from msgspec.structs import replace

from engine.core.arrays import Floats
from engine.core.formats import format_number, typeset
from engine.core.frozen import Frozen
from gui.plots.drawing.artists import LINE_SPACING, Artist, Label, Line, Numbers, Viewport, segments
from gui.plots.drawing.fonts import NORMAL, SMALL, SMALLEST, elided, text_width, wrapped_name
from gui.plots.drawing.palette import MUTED
from gui.plots.drawing.print_style import active_style

TICK_LENGTH, TEXT_HEIGHT, TITLE_GAP = 4, 14, 5  # pixels
WRAPPED_FROM = 70  # pixels for each label of an x axis, from which long ones wrap and do not slant
SHORT_LABEL = 20  # pixels; labels this narrow are numbers, which are thinned out and never slant
Ticks = list[tuple[float, str]]  # positions and labels


class Axis(Frozen):
    """The title and limits of an axis. Without `labels`, it gets ticks at round numbers."""

    title: str = ""
    low: float = 0
    high: float = 1
    labels: tuple[str, ...] = ()
    ticks: tuple[float, ...] = ()  # the positions of the labels; by default 0, 1, 2 and so on
    integer: bool = False  # ticks stand only at whole numbers
    log: bool = False  # positions are the decimal logarithms of the values
    hidden: bool = False
    inverted: bool = False  # a y axis runs downward

    @classmethod
    def covering(cls, title: str, *values: Numbers, pad: float = 0.05, **flags: bool) -> "Axis":
        """An axis with room for all the finite values, and `pad` of their range on each side."""
        finite = [part[np.isfinite(part)] for part in map(np.ravel, values)]
        ends = [float(end) for part in finite if len(part) for end in (part.min(), part.max())]
        low, high = min(ends, default=0), max(ends, default=1)
        size = max(abs(low), abs(high))
        room = pad * (high - low) if high - low > 1e-12 * size else 0.1 * size or 0.5
        return cls(title, low - room, high + room, (), (), **flags)

    @classmethod
    def categorical(cls, labels: Sequence[str], title: str = "") -> "Axis":
        return cls(title, -0.5, len(labels) - 0.5, tuple(labels), inverted=True)

    @property
    def untitled(self) -> "Axis":
        return replace(self, title="")


def log_positions(values: Floats) -> Floats:
    """Positions on a logarithmic axis; NaN for values that it cannot show."""
    return np.log10(np.where(values > 0, values, np.nan))


def round_down(value: float) -> float:
    """The largest number up to `value` that is 1, 2 or 5 times a power of ten."""
    decade = 10.0 ** math.floor(math.log10(value))
    return decade * max((lead for lead in (2, 5) if lead * decade <= value), default=1)


class AxisLayout:
    """Lays out an axis, with its labels wrapped, slanted or thinned out to fit.

    All lengths are in pixels, and `length` is always that of the axis.
    """

    def __init__(self, axis: Axis, vertical: bool, label_width: float, length: float) -> None:
        self.axis, self.vertical = axis, vertical
        self.title = Label(0, 0, axis.title, size=NORMAL, wrap=length + 20)
        self.labels = [] if axis.hidden else self._fitted_labels(label_width, length)
        self.widest = max((label.box.width() for label in self.labels), default=0)
        self.tallest = max((label.box.height() for label in self.labels), default=TEXT_HEIGHT)

    def _fitted_labels(self, width: float, length: float) -> list[Label]:
        """Long labels wrap and get smaller. Then they are cut on screen, and widened in print."""
        texts, room = self.axis.labels, length / max(len(self.axis.labels), 1)
        if not self.vertical and room >= WRAPPED_FROM:
            return [Label(0, 0, text, wrap=room - 8) for text in texts]
        short = not self.vertical and all(text_width(text) <= SHORT_LABEL for text in texts)
        if self.axis.ticks or short:
            return [Label(0, 0, text) for text in texts]
        if not self.vertical:
            room *= math.sin(math.radians(self._slant(length)))
        largest, printing = int(np.clip(room - 0.5, SMALLEST, SMALL)), active_style.get()
        widths = (width, 1.4 * width, 1.8 * width) if printing else (width,)
        for wrap, size in product(widths, range(largest, SMALLEST - 1, -1)):
            most_lines = max(room // (LINE_SPACING * size), 1)
            if all(len(wrapped_name(text, wrap, size)) <= most_lines for text in texts):
                break
        else:
            if not printing:
                return [Label(0, 0, elided(text, width, largest), size=largest) for text in texts]
        return [Label(0, 0, text, size=size, wrap=wrap) for text in texts]

    def _slant(self, length: float) -> float:
        """The angle, in degrees, of labels that are too crowded to lie level."""
        return 45 if length / max(len(self.axis.labels), 1) >= 2.4 * SMALL else 90

    def _angle(self, length: float) -> float:
        crowded = self.widest + 6 > length / max(len(self.labels), 1) and self.widest > SHORT_LABEL
        return self._slant(length) if crowded and not self.vertical else 0

    def thickness(self, length: float) -> float:
        """The room that the ticks, labels and title take beside the axis."""
        if self.axis.hidden:
            return 0
        if not self.vertical:
            text = self.widest * math.sin(math.radians(self._angle(length))) + self.tallest
        elif self.labels:
            text = self.widest
        else:
            ticks = self.ticks(self.axis.low, self.axis.high, length)
            text = max((text_width(text) for _, text in ticks), default=0)
        title = self.title.box.height() + TITLE_GAP if self.axis.title else 0
        return TICK_LENGTH + 4 + text + title

    def left_overhang(self, length: float) -> float:
        """How far the first slanted label sticks out to the left of the axis."""
        if not (angle := self._angle(length)):
            return 0
        return self.widest * math.cos(math.radians(angle)) - length / len(self.labels) / 2

    def ticks(self, low: float, high: float, length: float) -> Ticks:
        """The ticks for a view between two limits, without those whose labels would collide."""
        low, high = sorted((low, high))
        if self.labels:
            room = self.labels[0].size if self.vertical or self._angle(length) else self.widest + 4
            kept: Ticks = []
            for at, label in zip(self.axis.ticks or count(), self.labels, strict=False):
                if not kept or (at - kept[-1][0]) / (high - low) * length >= room:
                    kept.append((at, label.text))
            return kept
        log, integer = self.axis.log, self.axis.integer
        ticks = _log_ticks(low, high) if log else _linear_ticks(low, high, length, integer)
        widest = max((text_width(text) for _, text in ticks), default=0)
        room = TEXT_HEIGHT + 2 if self.vertical else widest + 8
        gap = min(np.diff([at for at, _ in ticks]), default=high - low) / (high - low) * length
        return ticks[:: math.ceil(room / gap)]

    def artists(self, view: Viewport, right_limit: float) -> Iterator[Artist]:
        """The axis line, ticks, labels and title. No number passes the pixel `right_limit`."""
        rect, like = view.rect, self.labels[0] if self.labels else Label(0, 0, "")
        if self.vertical:
            x, length = rect.left(), rect.height()
            yield Line(x, (rect.top(), rect.bottom()), MUTED)
            for at, text in self.ticks(view.top, view.bottom, length):
                y = view.y(at)[0]
                yield segments(x - TICK_LENGTH, y, x, y, color=MUTED)
                yield replace(like, x=x - TICK_LENGTH - 3, y=y, text=text, anchor=(1, 0.5))
            edge = x - self.thickness(length)
            yield replace(self.title, x=edge, y=rect.center().y(), anchor=(0.5, 0), angle=-90)
            return
        y, length = rect.bottom(), rect.width()
        angle = -self._angle(length)
        like = replace(like, y=y + TICK_LENGTH + 2, anchor=(1, 0.45) if angle else (0.5, 0))
        yield Line((rect.left(), rect.right()), y, MUTED)
        for at, text in self.ticks(view.left, view.right, length):
            x = view.x(at)[0]
            yield segments(x, y, x, y + TICK_LENGTH, color=MUTED)
            if self.labels or x + text_width(text) / 2 <= right_limit:
                yield replace(like, x=x, text=text, angle=angle)
        edge = y + self.thickness(length) - 2
        yield replace(self.title, x=rect.center().x(), y=edge, anchor=(0.5, 1))


def _linear_ticks(low: float, high: float, length: float, integer: bool = False) -> Ticks:
    fewest_steps = max(2.25, 0.195 * math.sqrt(length))  # about 3 or more on 300 pixels
    step = max(round_down((high - low) / fewest_steps), integer)
    values = step * np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    size, last_digit = max(abs(low), abs(high)), math.floor(math.log10(step) + 1e-9)
    if 1e-4 < size < 1e8:
        spec = f"z.{max(-last_digit, 0)}f"
    else:
        spec = f"z.{max(math.floor(math.log10(size)) - last_digit + 1, 1)}g"
    return [(at, typeset(format(at, spec))) for at in values.astype(float).tolist()]


def _log_ticks(low: float, high: float) -> Ticks:
    if high - low < 0.8:  # too little of a decade to hold two of the ticks below
        return [(math.log10(value), text) for value, text in _linear_ticks(10**low, 10**high, 150)]
    leads = (1, 3) if high - low < 3 else (1,)
    decades = range(max(math.floor(low), -300), min(math.ceil(high), 300))
    values = [lead * 10.0**decade for decade in decades for lead in leads]
    ticks = [(math.log10(v), typeset(format_number(v).replace(",", ""))) for v in values]
    return [(at, text) for at, text in ticks if low <= at <= high]
