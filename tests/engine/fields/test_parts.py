import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

import engine
from benchmarks.waters import errors, waters
from engine.core.examples import EXAMPLES
from engine.core.messages import InputError, set_language
from engine.core.progress import Cancelled, Progress
from engine.fields.mixtures.listings import parts_in_words
from engine.fields.mixtures.sources import parts_of, sources_of
from engine.fields.mixtures.unmixing import unmix

WELLS = EXAMPLES[0].path
IONS = ["Ca", "Mg", "Na", "K", "Cl", "SO4", "HCO3", "NO3", "F"]


def fitted(table, clusters, **options):
    return engine.cluster(table, method="fcm", clusters=clusters, transform="log", **options)


def noisy(sources, each=30):
    rows = np.repeat(sources, each, 0)
    return rows * np.random.default_rng(0).lognormal(0, 0.1, rows.shape)


def undetermined(result):
    assert result.parts is None and result.misfit is None
    return next(n.text for n in result.notices if n.code == "parts_undetermined")


def optimized(row, sources):
    """The best that SLSQP finds, from equal parts and from each source alone."""
    count = len(sources)
    runs = (
        minimize(
            lambda p: np.nansum(np.square(row / (p @ sources) - 1)),
            start,
            method="SLSQP",
            bounds=[(0, 1)] * count,
            constraints={"type": "eq", "fun": lambda p: p.sum() - 1},
            options={"ftol": 1e-12},
        )
        for start in (np.full(count, 1 / count), *np.eye(count))
    )
    return min((run for run in runs if run.success), key=lambda run: run.fun)


@given(st.integers(0, 10_000), st.integers(2, 5), st.floats(0, 0.3), st.booleans())
def test_parts_agree_with_a_general_optimizer(seed, count, noise, gap):
    rng = np.random.default_rng(seed)
    sources = rng.lognormal(rng.uniform(-3, 6, 8), 1, (count, 8))
    row = rng.dirichlet(np.full(count, 0.4)) @ sources * rng.lognormal(0, noise, 8)
    row[0] = np.nan if gap else row[0]
    (parts,), (misfit,) = unmix(row[None], sources)
    best = optimized(row, sources)
    np.testing.assert_allclose(parts, best.x, atol=0.002)
    assert misfit == pytest.approx(np.sqrt(best.fun / (8 - gap)), abs=1e-4)
    assert parts.min() >= 0 and parts.sum() == pytest.approx(1)


def test_it_finds_no_better_parts_for_real_waters_that_fit_poorly(shared_data):
    result = fitted(shared_data / "files" / "hindon_lab_report.xlsx", 4)
    sources = sources_of(result)
    rows = np.argsort(-result.misfit)[:12]
    for row, x in zip(rows, sources.amounts.values(result.table, rows), strict=True):
        errors = x / (result.parts[row] @ sources.compositions) - 1
        assert np.nansum(np.square(errors)) <= optimized(x, sources.compositions).fun + 1e-4


def test_generated_mixtures_are_found_within_six_percent():
    found = []
    for seed in range(200, 212):
        table, true = waters(seed, 2 + seed % 4)
        found += [*errors(fitted(table, true.shape[1]).parts, true)[true.max(1) < 1]]
    assert np.mean(found) < 0.06


def test_a_trace_of_seawater_is_a_trace():
    fresh = np.array([(60, 9, 11, 1.4, 13, 18, 215), (16, 7, 178, 3, 48, 14, 440)])
    sea = np.array([412, 1290, 10770, 399, 19350, 2712, 142])
    rows = np.vstack([noisy(fresh), 0.99 * fresh[0] + 0.01 * sea, sea])
    table = pd.DataFrame(rows, columns=IONS[:7]).assign(
        Sample=[*(f"W{k}" for k in range(61)), "Sea"]
    )
    without = fitted(table, 2, leave_out=[62])
    assert without.misfit[60] > 0.5 and np.isnan(without.parts[61]).all()
    result = fitted(table, 2, leave_out=[62], sources="Sea")
    np.testing.assert_array_equal(result.labels, without.labels)
    assert result.parts[60, 2] == pytest.approx(0.01, abs=0.001) and result.misfit[60] < 0.05
    as_cluster = fitted(table.drop(60), 3, sources="Sea")
    np.testing.assert_allclose(as_cluster.parts[-1], (0, 0, 1), atol=1e-6)
    with pytest.raises(InputError, match="Ocean"):
        _ = fitted(table, 2, sources="Ocean").parts


def test_major_ions_are_unmixed_alone():
    table = waters(1)[0].set_axis(IONS, axis=1)
    wider = fitted(table.assign(pH=np.linspace(6.9, 7.1, 180), Fe=table.Ca / 100), 3)
    assert [c.name for c in sources_of(wider).amounts.columns] == [
        *IONS[:4], "Cl", "SO4", "HCO3", "NO3", "F"
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("change", "columns"),
    [
        (lambda t: t, 9),
        (lambda t: t.to_numpy(), 9),
        (lambda t: t.set_axis([*"abcdefg", "pH", "Temperature"], axis=1), 7),
        (lambda t: t.assign(**{"pH": t.iloc[:, 0] ** 0.1, "Depth (m)": t.iloc[:, 1] + 3}), 9),
        (lambda t: t.rename(columns=lambda name: name.replace("mg/L", "%")), 9),
        (lambda t: t.rename(columns=lambda name: name.replace("mg/L", "cm")), 0),
        (lambda t: t - t.mean(), 0),
        (lambda t: np.c_[t, np.arange(180) % 5], 0),
    ],
)
def test_only_amounts_have_parts(change, columns):
    result = engine.cluster(change(waters(1)[0]), method="fcm", clusters=3)
    if columns:
        assert len(sources_of(result).amounts.columns) == columns
        assert result.parts.shape == (180, 3)
    else:
        assert result.parts is None and result.misfit is None and not result.field_notices


def test_a_solute_that_reacts_is_left_out():
    table, true = waters(2)
    table["Nitrate (mg/L)"] = np.random.default_rng(0).lognormal(0, 2, 180)
    result = fitted(table, 3)
    assert sources_of(result).erratic == ("Nitrate (mg/L)",)
    assert errors(result.parts, true).mean() < 0.04 and result.misfit.max() < 0.3


def test_zeros_limits_and_gaps_leave_parts_that_add_up():
    table, true = waters(3)
    table = table.astype(object)
    table.iloc[:5, 0], table.iloc[5:9, 1], table.iloc[9:20, 2] = 0, "<0.01", None
    table.iloc[20, 1:] = None
    result = fitted(table, 3)
    assert np.isnan(result.parts[20]).all()
    np.testing.assert_allclose(np.delete(result.parts, 20, 0).sum(1), 1)
    assert errors(result.parts[21:], true[21:]).mean() < 0.05


def test_parts_that_cannot_be_determined_are_not_given():
    a, b = np.array([(100, 10, 30, 5), (10, 100, 5, 40)])
    between = fitted(noisy([a, a, a, b, b, (a + b) / 2]), 3)
    assert "type 3 is nearly a mixture" in undetermined(between)
    corners = [(1, 1), (1, 9), (9, 1), (9, 9)]
    assert "4 sources need at least 3 columns" in undetermined(fitted(noisy(corners), 4))
    square = [(x, y, 10 - x, 10 - y) for x, y in corners]
    assert "nearly a mixture" in undetermined(fitted(noisy(square), 4))


def test_new_rows_are_parts_of_the_saved_sources(tmp_path):
    table, true = waters(4)
    result = fitted(table, 3)
    engine.save(result, tmp_path / "a.fuzzydesk")
    rows = np.flatnonzero(true.max(1) < 1)[:4]
    new = engine.predict(engine.load(tmp_path / "a.fuzzydesk"), table.iloc[rows, ::-1])
    np.testing.assert_allclose(new.parts, result.parts[rows], atol=1e-9)
    np.testing.assert_allclose(new.misfit, result.misfit[rows])
    engine.export(new, tmp_path / "new.xlsx")
    sheet = pd.read_excel(tmp_path / "new.xlsx", "Parts")
    np.testing.assert_allclose(sheet.filter(like="Type"), new.parts)


def test_the_example_has_mixtures_and_seawater(tmp_path):
    result = fitted(WELLS, 4, features=IONS, set_aside=[7, 25])
    engine.export(result, tmp_path / "out.xlsx")
    sheet = pd.read_excel(tmp_path / "out.xlsx", "Parts").set_index("Sample")
    np.testing.assert_allclose(sheet.filter(like="Type"), result.parts)
    np.testing.assert_allclose(sheet.Misfit, result.misfit)
    assert {"GW-002", "GW-020"} <= set(sheet.index[sheet.Remark == "not explained"])
    mixtures = sheet[sheet.Remark == "mixture"]
    assert 15 <= len(mixtures) <= 30
    for _, row in mixtures.iterrows():
        main = row.filter(like="Type").astype(float)
        assert row.Parts.startswith(f"{main.max():.0%} {main.idxmax().lower()}, ")
    fix = next(notice.fix for notice in result.notices if notice.code == "further_source")
    assert fix.changes == {"sources": ["GW-020"]}
    marine = fitted(WELLS, 4, features=IONS, set_aside=[7, 25], **fix.changes)
    chloride = marine.table.column("Cl").values
    assert marine.parts[1, 4] == pytest.approx(chloride[1] / chloride[19], abs=0.06)
    assert not marine.parts[:, marine.labels[1]].any()
    assert "cluster_is_mixture" in [notice.code for notice in marine.notices]
    even = mixtures.filter(like="Type").max(axis=1).idxmin()
    assert "nearly a mixture" in undetermined(fitted(WELLS, 4, features=IONS, sources=even))


def test_too_many_clusters_are_offered_a_way_out():
    result = fitted(WELLS, 6, features=IONS, set_aside=[7, 25])
    fix = next(notice.fix for notice in result.notices if notice.code == "parts_undetermined")
    assert fix.changes == {"clusters": 4}


def test_the_hydrogeologists_job_on_the_example():
    """With the program's own offers alone."""

    def taken(result, code):
        return next(n.fix.changes for n in (*result.offers, *result.notices) if n.code == code)

    whole = engine.cluster(WELLS)
    types = engine.cluster(WELLS, **taken(whole, "major_ions"))
    assert (whole.clusters, types.clusters) == (4, 4)
    assert {str(row.name) for row in types.unusual_rows} >= {"GW-002", "GW-020"}
    assert 15 <= parts_of(types).mixed.sum() <= 30
    assert taken(types, "further_source") == {"sources": ["GW-020"]}


def test_parts_in_chinese():
    result = fitted(noisy([(100, 10, 30), (10, 100, 5)]), 2)
    set_language("zh")
    assert parts_in_words(result, np.arange(1))[0].startswith("第")


def test_parts_wait_until_they_are_wanted_and_can_be_cancelled(monkeypatch):
    table, _ = waters(0, 3, 20_000)
    with monkeypatch.context() as patch:
        patch.setattr("scipy.optimize.nnls", None)
        result = fitted(table, 3).precompute()
    progress = Progress(lambda share, _: share > 0 and progress.cancel())
    with pytest.raises(Cancelled):
        parts_of(result, progress)
