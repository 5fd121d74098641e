"""The options that overrule what the headers seem to say about the ions."""

from ...core.messages import Text
from ...core.parameters import AUTO, Choice, PerColumn
from .ions import IONS, NA_AND_K

ION_UNIT = Choice(
    "ion_unit",
    Text("Unit of the ions"),
    Text(
        "For ions whose headers give no unit. Automatic takes mg/L, unless the charges balance "
        "far better in another unit."
    ),
    AUTO,
    choices={
        AUTO: Text("Automatic"),
        "mg/l": Text("mg/L"),
        "mmol/l": Text("mmol/L"),
        "meq/l": Text("meq/L"),
    },
    advanced=True,
)
ION_COLUMNS = PerColumn(
    "ions",
    Text("Ions, by column"),
    Text(
        "What single columns hold, where their names do not say it: Alk=HCO3,Nitrate=NO3-N,F=none. "
        "CaCO3 stands for alkalinity as CaCO3."
    ),
    of=Choice(
        "ion",
        Text("Ion"),
        Text("What a column holds."),
        choices={
            name.lower(): Text("{phrases}", phrases=name)
            for name in (*IONS, NA_AND_K, "CaCO3", "NO3-N", "SO4-S", "none")
        },
    ),
    advanced=True,
)
OPTIONS = (ION_UNIT, ION_COLUMNS)
