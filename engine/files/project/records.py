"""What a project holds on disk. docs/project-format.md describes it.

The names here are the format. When an attribute is renamed, write `name_on_disk=attribute`. A
record may gain a field that has a default. Any other change needs a step in `upgrade.py`.
"""

from ...clustering.method import Assignment, Fit
from ...clustering.model import Model
from ...clustering.styles import Style
from ...core.messages import Fix, Notice
from ...core.record import Record
from ...field import all_fields
from ...preparation.pipeline import STEPS
from ...preparation.prepared import Feature, Pipeline, Prepared
from ...preparation.working_copy import LeftOut
from ...result import Result
from ...selection.answer import Alternative, Decision
from ...selection.scan import Scan
from ...studies.comparison import Comparison, Entry
from ...studies.fuzziness import FuzzinessMap
from ...studies.noise import NoiseTest
from ...studies.stability import Stability
from ...table.table import Column, Kind, Reason, Role, SkippedRow, Source, Table


def records() -> tuple[Record, ...]:
    of_steps = (Record(step.key, step, step.saved, small=True) for step in STEPS)
    return (*_RECORDS, *of_steps, *(record for field in all_fields() for record in field.records))


_RECORDS = (
    Record("table", Table, "columns source_rows source asides=skipped notices"),
    Record(
        "column",
        Column,
        "name position kind role values unit cells marks axis header aliases reason rival origins",
        readers={
            "kind": Kind,
            "role": Role,
            "reason": Reason,
            "rival": lambda role: role and Role(role),
        },
    ),
    Record("source", Source, "name path checksum sheet sheets transposed pasted found"),
    Record("aside", SkippedRow, "source_row cells reason", small=True),
    Record("fix", Fix, "label changes view", small=True),
    Record("notice", Notice, "code message level fix cells", small=True),
    Record(
        "run",
        Result,
        "prepared model assignment fit_notices styles "
        "scan fuzziness stability comparison noise_test field_fit decision",
    ),
    Record("decision", Decision, "asked reasons alternatives aim grade structure"),
    Record("alternative", Alternative, "title options reasons rows labels points"),
    Record("style", Style, "color marker name kind", small=True),
    Record(
        "prepared",
        Prepared,
        "table pipeline x rows weights left_out filled notices aside replaced wild grouped remote",
        readers={"left_out": lambda saved: {LeftOut(why): rows for why, rows in saved.items()}},
    ),
    Record("pipeline", Pipeline, "features offered steps categories"),
    Record("feature", Feature, "name unit title ranks", small=True),
    Record(
        "model", Model, "settings pipeline origin fit order centers prepared_centers reach source"
    ),
    Record("fit", Fit, "centers fuzzifier history converged learned notices"),
    Record(
        "assignment",
        Assignment,
        "memberships labels objective typicalities outlier_scores corrected",
    ),
    Record(
        "scan", Scan, "recommended best runner_up reason entries outliers notices shaped sampled"
    ),
    Record(
        "fuzziness",
        FuzzinessMap,
        "counts fuzzifiers indices changed collapsed clusters recommended reason sampled",
    ),
    Record("stability", Stability, "jaccard dissolved low high resamples rows sampled"),
    Record("comparison", Comparison, "entries agreement points rows sampled notices plotted"),
    Record(
        "variant",
        Entry,
        "title variant fix failure clusters fuzzifier indices accuracy ari unassigned seconds "
        "labels warnings iterations",
        small=True,
    ),
    Record("noise_test", NoiseTest, "methods levels errors labeled repeats rows sampled failures"),
)
