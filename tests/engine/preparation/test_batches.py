"""Batches that were measured on different columns, and rows in which nothing was measured."""

import numpy as np
import pandas as pd
import pytest

import engine

FIXED = {"method": "fcm", "clusters": 2}


@pytest.fixture
def batches():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 7)), columns=list("abcdefg"))
    frame.loc[26:, ["a", "b", "c", "d"]] = np.nan
    frame.loc[:25, ["e", "f", "g"]] = np.nan
    return frame


@pytest.mark.parametrize("shared", [[], ["z"]])
def test_the_largest_block_is_clustered_and_the_other_offered(batches, shared):
    batches = batches.assign(**dict.fromkeys(shared, np.arange(50.0) ** 2))
    batches.loc[3, "b"] = np.nan
    result = engine.cluster(batches, **FIXED)
    assert (list(result.features), np.count_nonzero(result.labels >= 0)) == ([*"abcd", *shared], 26)
    (offer,) = (notice for notice in result.notices if notice.code == "other_batch")
    other = engine.cluster(batches, **FIXED, **offer.fix.changes)
    assert (list(other.features), np.count_nonzero(other.labels >= 0)) == ([*"efg", *shared], 24)
    assert "values_filled" not in [notice.code for notice in other.notices]


def test_gaps_that_fall_at_random_are_no_batches():
    random = np.random.default_rng(0)
    data = np.where(random.random((200, 6)) < 0.5, np.nan, random.normal(size=(200, 6)))
    with pytest.raises(engine.InputError, match="over 30% missing"):
        engine.cluster(data, **FIXED)


def test_a_row_with_only_codes_and_constants_is_left_out(batches):
    frame = batches.loc[:25, ["a", "b", "c"]].assign(level=2.5, soil=["x", "y"] * 13)
    frame.loc[4, ["a", "b", "c"]] = np.nan
    result = engine.cluster(frame, features=list(frame), **FIXED)
    assert np.flatnonzero(result.labels < 0).tolist() == [4]
