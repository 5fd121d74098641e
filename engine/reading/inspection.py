"""A description of how a table was read, as the object that `inspect --json` prints."""

from typing import Any

import numpy as np

from ..core.messages import Notice, Text
from ..table.table import Column, Kind, Table


def inspection(table: Table) -> dict[str, Any]:
    return {
        "sheet": table.source.sheet,
        "sheets": list(table.source.sheets),
        "rows": len(table),
        "first_row": int(table.source_rows[0]),
        "last_row": int(table.source_rows[-1]),
        "columns": [_describe(column) for column in table.columns],
        "notices": [notice.as_json() for notice in reading_notices(table)],
    }


def reading_notices(table: Table) -> tuple[Notice, ...]:
    """The table's notices, and a count of its censored values."""
    censored = [c for c in table.columns if c.kind == Kind.NUMBER and c.censored]
    if not censored:
        return table.notices
    message = Text(
        "Beyond a detection limit: {count:value|values} in {names}.",
        count=sum(column.censored for column in censored),
        names=[column.name for column in censored],
    )
    return (*table.notices, Notice("values_censored", message))


@np.errstate(over="ignore", invalid="ignore")
def _describe(column: Column) -> dict[str, Any]:
    described: dict[str, Any] = {
        "position": column.position,
        "name": column.name,
        "unit": column.unit or None,
        "kind": column.kind.value,
        "role": column.role.value,
    }
    if column.kind == Kind.NUMBER:
        plain = column.measured[np.isfinite(column.measured)]
        described |= {
            "numbers": len(plain),
            "censored": column.censored,
            "missing": len(column.values) - len(plain) - column.censored,
            "sum": float(np.nan_to_num(plain.sum())),
        }
    return described
