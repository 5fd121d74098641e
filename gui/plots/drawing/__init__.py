"""The drawing layer, modeled on matplotlib: a `Surface` holds `Axes`, and they hold artists.

It paints with `QPainter`, alike on screen and in print, and knows nothing of tables or results.
Sizes, line widths and gaps are in pixels, here and in the figures.
"""

from gui.plots.drawing.axes import Axes, Hotspot
from gui.plots.drawing.axis import Axis
from gui.plots.drawing.surface import LegendEntry, Surface

__all__ = ["Axes", "Axis", "Hotspot", "LegendEntry", "Surface"]
