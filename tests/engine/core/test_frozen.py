import numpy as np
import pytest

import engine


def test_later_edits_of_an_array_do_not_reach_the_value_for_a_new_gap():
    x = np.random.default_rng(0).normal(size=(51, 2))
    middle, result = np.median(x[:, 1]), engine.cluster(x, method="fcm", clusters=2)
    x += 100
    assert result.predict([[0.5, np.nan]]) == pytest.approx(result.predict([[0.5, middle]]))
