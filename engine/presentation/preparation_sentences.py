"""The part of the methods paragraph on the table and its preparation."""

from collections.abc import Iterator

import numpy as np

from ..core.formats import format_number
from ..core.messages import Text, listed
from ..preparation import recipe as steps
from ..result import Result
from ..table.table import Mark, Role

LEFT_OUT = {
    steps.LEFT_OUT_BY_USER: Text("excluded by the analyst"),
    steps.LEFT_OUT_UNSAMPLED: Text("not drawn in a random sample"),
}
SCALINGS = {
    "zscore": Text("Each feature was standardized to mean 0 and standard deviation 1."),
    "minmax": Text("Each feature was rescaled to the range from 0 to 1."),
    "mad": Text(
        "Each feature was centered on its median and divided by 1.4826 times its median absolute "
        "deviation (or by 1.2533 times the mean absolute deviation, where the former was 0)."
    ),
    "l2": Text("Each row was scaled to length 1."),
    "none": Text("The features were not scaled."),
}


def preparation_sentences(result: Result) -> Iterator[Text]:
    """In the order in which the steps are taken."""
    for part in (_table, _censored, _gaps, _transforms, _scaling, _row_weights):
        yield from part(result)


def _table(result: Result) -> Iterator[Text]:
    prepared, recipe = result.prepared, result.model.recipe
    yield Text(
        "The analysis used {rows:row|rows} and {count:feature|features} ({names}).",
        rows=len(prepared.rows),
        count=len(recipe.features),
        names=listed(recipe.names),
    )
    if asides := result.table.asides:
        yield Text(
            "Totals and other rows that are not samples were ignored ({count:row|rows}).",
            count=len(asides),
        )
    if corrections := result.settings.corrections:
        yield Text("The analyst corrected {count:cell|cells}.", count=len(corrections))
    for reason, rows in prepared.left_out.items():
        yield Text(
            "This count excludes {count:row|rows} ({reason}).",
            count=len(rows),
            reason=LEFT_OUT.get(reason, reason),
        )
    used = set(recipe.names)
    if dropped := [name for name in recipe.offered if name not in used]:
        yield Text(
            "Columns that were constant, over 30% missing or over 70% censored were left out "
            "({names}).",
            names=listed(dropped),
        )


def _marked(result: Result, *marks: Mark) -> int:
    lines = (column.marks for column in result.prepared.columns if column.marks is not None)
    return sum(int(np.isin(line[result.prepared.rows], marks).sum()) for line in lines)


def _censored(result: Result) -> Iterator[Text]:
    if zeros := _marked(result, Mark.ZERO):
        yield Text("Blanks in compositions ({count:,}) were taken as zero.", count=zeros)
    below, above, undetected = (
        _marked(result, mark) for mark in (Mark.BELOW, Mark.ABOVE, Mark.UNDETECTED)
    )
    rule = result.model.recipe.censored
    if rule == "gap":
        if count := below + above + undetected:
            yield Text("Censored values ({count:,}) were treated as missing.", count=count)
        return
    if rule == "zero" and (count := below + undetected):
        yield Text("Values below a detection limit ({count:,}) were set to zero.", count=count)
    if rule == "half" and below:
        yield Text(
            "Values below a detection limit ({count:,}) were set to half the limit.", count=below
        )
    if rule == "half" and undetected:
        yield Text(
            "Non-detects without a stated limit ({count:,}) were set to half the feature's "
            "smallest positive value.",
            count=undetected,
        )
    if above:
        yield Text("Values above an upper limit ({count:,}) were set to that limit.", count=above)


def _gaps(result: Result) -> Iterator[Text]:
    filled = result.prepared.filled
    fillers = {
        "median": Text("the feature's median"),
        "mean": Text("the feature's mean"),
        "linear": Text("linear interpolation along the rows"),
        "constant": Text("the constant {value}", value=format_number(result.settings.fill_value)),
    }
    for rule, filler in fillers.items():
        names = [
            f.name for f in result.model.recipe.features if f.gaps == rule and f.name in filled
        ]
        if names:
            yield Text(
                "Missing values ({count:,}, in {names}) were replaced by {filler}.",
                count=sum(len(filled[name][0]) for name in names),
                names=listed(names),
                filler=filler,
            )


def _transforms(result: Result) -> Iterator[Text]:
    features = result.model.recipe.features
    transforms = {"log": Text("natural logarithm"), "clr": Text("centered log-ratio")}
    for rule, transform in transforms.items():
        if names := [feature.name for feature in features if feature.transform == rule]:
            which = Text("all features") if len(names) == len(features) > 1 else listed(names)
            yield Text("The {transform} was taken of {names}.", transform=transform, names=which)
    if any(notice.code == "zeros_replaced" for notice in result.prepared.notices):
        yield Text("Zeros were first replaced by half the feature's smallest positive value.")


def _scaling(result: Result) -> Iterator[Text]:
    prepared, recipe, settings = result.prepared, result.model.recipe, result.settings
    yield SCALINGS[settings.scale]
    if mirrored := [feature.name for feature in recipe.features if feature.spread < 0]:
        yield Text(
            "Features for which lower is better were mirrored ({names}).", names=listed(mirrored)
        )
    if recipe.reduced:
        yield Text(
            "The rows were reduced to {count:principal component|principal components}.",
            count=len(recipe.axes),
        )
    if settings.distance == "mahalanobis":
        yield Text("The data were whitened by their covariance, which gives Mahalanobis distances.")
    if prepared.aside is not None:
        yield Text(
            "Outliers ({count:row|rows}, numbered {rows}) were given memberships, but shaped "
            "neither the scaling nor the centers.",
            count=len(prepared.aside),
            rows=listed(result.table.source_rows[prepared.rows[prepared.aside]].tolist()),
        )


def _row_weights(result: Result) -> Iterator[Text]:
    weights = result.table.with_role(Role.WEIGHT)
    if weights and result.method.weighs_rows:
        yield Text("The rows were weighted by “{name}”.", name=weights[0].name)
