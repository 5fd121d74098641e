"""The example workbooks that come with the program. `tools/make_examples.py` makes them."""

from pathlib import Path

from .about import RESOURCES
from .frozen import Frozen
from .messages import Text


class Example(Frozen):
    """An example workbook, with what it shows and where its data come from."""

    title: Text
    shows: Text
    path: Path
    credit: Text = Text("Generated for this program. These are not real data.")


_FOLDER = RESOURCES / "examples"

EXAMPLES = (
    Example(
        Text("Groundwater chemistry"),
        Text("Water types and their mixtures, from a laboratory's report."),
        _FOLDER / "groundwater.xlsx",
    ),
    Example(
        Text("Customers"),
        Text("Segments, with what marks each and its share of the spending."),
        _FOLDER / "customers.xlsx",
    ),
    Example(
        Text("Iris flowers"),
        Text("The classic test: clusters compared with three known species."),
        _FOLDER / "iris.xlsx",
        Text("R. A. Fisher (1936), as shipped with scikit-learn."),
    ),
    Example(
        Text("Wines"),
        Text("Thirteen measurements in different units, and three known cultivars."),
        _FOLDER / "wine.xlsx",
        Text("M. Forina et al., UCI repository (CC BY 4.0), as shipped with scikit-learn."),
    ),
    Example(
        Text("Monitoring wells"),
        Text("Wells sampled again and again, and which of them changed."),
        _FOLDER / "monitoring.xlsx",
    ),
    Example(
        Text("Field survey"),
        Text("Management zones on a map, with their hectares."),
        _FOLDER / "field.xlsx",
    ),
    Example(
        Text("Time course"),
        Text("Genes grouped by the shape of their curves."),
        _FOLDER / "time-course.xlsx",
    ),
    Example(
        Text("Regions by year"),
        Text("Scores and ranked classes, and who moved up or down."),
        _FOLDER / "regions.xlsx",
    ),
)
