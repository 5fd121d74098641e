"""How each cluster is named and drawn, the same in the window, the workbook and the report."""

import colorsys

import numpy as np

from ..core.frozen import Frozen
from ..core.messages import tr

# The palettes of Okabe and Ito and of Paul Tol, which stay distinct with color blindness.
PALETTE = (
    "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9",
    "#D55E00", "#6A51A3", "#999933", "#882255", "#44AA99",
)  # fmt: skip
# Seven shapes beside ten colors: no pair comes twice within 70 clusters.
MARKERS = ("circle", "square", "triangle", "diamond", "star", "plus", "x")
# From low to high: yellow, green and blue, which darken steadily, so also in gray.
RAMP = ("#F2DE74", "#B5D98B", "#6CC3A8", "#35A3C2", "#2873B3", "#2B3F96")
NO_CLUSTER_COLOR = "#999999"


class Style(Frozen):
    """The color, marker and name of one cluster."""

    color: str
    marker: str
    name: str = ""  # the user's own, if any
    kind: str = "cluster"  # or "zone", or "class" where they are ranked


def default_style(cluster: int) -> Style:
    """The style of an unordered cluster. Further rounds of the palette are lighter or darker."""
    rounds, place = divmod(cluster, len(PALETTE))
    rgb = (channel / 255 for channel in bytes.fromhex(PALETTE[place][1:]))
    hue, lightness, saturation = colorsys.rgb_to_hls(*rgb)
    lightness += (0, 0.18, -0.1)[rounds % 3]
    channels = colorsys.hls_to_rgb(hue, min(lightness, 0.75), saturation)
    color = "#" + bytes(round(255 * channel) for channel in channels).hex().upper()
    return Style(color, MARKERS[cluster % len(MARKERS)])


def ordered_styles(count: int, kind: str) -> tuple[Style, ...]:
    """Styles from light to dark, for clusters that are numbered from low to high."""
    stops = np.array([[*bytes.fromhex(color[1:])] for color in RAMP])
    places = np.linspace(0, len(RAMP) - 1, max(count, 3))[:count]
    colors = np.transpose([np.interp(places, range(len(RAMP)), channel) for channel in stops.T])
    return tuple(
        Style("#" + bytes(map(round, color)).hex().upper(), MARKERS[k % len(MARKERS)], kind=kind)
        for k, color in enumerate(colors)
    )


def cluster_name(cluster: int, style: Style) -> str:
    if style.kind == "zone":
        return style.name or tr("Zone {number}", number=cluster + 1)
    if style.kind == "class":
        usual = tr("Class {number}", number=cluster + 1) if cluster else tr("Class 1 (best)")
        return style.name or usual
    return style.name or tr("Cluster {number}", number=cluster + 1)
