"""The size, font and resolution of printed figures, and the style that is being drawn in."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from msgspec import DecodeError, json

from engine.core.frozen import Frozen
from gui.platform import preferences

# Figures are laid out in pixels. On paper, 96 of them make an inch if the font has 9 points.
DESIGN_DPI, DESIGN_POINTS = 96, 9.0
CM_PER_INCH = 2.54


class PrintStyle(Frozen):
    """What the user chooses for a saved figure. It is remembered from one start to the next."""

    width: float = 15.0  # centimeters
    height: float = 0.0  # 0 leaves it to the figure
    family: str = ""  # of the font; by default, the window's
    points: float = DESIGN_POINTS
    dpi: int = 300
    monochrome: bool = False

    @property
    def pixels_per_cm(self) -> float:
        """For a larger font, the figure is laid out in fewer pixels and then enlarged."""
        return DESIGN_DPI / CM_PER_INCH * DESIGN_POINTS / self.points

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Use this style's font and colors for all that is drawn in the `with` block."""
        token = active_style.set(self)
        try:
            yield
        finally:
            active_style.reset(token)

    @classmethod
    def recalled(cls) -> "PrintStyle":
        try:
            return json.decode(preferences.recall("print_style", "{}"), type=cls)
        except DecodeError:
            return cls()

    def remember(self) -> None:
        preferences.remember("print_style", json.encode(self).decode())


DEFAULT_STYLE = PrintStyle()
active_style = ContextVar[PrintStyle | None]("style", default=None)  # None on screen
