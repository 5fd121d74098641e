"""One typical value for each cluster and column, and the same wherever people read it."""

from decimal import ROUND_HALF_UP, Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.core.formats import format_number
from engine.core.messages import set_language, tr
from engine.presentation.paragraph import methods_paragraph
from engine.presentation.tables.clusters import centers_listing, summary_listing
from engine.presentation.tables.differences import (
    categories_listing,
    differences_listing,
    means_listing,
    shares_listing,
)
from engine.presentation.tables.profile import (
    money_listing,
    profile_listing,
    profile_views,
)
from engine.presentation.tables.studies import intervals_listing


def as_frame(listing):
    return pd.DataFrame(listing.rows, columns=listing.headers)


def profile_row(result, name):
    return next(row for row in result.description.profile if row.column.name == name)


def customers(seed=0, rows=150):
    rng, kind = np.random.default_rng(seed), np.arange(rows) % 3
    return pd.DataFrame(
        {
            "Noise": rng.normal(size=rows),
            "Spending": np.exp(3 + 2 * kind + rng.normal(0, 0.4, rows)),
            "Age": rng.normal(30 + 10 * kind, 6).round(),
            "Children": rng.binomial(3, 0.2 + 0.2 * kind),
            "Replied": ((kind == 2) & (rng.random(rows) < 0.6)).astype(int),
            "Area": np.where((kind == 0) | (rng.random(rows) < 0.1), "rural", "urban"),
        }
    )


def segments(frame, **options):
    plain = {"method": "fcm", "clusters": 3, "column_transform": {"Spending": "log"}}
    return engine.cluster(frame, **plain | {"features": [*frame.columns[:5]]} | options)


@given(st.integers(0, 99), st.sampled_from(["en", "zh"]))
def test_the_profile_the_cards_and_the_summary_give_the_same_values(seed, language):
    set_language(language)
    frame = customers(seed)
    frame.loc[seed, "Spending"] *= 500
    frame.loc[seed + 1 : seed + 6, "Age"] = np.nan
    result = segments(frame)
    groups, listing = frame.groupby(result.labels), profile_listing(result)
    rows = {row[0]: row[1:] for row in listing.rows}
    for name, statistic in (("Spending", "median"), ("Age", "median"), ("Children", "mean")):
        expected = [*groups[name].agg(statistic), frame[name].agg(statistic)]
        assert rows[name] == pytest.approx(expected)
    assert rows["Replied"][:3] == pytest.approx([*groups.Replied.mean()])
    shown = {texts[0]: texts[1:] for texts in listing.texts()}
    for k, portrait in enumerate(result.description.clusters):
        for trait in portrait.traits:
            assert result.summary.typical[k, trait.feature] == rows[trait.row.title][k]
            own, overall = shown[trait.row.title][k], shown[trait.row.title][-1]
            assert own in str(trait.fact)
            assert overall in str(trait.fact) or trait.rest is not None or trait.level == "medium"


def test_what_matters_comes_first_with_categories_among_it_and_shaded():
    frame = customers()
    result = segments(frame, features=["Spending"])
    listing = profile_listing(result)
    titles = [row[0].replace("\xa0†", "") for row in listing.rows]
    assert titles[0] == "Spending" and titles[-1] == "Noise"
    assert 0 < titles.index("Area: urban") < titles.index("Children")
    shares = (frame.Area == "urban").groupby(result.labels).mean()
    assert listing.texts()[titles.index("Area: urban")][1:4] == [f"{s:.1%}" for s in shares]
    for row, shades in zip(listing.rows, listing.shades, strict=True):
        assert (np.diff(np.array(shades[1:4])[np.argsort(row[1:4])]) >= 0).all()
    assert min(listing.shades[0]) < -0.5 < 0.5 < max(listing.shades[0])
    assert np.abs(listing.shades[-1]).max() < 0.3
    part = listing.part([titles.index("Area: urban")], [0, 2])
    assert part.texts()[0][1] == f"{shares[1]:.1%}" and part.column_clusters == (None, 1)


def test_each_cluster_has_facts_and_a_name_of_its_own():
    result = segments(customers(), features=["Spending"])
    order = np.argsort(result.centers[:, 0])
    names = [result.description.suggested_names[k] for k in order]
    assert names == ["Low Spending", "Medium Spending", "High Spending"]
    line = profile_row(result, "Spending")
    fact = f"Spending {line.values[order[2]]:,.0f}, against {line.overall:.0f} overall"
    assert str(result.description.clusters[order[2]].facts[0]) == fact


def test_a_cluster_of_most_rows_is_compared_with_the_others():
    x = np.concatenate([np.arange(21.0), 200 + np.arange(7.0)])
    result = engine.cluster(pd.DataFrame({"Cl": x}), method="kmeans", clusters=2)
    assert [str(one.facts[0]) for one in result.description.clusters] == [
        "Cl 10.0, against 203.0 in the others",
        "Cl 203.0, against 13.5 overall",
    ]


def test_shares_of_the_total_are_for_amounts():
    frame = customers()
    result = segments(frame)
    expected = frame["Spending"].groupby(result.labels).sum() / frame["Spending"].sum()
    shares = as_frame(summary_listing(result)).groupby("Feature")["Share of total"]
    assert [*shares.get_group("Spending")] == pytest.approx([*expected])
    assert shares.count()[["Noise", "Age"]].tolist() == [0, 0]
    sizes, spending = money_listing(result).rows
    assert sizes[1:] == pytest.approx(result.sizes / 150)
    assert spending[1:] == pytest.approx([*expected])
    assert all(view(result).rows for view in profile_views(result).values())


def test_the_center_of_a_yes_or_no_column_is_a_share():
    result = segments(customers(), method="gg")
    listing = centers_listing(result)
    column = listing.headers.index("Replied")
    assert sorted(texts[column] for texts in listing.texts())[0] == "0.0%"
    assert all(row[column] == 0 or row[column] > 1e-9 for row in listing.rows)


def test_it_is_a_share_after_a_logarithm_too():
    frame = customers()
    result = segments(frame, method="kmeans", column_transform={"Replied": "log"})
    shares = frame.Replied.groupby(result.labels).mean()
    assert [*as_frame(centers_listing(result)).Replied] == pytest.approx([*shares])


@pytest.mark.parametrize(("rule", "counts_as"), [("half", 0.25), ("zero", 0)])
def test_a_mostly_censored_column_counts_as_in_the_clustering(rule, counts_as):
    frame = customers()[["Spending", "Age"]]
    detected = np.arange(150) % 10 == 2
    numbers = pd.Series(np.where(detected, np.arange(150) / 10 + 1, counts_as))
    frame["As"] = numbers.astype(object).where(detected, "<0.5")
    for kept in ({"features": ["Spending", "Age", "As"]}, {"features": ["Spending", "Age"]}):
        result = segments(frame, censored=rule, **kept)
        listings = [differences_listing(result)] + [summary_listing(result)] * (
            "As" in result.features
        )
        for listing in listings:
            table = as_frame(listing).query("Feature == 'As'")
            assert [*table.Mean] == pytest.approx([*numbers.groupby(result.labels).mean()])
            assert [*table.Count] == [*result.sizes]
            assert [*table.Censored] == [*pd.Series(~detected).groupby(result.labels).sum()]
        mostly = pd.Series(~detected).groupby(result.labels).mean() > 0.5
        cells = profile_row(result, "As").cells
        assert [cell == "<0.5" for cell in cells] == [*mostly, True]
        assert "As 135" in means_listing(result).note


def dependent_results():
    rng = np.random.default_rng(0)
    east, north = (line.ravel() * 10.0 for line in np.mgrid[:20, :20])
    field = pd.DataFrame({"easting": 5e5 + east, "northing": 4e6 + north})
    field["EC"], field["Yield"] = east + rng.normal(0, 5, 400), np.sin((east + north) / 90)
    field["Soil"] = np.where(north < 90, "clay", "sand")
    yield engine.cluster(field, zones=True, clusters=2, features=["EC"])
    wells = customers().assign(Well=[f"W{k % 30}" for k in range(150)])
    yield segments(wells)
    yield segments(wells.assign(Date=[f"202{k // 30}-05-01" for k in range(150)]))
    place = np.arange(150) % 30
    yield segments(customers().assign(Longitude=110 + place / 7, Latitude=30 + place / 9))
    regions = {"Province": [f"P{chr(65 + k % 15)}x" for k in range(150)]}
    yield segments(customers().assign(**regions, Year=2010 + np.arange(150) // 15))


def test_rows_that_are_not_independent_get_no_p_and_no_letters():
    for result in dependent_results():
        table = as_frame(differences_listing(result))
        assert table[["p (ANOVA)", "p (Kruskal-Wallis)", "Letters"]].isna().all(axis=None)
        assert table[["Mean", "η²"]].notna().all(axis=None)
        assert result.differences.p.isna().all()
        assert as_frame(categories_listing(result)).p.isna().all()
        for listing in (means_listing(result), shares_listing(result, 6)):
            assert "p" not in listing.headers and "not independent" in listing.note
        assert "ANOVA" not in methods_paragraph(result)
    assert intervals_listing(engine.stability(result)) is None
    assert segments(customers()).differences.p.notna().all()


@pytest.mark.parametrize("method", ["gg", "gk", "fcm", "kmeans"])
def test_typical_rows_are_nearest_to_the_center(iris, method):
    x = iris[0]
    result = engine.cluster(x, method=method, clusters=3, leave_out=[1, 2])
    for k, rows in enumerate(result.typical):
        distances = np.linalg.norm((x - result.centers[k]) / x[2:].std(0), axis=1)
        nearest = np.sort(distances[result.labels == k])[:3]
        assert distances[rows] == pytest.approx(nearest) and (result.labels[rows] == k).all()


def test_an_unusual_row_is_never_typical():
    x = np.random.default_rng(0).normal(size=(60, 2))
    x[:2, 0] = 900, 1000
    result = engine.cluster(x, method="kmeans", clusters=2, scale="none")
    assert result.unusual[:2].all() and result.sizes.tolist() == [58, 2]
    assert len(result.typical[0]) == 3 and result.typical[1] == []


@given(st.integers(0, 2000))
def test_a_share_is_rounded_as_excel_shows_it(count):
    for rows in (count, 663):
        expected = (Decimal(rows) / 20).quantize(Decimal("0.1"), ROUND_HALF_UP)
        assert format_number(rows / 2000, "percent") == f"{expected}%"
        assert tr("{share:.1%}", share=rows / 2000) == f"{expected}%"
