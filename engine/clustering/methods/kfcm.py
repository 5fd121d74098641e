"""Kernel fuzzy c-means."""

from collections.abc import Iterator

from msgspec.structs import replace

from ...core.messages import Fix, Notice, Text
from ...core.parameters import AUTO, Choice, Number
from ...core.progress import Progress
from ..geometry import Euclidean
from ..guard import guarded_kernel
from ..kernels import Gaussian, Polynomial, Sigmoid
from ..method import Assignment, Fit, Fitted, Method, Task, assign
from ..rows import Rows
from ..rules import Fuzzy
from . import fcm

WIDTH = Number(
    "width",
    Text("Kernel width"),
    Text(
        "The s of exp(−d²/s), in squared units of the prepared values. The narrower it is, the "
        "less far rows count. Automatic learns it from the data."
    ),
    AUTO,
    minimum=0,
    above=True,
    advanced=True,
    when={"kernel": ("gaussian",)},
)
PARAMETERS = (
    Choice(
        "kernel",
        Text("Kernel"),
        Text("How likeness is measured. The Gaussian kernel resists outliers; linear equals FCM."),
        "gaussian",
        choices={
            "gaussian": Text("Gaussian"),
            "polynomial": Text("Polynomial"),
            "sigmoid": Text("Sigmoid"),
            "linear": Text("Linear"),
        },
    ),
    WIDTH,
    Number(
        "degree",
        Text("Degree"),
        Text("The power of the polynomial kernel. Higher ones give far rows more say."),
        2,
        whole=True,
        minimum=1,
        maximum=6,
        when={"kernel": ("polynomial",)},
    ),
    Number(
        "gamma",
        Text("Kernel scale γ"),
        Text("The γ of γ x·v + c₀. Automatic suits the data's spread; smaller is closer to FCM."),
        AUTO,
        minimum=0,
        above=True,
        maximum=1e12,
        advanced=True,
        when={"kernel": ("polynomial", "sigmoid")},
    ),
    Number(
        "offset",
        Text("Kernel offset c₀"),
        Text("The c₀ of γ x·v + c₀. Automatic is 1 for the polynomial and −1 for the sigmoid."),
        AUTO,
        minimum=-1000,
        maximum=1000,
        advanced=True,
        when={"kernel": ("polynomial", "sigmoid")},
    ),
)


def fit_gaussian(task: Task) -> Fit:
    plain = fcm.fit(task.during(0, 0.4))
    rule = Fuzzy(plain.fuzzifier)
    geometry, _ = guarded_kernel(task.during(0.4, 0.7), plain.centers, lambda *_: rule)
    solution = task.converge(task.rows, geometry, rule, task.progress.part(0.7, 1))
    return plain.refined(solution, kernel="gaussian", width=geometry.width)


def fit(task: Task) -> Fit:
    settings = task.settings
    if settings.kernel == "gaussian":
        return fit_gaussian(task)
    plain = fcm.fit(task.during(0, 0.4))
    if settings.kernel == "linear":
        return replace(plain, learned={**plain.learned, "kernel": "linear"})

    sigmoid = settings.kernel == "sigmoid"
    gamma = 0.1 / task.rows.spread if settings.gamma == AUTO else settings.gamma
    offset = (-1.0 if sigmoid else 1.0) if settings.offset == AUTO else settings.offset
    geometry = (Sigmoid if sigmoid else Polynomial)(plain.centers, gamma, offset, settings.degree)
    solution = task.converge_via_sample(
        geometry, Fuzzy(plain.fuzzifier), task.progress.part(0.4, 1)
    )
    notices = []
    if any(solution.geometry.unclamped(block)[0].min() < -1e-9 for block in task.sample.blocks()):
        message = Text("This kernel gave some negative distances, which were counted as zero.")
        gaussian = Fix(Text("Use the Gaussian kernel"), {"kernel": "gaussian"})
        notices.append(Notice("kernel_clamped", message, "warning", gaussian))
    shape = {"gamma": gamma, "offset": offset, "degree": settings.degree}
    return plain.refined(solution, *notices, kernel=settings.kernel, **shape)


def assign_rows(fit: Fit, rows: Rows, progress: Progress) -> Assignment:
    learned, geometry = fit.learned, Euclidean(fit.centers)
    if learned["kernel"] == "gaussian":
        geometry = Gaussian(fit.centers, learned["width"])
    elif learned["kernel"] != "linear":
        kernel = Sigmoid if learned["kernel"] == "sigmoid" else Polynomial
        geometry = kernel(fit.centers, learned["gamma"], learned["offset"], learned["degree"])
    return assign(rows, geometry, Fuzzy(fit.fuzzifier), progress)


def describe_gaussian(fitted: Fitted) -> Iterator[Text]:
    typed = fitted.settings.width != AUTO
    yield Text(
        "Starting from fuzzy c-means, distances were measured with the Gaussian kernel exp(−d²/s), "
        "whose width s = {width} was {origin}.",
        width=fitted.fit.quoted("width"),
        origin=Text("set by the analyst") if typed else Text("learned from the data"),
    )


def describe(fitted: Fitted) -> Iterator[Text]:
    kernel = fitted.settings.kernel
    if kernel == "gaussian":
        yield from describe_gaussian(fitted)
    elif kernel == "linear":
        yield Text("The kernel was linear, which is the same as fuzzy c-means.")
    else:
        fit = fitted.fit
        inner = f"({fit.quoted('gamma')} x·v + {fit.quoted('offset')})"
        inner = inner.replace("+ -", "− ")
        formula = f"tanh{inner}" if kernel == "sigmoid" else f"{inner}^{fitted.settings.degree}"
        yield Text(
            "Starting from fuzzy c-means, distances were measured with the kernel {formula}, on "
            "rows centered on their median.",
            formula=formula,
        )


ZHANG_CHEN = (
    "Zhang, D.-Q. and Chen, S.-C. (2003). Clustering incomplete data using kernel-based fuzzy "
    "c-means algorithm. Neural Processing Letters 18, 155–162."
)

KFCM = Method(
    name="kfcm",
    label=Text("Kernel FCM"),
    phrase=Text("kernel fuzzy c-means"),
    advice=Text("For round groups with stray rows: rows far from a center pull it less."),
    sources=(ZHANG_CHEN, fcm.BEZDEK),
    fit=fit,
    assign=assign_rows,
    describe=describe,
    parameters=PARAMETERS,
)
