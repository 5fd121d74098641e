"""The options of zoning, and of any map."""

import re
from typing import Any

from ...core.geodesy import coordinate_system
from ...core.messages import Text
from ...core.parameters import AUTO, Number, Parameter, Switch


class EpsgCode(Parameter):
    """A coordinate system, typed as `EPSG:32650` or `32650`."""

    def parse(self, value: Any) -> Any:
        match = re.fullmatch(r"(?i)(?:epsg[: ]*)?(\d{4,6})", str(value).strip())
        if not (match and coordinate_system(f"EPSG:{match[1]}")):
            raise self.refusal(value, Text("the EPSG code of a map's system, such as EPSG:32650"))
        return f"EPSG:{match[1]}"


ZONE_OPTIONS = (
    Switch(
        "zones",
        Text("Make zones"),
        Text("Divides a field into zones that hang together on the map. It needs coordinates."),
        False,
        traits=("classes", "spatial"),
    ),
    Number(
        "smooth",
        Text("Smooth over neighbors"),
        Text(
            "How many of the nearest points each point is averaged with. Automatic takes more, "
            "the noisier the measurements are."
        ),
        AUTO,
        whole=True,
        minimum=0,
        maximum=500,
        when={"zones": (True,)},
    ),
    Number(
        "min_patch",
        Text("Smallest patch (ha)"),
        Text(
            "A patch of fewer hectares joins the neighboring zone that suits it best. Automatic "
            "takes 1% of the field."
        ),
        AUTO,
        minimum=0,
        when={"zones": (True,)},
    ),
)
CRS = EpsgCode(
    "crs",
    Text("Coordinate system"),
    Text(
        "The EPSG code of the coordinates, such as 32650 for UTM zone 50 north, or 32720 for 20 "
        "south. With it, areas are true and a GIS puts the GeoJSON file in the right place."
    ),
)
OPTIONS = (*ZONE_OPTIONS, CRS)
