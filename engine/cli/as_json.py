"""What each subcommand prints with --json. Scripts rely on these keys: only add to them."""

from collections.abc import Iterable, Sequence
from typing import Any

from ..clustering.model import Placement, Prediction
from ..core.messages import Notice
from ..reading.inspection import inspection
from ..result import Result
from ..selection.scan import Scan
from ..studies.comparison import Comparison
from ..table.table import Table
from .paths import Written

Json = dict[str, Any]


def inspect(table: Table) -> Json:
    return inspection(table)


def run(result: Result, notices: Iterable[Notice], outputs: Written) -> Json:
    answer = {
        "method": result.settings.method,
        **_rows(result),
        **_attributes(result, "features clusters fuzzifier objective iterations converged"),
        **_attributes(result, "centers sizes indices"),
        "categories": result.model.pipeline.categories,
        **_attributes(result, "chosen why"),
        "aim": result.aim,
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
    return answer | _notices(notices) | _outputs(outputs)


def many(answers: Sequence[Json], failed: int) -> Json:
    return {"files": answers, "failed": failed}


def choose(scan: Scan) -> Json:
    return {
        "clusters": scan.recommended,
        **_attributes(scan, "runner_up reason outliers sampled"),
        "scan": scan.entries,
        **_notices(scan.notices),
    }


def compare(comparison: Comparison) -> Json:
    return _comparison(comparison) | _notices(comparison.notices)


def predict(
    prediction: Prediction, names: Sequence[str], notices: Iterable[Notice], outputs: Written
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
        **_notices(notices),
        **_outputs(outputs),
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


def _notices(notices: Iterable[Notice]) -> Json:
    return {"notices": [notice.as_json() for notice in notices]}


def _outputs(outputs: Written) -> Json:
    return {"outputs": [str(path) for path in outputs.values()]}
