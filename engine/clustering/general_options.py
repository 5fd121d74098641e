"""The options that most methods share."""

from functools import partial

from ..core.messages import Text
from ..core.parameters import AUTO, Choice, Matrix, Number, Parameter
from .loop import MOST_ITERATIONS, TOLERANCE

MOST_CLUSTERS = 500
PositiveNumber = partial(Number, minimum=0, above=True)
WholeNumber = partial(Number, whole=True, minimum=1)

AIM = Choice(
    "aim",
    Text("Look for"),
    Text(
        "Natural groups have gaps between them, as species or aquifers do. Useful classes divide "
        "any table into compact parts, such as segments of customers. Automatic gives natural "
        "groups where there are any, and otherwise classes."
    ),
    AUTO,
    choices={
        AUTO: Text("Automatic"),
        "groups": Text("Natural groups"),
        "classes": Text("Useful classes"),
    },
)

GENERAL: tuple[Parameter, ...] = (
    AIM,
    WholeNumber(
        "clusters",
        Text("Number of clusters"),
        Text("Automatic finds the number that the data supports best. Type one if you know it."),
        AUTO,
        minimum=2,
        maximum=MOST_CLUSTERS,
    ),
    Number(
        "fuzzifier",
        Text("Fuzzifier m"),
        Text(
            "How soft the borders are: near 1 they are sharp, and 2 is usual. Automatic lowers it "
            "when 2 would blur all clusters into one."
        ),
        AUTO,
        minimum=1,
        above=True,
        maximum=20,
    ),
    Choice(
        "balance",
        Text("Unequal groups"),
        Text(
            "Fuzzy c-means splits a large group before it gives a small one a center. Choose "
            "weights when you expect a small group beside a large one."
        ),
        "none",
        choices={
            "none": Text("Leave as they are"),
            "weights": Text("Weight small groups up"),
            "undersample": Text("Undersample large groups"),
            "smote": Text("Oversample small groups (SMOTE)"),
        },
        advanced=True,
    ),
    Choice(
        "start",
        Text("Start"),
        Text(
            "How the first centers are placed. The reliable start nearly always reaches the best "
            "result; the others are there to compare with other programs."
        ),
        "reliable",
        choices={
            "reliable": Text("Reliable (k-means++ with swaps)"),
            "kmeans": Text("K-means"),
            "random": Text("Random rows"),
        },
        advanced=True,
    ),
    WholeNumber(
        "restarts",
        Text("Restarts"),
        Text("How many starts are tried; the best is kept. Raise it when restarts disagree."),
        3,
        maximum=1000,
        advanced=True,
    ),
    Matrix(
        "start_centers",
        Text("Your own starting centers"),
        Text(
            "One run from these centers, in original units. Put commas between the features and "
            "semicolons between the centers: 1,2;3,4."
        ),
        advanced=True,
    ),
    WholeNumber(
        "max_iter",
        Text("Most iterations"),
        Text("The run stops here even if the centers still move. Raise it if that happens."),
        MOST_ITERATIONS,
        advanced=True,
    ),
    Choice(
        "stop",
        Text("Stop by"),
        Text(
            "What must stop changing. Textbooks and MATLAB watch the objective or the memberships; "
            "choose those to compare numbers of iterations."
        ),
        "centers",
        choices={
            "centers": Text("Centers"),
            "objective": Text("Objective"),
            "memberships": Text("Memberships"),
        },
        advanced=True,
    ),
    Number(
        "tol",
        Text("Tolerance"),
        Text(
            "The run stops when the change is no more than this; for the centers, it is a share of "
            "the data's spread. Lower it for more digits; 0 runs all iterations."
        ),
        TOLERANCE,
        minimum=0,
        maximum=1,
        advanced=True,
    ),
    WholeNumber(
        "seed",
        Text("Random seed"),
        Text("The same seed gives the same result. Change it to see whether chance matters."),
        0,
        minimum=0,
        maximum=2**32 - 1,
        advanced=True,
    ),
)
