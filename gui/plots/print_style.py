"""How figures are printed. It is remembered from one start to the next."""

from msgspec import DecodeError, json

from engine.core.frozen import Frozen
from gui.platform import preferences
from gui.plots.drawing.look import Medium

DESIGN_DPI = 96  # what a figure's pixels mean on paper,
DESIGN_POINTS = 9  # where its type has this size
CM_PER_INCH = 2.54


class PrintStyle(Frozen):
    width: float = 15.0  # centimeters
    height: float = 0.0  # 0 leaves it to the figure
    family: str = ""
    points: float = float(DESIGN_POINTS)
    dpi: int = 300
    monochrome: bool = False

    @property
    def medium(self) -> Medium:
        return Medium(self.family, self.monochrome)

    @property
    def zoom(self) -> float:
        """Larger type is a smaller figure, enlarged."""
        return self.points / DESIGN_POINTS

    def pixels(self, centimeters: float) -> float:
        """In the figure's own pixels."""
        return centimeters / CM_PER_INCH * DESIGN_DPI / self.zoom

    @classmethod
    def recalled(cls) -> "PrintStyle":
        try:
            return json.decode(preferences.recall("print_style", "{}"), type=cls)
        except DecodeError:
            return cls()

    def remember(self) -> None:
        preferences.remember("print_style", json.encode(self).decode())


USUAL_STYLE = PrintStyle()
