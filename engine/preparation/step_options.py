"""The options of the preparation."""

from ..core.messages import Text
from ..core.parameters import Choice, ColumnNames, Number, Parameter, PerColumn, RowNumbers

MISSING = Choice(
    "missing",
    Text("Gaps"),
    Text(
        "What takes the place of a missing value. The median is safe. Choose linear for rows in "
        "order of time or depth, and drop when only complete rows should count."
    ),
    "median",
    choices={
        "median": Text("Fill with the median"),
        "mean": Text("Fill with the mean"),
        "linear": Text("Interpolate along the rows"),
        "constant": Text("Fill with a constant"),
        "drop": Text("Leave the row out"),
    },
)
SCALE = Choice(
    "scale",
    Text("Scaling"),
    Text(
        "Gives features with different units an equal say. Choose MAD when there are outliers, "
        "and none when all features share one unit, as coordinates do."
    ),
    "zscore",
    choices={
        "zscore": Text("Z-score"),
        "minmax": Text("Min-max (0 to 1)"),
        "mad": Text("Median and MAD (robust)"),
        "l2": Text("Each row to length 1 (L2)"),
        "none": Text("No scaling"),
    },
)
TRANSFORM = Choice(
    "transform",
    Text("Transform"),
    Text(
        "Applied before scaling. The logarithm suits concentrations and incomes that span orders "
        "of magnitude. The centered log-ratio suits parts that add up to a whole."
    ),
    "none",
    choices={
        "none": Text("No transform"),
        "log": Text("Logarithm"),
        "clr": Text("Centered log-ratio"),
    },
)
CENSORED = Choice(
    "censored",
    Text("Values beyond a detection limit"),
    Text(
        "What cells such as <0.01 or ND count as. Half the limit is usual; change it when your "
        "field has another convention. A value such as >1000 counts as its limit, or as a gap."
    ),
    "half",
    choices={"half": Text("Half the limit"), "zero": Text("Zero"), "gap": Text("A gap")},
    advanced=True,
)

PREPARATION: tuple[Parameter, ...] = (
    SCALE,
    MISSING,
    TRANSFORM,
    Number(
        "fill_value",
        Text("Constant for gaps"),
        Text("The value, in original units, for gaps that are filled with a constant."),
        0.0,
        advanced=True,
    ),
    CENSORED,
    PerColumn(
        "column_missing",
        Text("Gaps, by column"),
        Text("A gap rule for single columns, where the table's rule does not suit them."),
        {},
        of=MISSING,
        advanced=True,
    ),
    PerColumn(
        "column_transform",
        Text("Transform, by column"),
        Text("A transform for single columns, such as the logarithm for the skewed ones only."),
        {},
        of=TRANSFORM,
        advanced=True,
    ),
    ColumnNames(
        "lower_is_better",
        Text("Lower is better"),
        Text(
            "Features that are mirrored after scaling, such as costs. This changes the entropy "
            "weights of weighted FCM, and no distance."
        ),
        (),
        advanced=True,
    ),
    Choice(
        "distance",
        Text("Distance"),
        Text(
            "Mahalanobis distance discounts features that repeat each other. Choose it when "
            "several columns measure nearly the same thing."
        ),
        "euclidean",
        choices={"euclidean": Text("Euclidean"), "mahalanobis": Text("Mahalanobis")},
        advanced=True,
    ),
    Number(
        "components",
        Text("Principal components to keep"),
        Text(
            "Cluster on the first few principal components instead of on all features. "
            "It helps when there are very many, noisy features."
        ),
        whole=True,
        minimum=1,
        advanced=True,
    ),
    RowNumbers(
        "set_aside",
        Text("Rows set aside"),
        Text(
            "Outliers, by row number. They get memberships like any other row, but shape neither "
            "the scaling nor the centers."
        ),
        (),
        advanced=True,
    ),
    Number(
        "sample",
        Text("Use a sample of rows"),
        Text(
            "Cluster only this many rows, drawn at random, when the table is too large for memory."
        ),
        whole=True,
        minimum=10,
        advanced=True,
    ),
)
