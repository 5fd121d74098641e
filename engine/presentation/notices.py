"""Which notices go on paper, where there is no button to press."""

from collections.abc import Iterable

import numpy as np
from msgspec.structs import replace

from ..clustering.model import Prediction
from ..core.messages import Notice, Text, tr
from ..plugins import has_purpose
from ..preparation.steps.columns import ConstantColumns
from ..result import Result
from ..table.guesses import is_about_roles, role_notices
from ..table.table import Table

NOT_CLUSTERED = Text("Not clustered: {names} ({why}).").template
CITING = Text("{message} Row numbers: {rows}.").template
QUESTIONS = {"role_doubtful"}
SHOWN_WITH_VERDICT = {"lone_column"}  # no warnings, but they stand with the verdict
# What the methods paragraph or a note says too.
SAID_ELSEWHERE = {
    "values_censored", "values_filled", "zeros_replaced", "fuzzifier_lowered", "mfuzz_fuzzifier",
    "charge_balance_doubtful",
}  # fmt: skip


def printed_notices(result: Result | Prediction, short: bool = False) -> list[Notice]:
    """The notices without offers and questions, and if `short` without what is said elsewhere."""
    if not isinstance(result, Result):
        return [with_row_names(n, result.table) for n in result.notices if n.code not in QUESTIONS]
    prepared, dropped = result.prepared, QUESTIONS | (SAID_ELSEWHERE if short else set())
    # The table of the rows that need a look says these better.
    if prepared.aside is not None and result.unusual[prepared.rows[prepared.aside]].all():
        dropped.add("rows_set_aside")
    if result.unusual_rows and not prepared.replaced:
        dropped.add("wild_cells")
    if has_purpose(result.settings, "scored"):  # it compares all rows, so none can be set aside
        dropped.add("outliers")
    kept = [n for n in _with_roles_stated(result) if not (n.code in dropped or n in result.offers)]
    if short and (step := prepared.pipeline.step(ConstantColumns)):
        kept = [n for n in kept if n.message.values.get("name") not in step.names]
    return [with_row_names(notice, result.table) for notice in kept]


def _with_roles_stated(result: Result) -> list[Notice]:
    """The notices, with a column that the window asks about simply listed as not clustered."""
    others = [notice for notice in result.notices if not is_about_roles(notice)]
    if len(others) == len(result.notices):
        return others
    return [*role_notices([replace(c, rival=None) for c in result.table.columns]), *others]


def with_row_names(notice: Notice, table: Table) -> Notice:
    """Name the rows that a notice cites if they are few, and drop their bare numbers."""
    if notice.message.template != CITING:
        return notice
    message, numbers = notice.message.values["message"], notice.message.values["rows"]
    rows = np.flatnonzero(np.isin(table.source_rows, numbers)).tolist()
    return replace(notice, message=table.concerning(message, rows * (len(rows) == len(numbers))))


def left_out_notices(result: Result) -> list[Notice]:
    """The notices of the table's rows that were not clustered."""
    notices = (notice for notice in result.prepared.notices if notice.code == "row_left_out")
    return [with_row_names(notice, result.table) for notice in notices]


def merged_texts(notices: Iterable[Notice]) -> list[str]:
    """The notices' texts, with a single one for all the columns that were not clustered."""
    messages = [notice.message for notice in notices]
    unclustered = [message for message in messages if message.template == NOT_CLUSTERED]
    groups = [tr("{names} ({why})", **m.values) for m in unclustered]
    first = [tr("Not clustered: {groups}.", groups=tr("; ").join(groups))] if unclustered else []
    return first + [str(message) for message in messages if message not in unclustered]
