import numpy as np
import pandas as pd
import pytest

import engine
from engine.presentation.tables.profile import money_listing


def shares(names):
    frame = pd.DataFrame(
        np.random.default_rng(0).lognormal(size=(90, 3)) * [1, 5, 20], columns=names
    )
    result = engine.cluster(frame, method="fcm", clusters=3)
    return frame.sum(axis=1).groupby(result.labels).sum(), money_listing(result).rows


def test_neither_counts_nor_amounts_per_person_are_sums_of_money():
    rows = shares(["Revenue", "Number of purchases", "Revenue per person"])[1]
    assert [row[0] for row in rows] == ["Rows", "Revenue"]


@pytest.mark.parametrize(
    "duration", ["Days since purchase", "Purchase gap (weeks)", "Sales 间隔天数"]
)
def test_a_duration_has_no_total(duration):
    rows = shares(["Revenue", duration, "Sales in 30 days"])[1]
    assert [row[0] for row in rows] == ["Rows", "Sales in 30 days", "Revenue"]


def test_the_parts_of_a_spending_are_added_up():
    totals, rows = shares(["MntWine", "MntFish", "MntMeat"])
    assert rows[1][0] == "All 3 together"
    np.testing.assert_allclose(rows[1][1:], totals / totals.sum())


@pytest.mark.parametrize(
    "names", [["Revenue", "Cost", "Profit"], ["Spent online", "Spent in store", "Total spent"]]
)
def test_other_sums_of_money_are_not(names):
    assert {row[0] for row in shares(names)[1]} == {"Rows", *names}
