"""The options of zoning."""

from ...core.messages import Text
from ...core.parameters import AUTO, Number, Switch

OPTIONS = (
    Switch(
        "zones",
        Text("Make zones"),
        Text("Divides a field into zones that hang together on the map. It needs coordinates."),
        purposes=("classes", "spatial"),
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
