"""The colors of figures: the window's theme on screen, and colors or grays on white in print.

A color is "#RRGGBB", or a role such as `FOREGROUND`, which is looked up when it is drawn.
"""

from itertools import cycle

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike
from PySide6.QtGui import QColor

from engine.clustering.styles import MARKERS, NO_CLUSTER_COLOR, PALETTE, Style
from engine.core.arrays import Floats
from gui.platform import theme
from gui.plots.drawing.print_style import active_style

BACKGROUND, FOREGROUND, MUTED, ACCENT = "background", "foreground", "muted", "accent"
IN_PRINT = {BACKGROUND: "#FFFFFF", FOREGROUND: "#1A1A1A", MUTED: "#5F6368", ACCENT: PALETTE[0]}
BLUE, RED, ORANGE = "#2673B8", "#C8412C", "#D55E00"
NO_CLUSTER = Style(NO_CLUSTER_COLOR, "x")
LUMINANCE = (0.299, 0.587, 0.114)  # the weights of red, green and blue in a color's brightness
DARK_BELOW, LIGHT_ABOVE = 115, 140  # in brightness, from 0 to 255


def is_monochrome() -> bool:
    return (style := active_style.get()) is not None and style.monochrome


def _resolve(color: str) -> QColor:
    if color in IN_PRINT:
        color = IN_PRINT[color] if active_style.get() else getattr(theme.colors(), color)
    return QColor(color)


def to_qcolor(color: str) -> QColor:
    """The color to paint with, which in black and white is the gray of the same brightness."""
    return QColor(*[round(brightness(color))] * 3) if is_monochrome() else _resolve(color)


def to_rgb(color: str) -> Floats:
    return np.array(list(_resolve(color).rgb().to_bytes(4)[1:]), float)


def to_hex(rgb: Floats) -> str:
    return "#" + bytes(rgb.round().astype(np.uint8)).hex()


def brightness(color: str) -> float:
    return float(to_rgb(color) @ LUMINANCE)


def readable_on(color: str) -> str:
    return "#000000" if brightness(color) > LIGHT_ABOVE else "#FFFFFF"


def shades(color: str, strengths: ArrayLike) -> Floats:
    """RGB values between the background (strength 0) and the color (strength 1)."""
    background = to_rgb(BACKGROUND)
    return background + np.asarray(strengths)[..., None] * (to_rgb(color) - background)


def faded(color: str, strength: float) -> str:
    return to_hex(shades(color, strength))


def grid_color() -> str:
    return faded(FOREGROUND, 0.1)


def diverging(values: Floats) -> Floats:
    """RGB values from blue at −1, through the background, to red at 1."""
    if is_monochrome():
        return shades(FOREGROUND, 0.45 * (values + 1))
    return np.where(values[..., None] > 0, shades(RED, values), shades(BLUE, -values))


def grays(count: int, darkest: int = 0, lightest: int = 185) -> list[str]:
    """Evenly spaced grays, ordered so that neighbors differ much."""
    levels = np.linspace(darkest, lightest, count)
    order = sorted(range(count), key=lambda k: (k % -(-count // 2), k)) if count > 3 else (0, -1, 1)
    return [to_hex(np.full(3, levels[k])) for k in order[:count]]


def visible(color: str) -> str:
    """The color, lightened if it would be lost on a dark background."""
    lack = (DARK_BELOW - brightness(color)) * (brightness(BACKGROUND) < DARK_BELOW)
    return to_hex((to_rgb(color) + lack).clip(0, 255)) if lack > 0 else color


def adapted(styles: tuple[Style, ...]) -> tuple[Style, ...]:
    """The clusters' styles, in colors that suit a dark theme or black and white."""
    if not is_monochrome():
        return tuple(replace(style, color=visible(style.color)) for style in styles)
    # Where markers repeat, three grays keep the clusters that share a marker well apart.
    colors = cycle(grays(len(styles) if len(styles) <= len(MARKERS) else 3))
    return tuple(replace(style, color=next(colors)) for style in styles)
