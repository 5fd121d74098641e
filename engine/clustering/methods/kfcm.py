"""Kernel fuzzy c-means, and the choice of a Gaussian kernel's width."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import TypeVar

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.messages import Fix, Notice, Text
from ...core.parameters import AUTO, Choice, Number, Parameter
from ..general_options import PositiveNumber, WholeNumber
from ..geometry import Euclidean, nearest_centers
from ..kernels import AdaptiveGaussian, Gaussian, Polynomial, Sigmoid, two_smallest
from ..likelihood import Likelihood
from ..loop import converge
from ..method import Fit, Fitted, Method, Task
from ..rules import Fuzzy, Rule
from .fcm import BEZDEK, fit_fcm, keeps_clusters

KernelRule = TypeVar("KernelRule", bound=Rule)

WIDENINGS = (2, 4, 8, 16, 32, 64, 256, 4096, 2**20)
ZHANG_CHEN = (
    "Zhang, D.-Q. and Chen, S.-C. (2003). Clustering incomplete data using kernel-based fuzzy "
    "c-means algorithm. Neural Processing Letters 18, 155–162."
)
WIDTH = PositiveNumber(
    "width",
    Text("Kernel width"),
    Text(
        "The s of exp(−d²/s), in squared units of the prepared values. The narrower it is, the "
        "less far rows count. Automatic learns it from the data."
    ),
    AUTO,
    advanced=True,
    when={"kernel": ("gaussian",)},
)


class KernelFCM(Method):
    """FCM with a kernel's distance, started from plain FCM."""

    name = "kfcm"
    label = Text("Kernel FCM")
    phrase = Text("kernel fuzzy c-means")
    advice = Text("For round groups with stray rows: rows far from a center pull it less.")
    sources = (ZHANG_CHEN, BEZDEK)
    parameters: tuple[Parameter, ...] = (
        Choice(
            "kernel",
            Text("Kernel"),
            Text(
                "How likeness is measured. The Gaussian kernel resists outliers; linear equals FCM."
            ),
            "gaussian",
            choices={
                "gaussian": Text("Gaussian"),
                "polynomial": Text("Polynomial"),
                "sigmoid": Text("Sigmoid"),
                "linear": Text("Linear"),
            },
        ),
        WIDTH,
        WholeNumber(
            "degree",
            Text("Degree"),
            Text("The power of the polynomial kernel. Higher ones give far rows more say."),
            2,
            maximum=6,
            when={"kernel": ("polynomial",)},
        ),
        PositiveNumber(
            "gamma",
            Text("Kernel scale γ"),
            Text(
                "The γ of γ x·v + c₀. Automatic suits the data's spread; smaller is closer to FCM."
            ),
            AUTO,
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

    def fit(self, task: Task) -> Fit:
        settings, plain = task.settings, fit_fcm(task.during(0, 0.4))
        rule, kernel = Fuzzy(plain.fuzzifier), settings.kernel
        if kernel == "linear":
            return plain.adding(kernel=kernel)
        if kernel == "gaussian":
            gaussian, _ = tune_gaussian(task.during(0.4, 0.7), plain.centers, lambda *_: rule)
            solution = task.converge(task.rows, gaussian, rule, task.progress.part(0.7, 1))
            return plain.refined(solution, kernel=kernel, width=gaussian.width)

        kind, usual_offset = (Sigmoid, -1.0) if kernel == "sigmoid" else (Polynomial, 1.0)
        gamma = 0.1 / task.rows.spread if settings.gamma == AUTO else settings.gamma
        offset = usual_offset if settings.offset == AUTO else settings.offset
        start = kind(plain.centers, gamma, offset, settings.degree)
        run = task.converge_via_sample(start, rule, task.progress.part(0.4, 1))
        fit = plain.refined(run, kernel=kernel, gamma=gamma, offset=offset, degree=settings.degree)
        if any(run.geometry.unclamped(block)[0].min() < -1e-9 for block in task.sample.blocks):
            message = Text("This kernel gave some negative distances, which were counted as zero.")
            fix = Fix(Text("Use the Gaussian kernel"), {"kernel": "gaussian"})
            return fit.adding(Notice("kernel_clamped", message, "warning", fix))
        return fit

    def geometry(self, fit: Fit) -> Euclidean:
        learned = fit.learned
        if "width" in learned:
            return Gaussian(fit.centers, learned["width"])
        if learned["kernel"] == "linear":
            return Euclidean(fit.centers)
        kind = Sigmoid if learned["kernel"] == "sigmoid" else Polynomial
        return kind(fit.centers, learned["gamma"], learned["offset"], learned["degree"])

    def describe(self, fitted: Fitted) -> Iterator[Text]:
        settings, fit = fitted.settings, fitted.fit
        if settings.kernel == "gaussian":
            typed = settings.width != AUTO
            yield Text(
                "Starting from fuzzy c-means, distances were measured with the Gaussian kernel "
                "exp(−d²/s), whose width s = {width} was {origin}.",
                width=fit.quoted("width"),
                origin=Text("set by the analyst") if typed else Text("learned from the data"),
            )
        elif settings.kernel == "linear":
            yield Text("The kernel was linear, which is the same as fuzzy c-means.")
        else:
            inner = f"({fit.quoted('gamma')} x·v + {fit.quoted('offset')})".replace("+ -", "− ")
            formula = (
                f"tanh{inner}" if settings.kernel == "sigmoid" else f"{inner}^{settings.degree}"
            )
            yield Text(
                "Starting from fuzzy c-means, distances were measured with the kernel {formula}, "
                "on rows centered on their median.",
                formula=formula,
            )


def tune_gaussian(
    task: Task,
    start: Floats,
    rule_for: Callable[[Gaussian, float], KernelRule],
    signal: Bools | slice = slice(None),
) -> tuple[Gaussian, KernelRule]:
    """Learn the kernel's width on the task's sample, from FCM's centers for the `signal` rows.

    A narrow kernel lets two centers climb one dense peak and abandon a diffuse group. So the
    kernel is widened until the fit is a refinement of its start. The limit of that is FCM.
    `rule_for` gives the membership rule for a kernel that has been widened by some factor.
    """
    rows, tol, limit = task.sample, max(task.settings.tol, 1e-4), min(task.settings.max_iter, 200)

    def fit_sample(geometry: Gaussian, widening: float) -> tuple[Gaussian, KernelRule]:
        for _ in range(2):  # the rule may depend on where the centers end
            rule = rule_for(geometry, widening)
            geometry = converge(rows, geometry, rule, task.progress.silent(), tol, limit).geometry
        return Gaussian(geometry.centers, geometry.width), rule

    if task.settings.width != AUTO:
        return fit_sample(Gaussian(start, task.settings.width), 1)
    likelihood, before = Likelihood(rows), nearest_centers(rows, start)
    score_before = cache(lambda: likelihood.score(before))

    def is_as_likely(centers: Floats) -> bool:
        # A row that changes cluster may lose half its likelihood, on average, and no more.
        after = nearest_centers(rows, centers)
        moved = np.average(after != before, weights=rows.weights)
        return bool(not moved or likelihood.score(after) >= score_before() - moved * np.log(2))

    typical = np.median(two_smallest(Euclidean(start).distances(rows.block())).mean(0))
    geometry, rule = fit_sample(AdaptiveGaussian(start, float(typical) or rows.spread), 1)
    learned_width = geometry.width
    for widening, _ in task.progress.each(WIDENINGS):
        if keeps_clusters(rows, start, geometry.centers, signal) and is_as_likely(geometry.centers):
            break
        geometry, rule = fit_sample(Gaussian(start, learned_width * widening), widening)
    return geometry, rule
