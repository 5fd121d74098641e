"""The classes that a project holds, by their names in the file.

Their fields are the format, and docs/project-format.md describes them. A class may gain a field
that has a default. To rename or remove one, raise the format and convert old files.
"""

from ...clustering.method import Assignment, Fit
from ...clustering.model import Model
from ...clustering.styles import Style
from ...core.messages import Fix, Notice
from ...preparation.pipeline import Prepared
from ...preparation.recipe import Feature, Recipe
from ...result import Result
from ...selection.scan import Scan
from ...studies.comparison import Comparison, Entry
from ...studies.fuzziness import FuzzinessMap
from ...studies.noise import NoiseTest
from ...studies.stability import Stability
from ...table.table import Aside, Column, Source, Table

RECORDS: dict[str, type] = {
    "table": Table,
    "column": Column,
    "source": Source,
    "aside": Aside,
    "notice": Notice,
    "fix": Fix,
    "run": Result,
    "style": Style,
    "prepared": Prepared,
    "recipe": Recipe,
    "feature": Feature,
    "model": Model,
    "fit": Fit,
    "assignment": Assignment,
    "scan": Scan,
    "fuzziness": FuzzinessMap,
    "stability": Stability,
    "comparison": Comparison,
    "variant": Entry,
    "noise_test": NoiseTest,
}
# These are written where they occur. The others are saved once, however many parts hold them.
SMALL_RECORDS = (Aside, Notice, Fix, Style, Feature, Entry)
