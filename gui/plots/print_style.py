"""How figures are printed. It is remembered from one start to the next."""

import json
from dataclasses import asdict, dataclass

from gui.platform import preferences
from gui.plots.drawing.look import Medium

DESIGN_DPI = 96  # what a figure's pixels mean on paper,
DESIGN_POINTS = 9  # where its type has this size
CM_PER_INCH = 2.54


@dataclass(frozen=True)
class PrintStyle:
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
            saved = json.loads(preferences.recall("print_style", "{}"))
            return cls(**{name: type(getattr(cls, name))(saved[name]) for name in saved})
        except (ValueError, TypeError, AttributeError):
            return cls()

    def remember(self) -> None:
        preferences.remember("print_style", json.dumps(asdict(self)))


USUAL_STYLE = PrintStyle()
