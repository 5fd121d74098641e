"""What each subcommand prints with --json. Scripts rely on these keys: only add to them."""

import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..clustering.model import Placement, Prediction
from ..core.messages import Notice, Text
from ..reading import reading_notices
from ..result import Result
from ..selection.scan import Scan
from ..studies.comparison import Comparison
from ..table.table import Column, Kind, Table
from .paths import Written

Json = dict[str, Any]


def inspect(table: Table) -> Json:
    return {
        **_attributes(table.source, "sheet sheets"),
        "rows": len(table),
        "first_row": int(table.source_rows[0]),
        "last_row": int(table.source_rows[-1]),
        "columns": [_column(column) for column in table.columns],
        "notices": reading_notices(table),
    }


@np.errstate(over="ignore", invalid="ignore")
def _column(column: Column) -> Json:
    described: Json = {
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


def run(result: Result, notices: Sequence[Notice], outputs: Written) -> Json:
    answer = {
        "method": result.settings.method,
        **_rows(result),
        **_attributes(result, "features clusters fuzzifier objective iterations converged"),
        **_attributes(result, "centers sizes indices"),
        "categories": result.model.pipeline.categories,
        **_attributes(result, "chosen why aim"),
        "alternatives": [other.as_json() for other in result.alternatives],
        "verdict": result.verdict.text,
        "grade": result.verdict.grade,
        "unusual_rows": result.table.source_rows[result.unusual],
    }
    if result.table.label:
        answer |= _attributes(result, "accuracy ari")
    if result.feature_weights is not None:
        answer["feature_weights"] = result.feature_weights
    if result.stability:
        answer["stability"] = _attributes(result.stability, "jaccard dissolved low high resamples")
    if result.noise_test:
        answer["noise_test"] = _attributes(result.noise_test, "methods levels errors labeled")
    if result.fuzziness:
        names = "counts fuzzifiers indices changed collapsed recommended"
        answer["fuzziness_map"] = _attributes(result.fuzziness, names)
    if result.comparison:
        answer["comparison"] = _comparison(result.comparison)
    return answer | {"notices": notices, "outputs": [*outputs.values()]}


def choose(scan: Scan) -> Json:
    return {
        "clusters": scan.recommended,
        **_attributes(scan, "runner_up reason outliers sampled"),
        "scan": scan.entries,
        "notices": scan.notices,
    }


def compare(comparison: Comparison) -> Json:
    return _comparison(comparison) | {"notices": comparison.notices}


def predict(
    prediction: Prediction, names: Sequence[str], notices: Sequence[Notice], outputs: Written
) -> Json:
    source_rows = prediction.table.source_rows
    return {
        **_rows(prediction),
        **_attributes(prediction, "clusters sizes"),
        "names": names,
        "source_rows": source_rows,
        "assigned": [label + 1 or None for label in prediction.labels.tolist()],
        "memberships": prediction.memberships,
        "far_rows": source_rows[prediction.prepared.rows[prediction.far]],
        "notices": notices,
        "outputs": [*outputs.values()],
    }


def _comparison(comparison: Comparison) -> Json:
    names = "title clusters fuzzifier indices accuracy ari iterations seconds warnings failure"
    entries = [{**entry.variant, **_attributes(entry, names)} for entry in comparison.entries]
    return {"entries": entries, **_attributes(comparison, "agreement rows sampled")}


def _rows(placement: Placement) -> Json:
    used = len(placement.prepared.rows)
    return {"rows": used, "rows_left_out": len(placement.table) - used}


def _attributes(owner: Any, names: str) -> Json:
    return {name: getattr(owner, name) for name in names.split()}


def print_json(answer: Json) -> None:
    """Print JSON in ASCII, which every console passes on unharmed, and with null for NaN."""
    print(json.dumps(_json_value(answer), allow_nan=False), flush=True)


def _json_value(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return [_json_value(item) for item in value]
    if isinstance(value, Mapping):
        return {key: _json_value(item) for key, item in value.items()}
    if isinstance(value, Notice):
        return value.as_json()
    return str(value) if isinstance(value, Text | Path) else value
