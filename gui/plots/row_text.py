"""The tooltip of a row in a plot."""

from collections.abc import Sequence

import numpy as np

from engine.clustering.model import Placement, Prediction
from engine.core.messages import tr
from engine.result import Result
from engine.table.table import Role

MOST_MEMBERSHIPS = 5


def row_text(placement: Placement, row: int, names: Sequence[str]) -> str:
    """The name, known class and highest memberships of one of the table's used rows."""
    table, assignment = placement.table, placement.assignment
    entry = int(np.searchsorted(placement.prepared.rows, row))
    name, number = table.row_name(row), int(table.source_rows[row])
    if table.with_role(Role.ID) and name != str(number):
        lines = [tr("{name} (row {number})", name=name, number=number)]
    else:
        lines = [tr("Row {number}", number=number)]
    if isinstance(placement, Prediction):
        far = placement.far[entry]
        lines.append(tr("New row, far from every cluster") if far else tr("New row"))
    if table.label and (label := table.label.text(row)):
        lines.append(tr("{name}: {value}", name=table.label.name, value=label))
    if assignment.labels[entry] < 0:
        lines.append(tr("No cluster"))
    memberships = assignment.memberships[entry]
    for cluster in np.argsort(-memberships, kind="stable")[:MOST_MEMBERSHIPS]:
        if memberships[cluster] > 0:
            lines.append(f"{memberships[cluster]:.3f}   {names[cluster]}")
    if assignment.corrected is not None and assignment.corrected[entry]:
        lines.append(tr("Moved to {name} by its neighbors", name=names[assignment.labels[entry]]))
    if isinstance(placement, Result):
        lines += (line for field in placement.fields for line in field.tooltip(placement, row))
    return "\n".join(filter(None, lines))
