"""The options of curves, besides `scale=row`."""

from ...core.messages import Text
from ...core.parameters import AUTO, Number, Switch

CORE = Number(
    "core",
    Text("Core from membership"),
    Text(
        "A curve belongs to its cluster's core if its membership is at least this, and if it "
        "follows the cluster's curve."
    ),
    0.5,
    minimum=0,
    maximum=1,
)
MIN_SD = Number(
    "min_sd",
    Text("Leave out rows with an SD below"),
    Text(
        "The shape of a row that hardly varies is only noise. Automatic leaves out the rows that "
        "vary least, if they share almost no shapes. 0 keeps them all."
    ),
    AUTO,
    minimum=0,
    when={"scale": ("row",)},
)
AVERAGE_REPLICATES = Switch(
    "average_replicates",
    Text("Average the replicates"),
    Text("Columns such as 6h_1, 6h_2 and 6h_3 count as one, with their mean."),
)
OPTIONS = (CORE,)
