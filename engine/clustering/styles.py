"""How each cluster is named and drawn, the same in the window, the workbook and the report."""

import colorsys

from ..core.frozen import Frozen
from ..core.messages import tr

# The palettes of Okabe and Ito and of Paul Tol, which stay distinct with color blindness.
PALETTE = (
    "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9",
    "#D55E00", "#6A51A3", "#999933", "#882255", "#44AA99",
)  # fmt: skip
# Seven shapes beside ten colors: no pair comes twice within 70 clusters.
MARKERS = ("circle", "square", "triangle", "diamond", "star", "plus", "x")
NO_CLUSTER_COLOR = "#999999"


class Style(Frozen):
    color: str
    marker: str
    name: str = ""  # the user's own, if any


def default_style(cluster: int) -> Style:
    """Each further round of the palette is darker or lighter than the one before."""
    rounds, place = divmod(cluster, len(PALETTE))
    hue, lightness, saturation = colorsys.rgb_to_hls(
        *(channel / 255 for channel in bytes.fromhex(PALETTE[place][1:]))
    )
    lightness += (0, 0.18, -0.1)[rounds % 3]
    channels = colorsys.hls_to_rgb(hue, min(lightness, 0.75), saturation)
    color = "#" + bytes(round(255 * channel) for channel in channels).hex().upper()
    return Style(color, MARKERS[cluster % len(MARKERS)])


def cluster_name(cluster: int, style: Style) -> str:
    return style.name or tr("Cluster {number}", number=cluster + 1)
