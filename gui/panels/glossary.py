"""Technical terms, which a tooltip explains wherever a label's text has one."""

import re

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from engine.core.messages import Text, tr
from engine.judging.verdict import AMBIGUOUS_BELOW
from gui.widgets import tooltip

TERMS = {
    Text("membership"): Text(
        "How strongly a row belongs to a cluster, from 0 to 1. A row's memberships add up to 1."
    ),
    Text("between clusters"): Text(
        "A row whose highest membership is below {limit:g}, such as a mixture.",
        limit=AMBIGUOUS_BELOW,
    ),
    Text("fuzzifier"): Text("How soft the borders between clusters are. The usual value is 2."),
    Text("fuzzy c-means"): Text("The classic method. It makes round clusters of similar size."),
    Text("Gath-Geva"): Text("A method whose clusters may be long, tilted and of unequal size."),
    Text("Gustafson-Kessel"): Text("A method whose clusters may be long and tilted."),
    Text("valley"): Text("A stretch with few rows, between two groups."),
    Text("resample"): Text("A table drawn at random from your rows, to see what comes back."),
    Text("skewed"): Text("Most values are small, and a few are many times larger."),
    Text("centered log-ratio"): Text("A logarithm for parts that add up to a whole."),
    Text("censored"): Text("Beyond a detection limit, such as <0.01."),
    Text("silhouette"): Text(
        "How much nearer the rows are to their own cluster than to the next: 1 is far apart, and "
        "0 is no nearer."
    ),
    Text("ARI"): Text("How far two groupings agree: 1 is fully, and 0 is as by chance."),
    Text("NMI"): Text("How much one grouping tells of another, from 0 to 1."),
    Text("Jaccard"): Text("The share of their rows that two clusters have in common."),
    Text("Cramér's V"): Text("How closely a category follows the clusters, from 0 to 1."),
    Text("η²"): Text("The share of a column's variance that lies between the clusters."),
}


def explanations(text: str) -> list[str]:
    """A definition of each term that occurs in a text of the present language."""
    return [
        tr("{name}: {value}", name=term, value=meaning)
        for term, meaning in TERMS.items()
        if re.search(rf"(?<![a-z]){re.escape(str(term))}s?(?![a-z])", text, re.IGNORECASE)
    ]


def show_explained(widget: QLabel, text: object) -> None:
    """Give a label a text, and the meaning of its terms as a tooltip."""
    found = explanations(str(text))
    widget.setText(str(text))
    widget.setToolTip(tooltip("\n".join(found)))
    widget.setCursor(Qt.CursorShape.WhatsThisCursor if found else Qt.CursorShape.ArrowCursor)
