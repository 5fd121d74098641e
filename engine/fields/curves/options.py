"""The options of curves, besides `scale=row`."""

from ...core.messages import Text
from ...core.parameters import Number, Switch

CORE = Number(
    "core",
    Text("Core from membership"),
    Text("A curve belongs to its cluster's core if its membership is at least this."),
    0.5,
    minimum=0,
    maximum=1,
)
AVERAGE_REPLICATES = Switch(
    "average_replicates",
    Text("Average the replicates"),
    Text("Columns such as 6h_1, 6h_2 and 6h_3 count as one, with their mean."),
    False,
)
