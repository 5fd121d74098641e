import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import make_circles, make_moons

from engine.analysis.peaks import two_gaussians_strength, valley_strength
from engine.analysis.structure import structure_of
from engine.analysis.valleys import ValleyFinder
from engine.clustering.ties import without_copies
from engine.core.progress import Cancelled, Progress


def scaled(x):
    return (x - x.mean(0)) / x.std(0)


def valleys_of(x, labels):
    finder = ValleyFinder.of(x)
    return finder.find(labels[finder.kept])


def correlated(rng, rows, width):
    return 0.8 * rng.normal(size=(rows, 1)) + 0.6 * rng.normal(size=(rows, width))


def indicators(codes):
    return np.hstack([column[:, None] == np.unique(column) for column in codes.T]).astype(float)


def in_a_line(rng, sizes, width, apart):
    classes = np.repeat(np.arange(len(sizes)), sizes)
    return apart * classes[:, None] / np.sqrt(width) + rng.normal(
        size=(len(classes), width)
    ), classes


CLOUDS = {
    "gaussian": lambda rng: rng.normal(size=(200, 3)),
    "wide": lambda rng: rng.normal(size=(40, 300)),
    "uniform": lambda rng: rng.random((300, 2)),
    "large and uniform": lambda rng: rng.random((2000, 10)),
    "large and Gaussian": lambda rng: rng.normal(size=(2000, 20)),
    "gradient": lambda rng: rng.uniform(0, 10, (200, 1)) + 0.3 * rng.normal(size=(200, 3)),
    "log-normal": lambda rng: np.exp(correlated(rng, 200, 4)),
    "censored": lambda rng: np.where((x := rng.normal(10, 2, (200, 3))) < 9.5, 4.75, x),
    "filled": lambda rng: np.where(rng.random((300, 3)) < 0.25, 0, correlated(rng, 300, 3)),
    "ratings": lambda rng: np.clip(np.rint(3 + 1.3 * correlated(rng, 300, 6)), 1, 5),
    "rounded": lambda rng: np.rint(rng.normal(size=(400, 2))),
    "copied": lambda rng: np.repeat(rng.normal(size=(50, 3)), 5, axis=0),
    "yes or no": lambda rng: np.c_[rng.normal(size=(300, 2)), rng.integers(0, 2, 300)],
    "categories": lambda rng: indicators(rng.integers(0, 3, (400, 4))),
}


@pytest.mark.parametrize("kind", CLOUDS)
def test_one_cloud_has_no_structure(kind):
    tables = (scaled(CLOUDS[kind](np.random.default_rng(seed))) for seed in range(100, 110))
    assert sum(structure_of(ValleyFinder.of(x)) in ("cloud", "continuum") for x in tables) >= 9


def test_a_gradient_is_a_continuum_and_a_ball_is_not():
    for kind, expected in (("gradient", "continuum"), ("gaussian", "cloud")):
        assert structure_of(ValleyFinder.of(CLOUDS[kind](np.random.default_rng(1)))) == expected


@pytest.mark.parametrize(
    ("sizes", "width", "apart"),
    [([8] * 3, 3, 12), ([1000, 30, 10], 3, 8), ([20] * 30, 2, 9), ([15] * 3, 400, 25)],
)
def test_separated_groups_have_valleys(sizes, width, apart):
    x, classes = in_a_line(np.random.default_rng(0), sizes, width, apart)
    valleys = valleys_of(x, classes)
    assert valleys.strongest >= 1 and not valleys.touching


def test_the_halves_of_a_group_touch():
    x, classes = in_a_line(np.random.default_rng(0), [100] * 3, 2, 10)
    classes[(classes == 1) & (x[:, 0] > np.median(x[:, 0]))] = 3
    valleys = valleys_of(x, classes)
    assert valleys.touching == ((1, 3),) and valleys.weakest < 1 < valleys.strongest


@pytest.mark.parametrize("make", [make_moons, lambda *a, **k: make_circles(*a, factor=0.5, **k)])
def test_valleys_may_be_bent(make):
    x, classes = make(400, noise=0.05, random_state=0)
    assert valleys_of(x, classes).weakest > 1


@pytest.mark.parametrize("angle", [np.pi, 2 * np.pi])
def test_an_arch_or_a_ring_that_is_cut_in_two_has_no_valley(angle):
    rng = np.random.default_rng(0)
    along = rng.uniform(0, angle, 600)
    x = np.c_[np.cos(along), np.sin(along)] + rng.normal(0, 0.05, (600, 2))
    assert valleys_of(x, (along > angle / 2).astype(int)).strongest < 1


@pytest.mark.parametrize("made_equal", [np.rint, lambda x: np.maximum(x, 2)])
def test_groups_stay_apart_where_their_values_are_equal(made_equal):
    classes = np.repeat([0, 1, 2], 60)
    x = made_equal(6 * np.eye(3)[classes] + np.random.default_rng(0).normal(0, 0.4, (180, 3)))
    assert valleys_of(x, classes).weakest >= 1


def test_a_narrow_valley_shows_among_evenly_spaced_rows(labelled):
    x, classes = labelled("flame")
    assert valleys_of(scaled(x), classes).strongest >= 1


def test_rows_that_are_in_no_cluster_still_fill_the_valley():
    x = np.random.default_rng(0).random((600, 2))
    labels = np.where(np.abs(x[:, 0] - 0.5) < 0.1, -1, x[:, 0] > 0.5)
    assert valleys_of(x, labels).strongest < 1


def test_latent_classes_are_structure():
    rng = np.random.default_rng(0)
    typical = rng.integers(0, 3, (3, 8))[rng.integers(0, 3, 300)]
    answers = np.where(rng.random((300, 8)) < 0.4, rng.integers(0, 3, (300, 8)), typical)
    assert structure_of(ValleyFinder.of(indicators(answers))) in ("groups", "uneven")


@pytest.mark.parametrize("draw", ["uniform", "normal", "exponential"])
def test_chance_seldom_makes_two_peaks(draw):
    rng, side = np.random.default_rng(0), np.arange(100) >= 50
    lines = np.sort(getattr(rng, draw)(size=(200, 100)))
    assert np.mean([valley_strength(line, 50) >= 1 for line in lines]) <= 0.03
    assert np.mean([two_gaussians_strength(line, side) >= 1 for line in lines]) <= 0.03


@settings(max_examples=30)
@given(st.integers(0, 999), st.integers(3, 60), st.integers(3, 60), st.floats(0, 10))
def test_a_valley_looks_the_same_from_both_sides_and_in_any_unit(seed, first, second, apart):
    line = in_a_line(np.random.default_rng(seed), [first, second], 1, apart)[0][:, 0]
    assert valley_strength(7 - 30 * line, second) == pytest.approx(valley_strength(line, first))


def test_copies_count_once_but_equal_answers_all_count():
    rng = np.random.default_rng(0)
    assert len(without_copies(rng.normal(size=(40, 3))[np.r_[0:40, 0:9, 0:5]])) == 40
    assert len(without_copies(rng.integers(1, 6, (300, 2)).astype(float))) == 300


def test_it_can_be_cancelled():
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        structure_of(ValleyFinder.of(np.random.default_rng(0).random((99, 2))), progress)
