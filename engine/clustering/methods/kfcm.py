"""Kernel FCM: the distance from a row x to a center v is Q = K(x,x) + K(v,v) − 2K(x,v)."""

from collections.abc import Callable, Iterator
from typing import Self, TypeVar

import numpy as np
from msgspec.structs import replace

from ...core.arrays import Bools, Floats
from ...core.messages import Fix, Notice, Text
from ...core.parameters import AUTO, Choice, Number, Parameter
from ..general_options import PositiveNumber, WholeNumber
from ..geometry import Euclidean, Sums, nearest_centers
from ..likelihood import Likelihood
from ..loop import converge
from ..method import Fit, Fitted, Method, Task
from ..rows import Block
from ..rules import Fuzzy, Rule, at_least
from .fcm import BEZDEK, fit_fcm, keeps_clusters

KernelRule = TypeVar("KernelRule", bound=Rule)

WIDENINGS = (2, 4, 8, 16, 32, 64, 256, 4096, 2**20)  # of the learned width; the last equals FCM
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


class Gaussian(Euclidean):
    """The Gaussian kernel K = exp(−d²/width)."""

    width: float

    needs_double = True  # with a wide kernel, 1 − K is all in the last digits

    def distances(self, block: Block) -> Floats:
        scaled = super().distances(block) / self.width
        # Far away K is 0 for every center; the second term lets the nearest still come first.
        return -2 * np.expm1(-scaled) + 1e-12 * np.log1p(scaled)

    def block_sums(self, block: Block, rule: Rule) -> Sums:
        kernel = np.exp(at_least(self.fast_distances(block) * (-1 / self.width), -40.0))
        weights, costs = rule.weights(at_least(2 * (1 - kernel), float(np.finfo(float).eps)))
        return self.weighted_sums(block, weights * kernel, costs)


class AdaptiveGaussian(Gaussian):
    """A Gaussian kernel that learns its width, by gradient ascent on the margin: the sum over all
    rows of K for the nearest center less K for the second nearest."""

    can_extrapolate = False  # the objective changes with the width

    def to_vector(self, radius: float) -> Floats:
        return np.append(super().to_vector(radius), 0.1 * np.log(self.width))

    def block_sums(self, block: Block, rule: Rule) -> Sums:
        scaled = np.minimum(np.sort(self.fast_distances(block), 0)[:2] / self.width, 40)
        kernel = np.exp(-scaled) * (1 if block.row_weights is None else block.row_weights)
        margin, slope = (np.subtract(*terms.sum(1)) for terms in (kernel, scaled * kernel))
        return *super().block_sums(block, rule), margin, slope

    def updated(self, moments: Floats, *more: Floats) -> Self:
        margin, slope = more
        # A margin this close to its ceiling has nothing to gain from a narrower kernel.
        climb = np.clip(slope / margin, -1, 1) if margin > 0 and abs(slope) > 1e-4 * margin else 0
        return replace(super().updated(moments), width=float(self.width * np.exp(0.5 * climb)))


class Polynomial(Euclidean):
    """The kernel K = f(γ x·v + offset), with f(s) = s^degree. Centers take damped Newton steps."""

    gamma: float
    offset: float
    degree: int

    needs_double = overshoots = True

    def kernel(self, products: Floats) -> tuple[Floats, Floats]:
        """The values of f and f′ for some inner products."""
        arguments = self.gamma * products + self.offset
        lower = np.ones_like(arguments)
        for _ in range(self.degree - 1):
            lower *= arguments
        return lower * arguments, self.degree * lower

    def unclamped(self, block: Block) -> tuple[Floats, Floats]:
        """The distances Q, which may be negative, and f′, for each center and row."""
        between, slopes = self.kernel(self.centers @ block.by_feature)
        at_centers = self.kernel(np.square(self.centers).sum(1))[0]
        return self.kernel(block.squared_norms)[0] + at_centers[:, None] - 2 * between, slopes

    def distances(self, block: Block) -> Floats:
        on_center = super().distances(block) == 0
        return np.where(on_center, 0, np.maximum(self.unclamped(block)[0], 0))

    def block_sums(self, block: Block, rule: Rule) -> Sums:
        distances, slopes = self.unclamped(block)
        is_valid = distances > -1e-12
        weights, costs = rule.weights(at_least(distances, 1e-30))
        weights *= is_valid
        return *self.weighted_sums(block, weights, costs), (weights * slopes) @ block.by_feature.T

    def updated(self, moments: Floats, *more: Floats) -> Self:
        centers, squares = self.centers, np.square(self.centers).sum(1, keepdims=True)
        slope = self.kernel(squares)[1]
        delta = 1e-4 / self.gamma
        curvature = np.maximum(self.kernel(squares + delta)[1] - slope, 0) / delta
        mass = np.maximum(moments[:, -2:-1], 1e-300)
        downhill = np.where(mass > 1e-300, more[0] / mass - slope * centers, 0)
        # The Hessian at a center is slope·I + curvature·vvᵀ, which inverts in closed form.
        slope = np.maximum(slope, 1e-6)
        along = curvature * np.vecdot(downhill, centers)[:, None] / (slope + curvature * squares)
        step = (downhill - along * centers) / slope
        lengths = np.linalg.norm(step, axis=1, keepdims=True) * np.sqrt(self.gamma)
        return replace(self, centers=centers + step / np.maximum(lengths, 1))


class Sigmoid(Polynomial):
    """The kernel with f(s) = tanh s. It is not positive definite, so Q may need clamping at 0."""

    def kernel(self, products: Floats) -> tuple[Floats, Floats]:
        values = np.tanh(self.gamma * products + self.offset)
        return values, 1 - np.square(values)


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

        gamma = 0.1 / task.rows.spread if settings.gamma == AUTO else settings.gamma
        kind, usual_offset = (Sigmoid, -1.0) if kernel == "sigmoid" else (Polynomial, 1.0)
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
            formulas = {"sigmoid": f"tanh{inner}", "polynomial": f"{inner}^{settings.degree}"}
            yield Text(
                "Starting from fuzzy c-means, distances were measured with the kernel {formula}, "
                "on rows centered on their median.",
                formula=formulas[settings.kernel],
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

    def is_as_likely(centers: Floats) -> bool:
        # A row that changes cluster may lose half its likelihood, on average, and no more.
        after = nearest_centers(rows, centers)
        moved = np.average(after != before, weights=rows.weights)
        allowed = float(moved * np.log(2))
        return not moved or likelihood.score(before) - likelihood.score(after) <= allowed

    typical = np.median(np.sort(Euclidean(start).distances(rows.block()), 0)[:2].mean(0))
    geometry, rule = fit_sample(AdaptiveGaussian(start, float(typical) or rows.spread), 1)
    learned_width = geometry.width
    for widening, _ in task.progress.each(WIDENINGS):
        if keeps_clusters(rows, start, geometry.centers, signal) and is_as_likely(geometry.centers):
            break
        geometry, rule = fit_sample(Gaussian(start, learned_width * widening), widening)
    return geometry, rule
