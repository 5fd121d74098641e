import pickle

import numpy as np
import pytest

import engine
from engine.core.frozen import LazyDict


def test_a_lazy_value_is_worked_out_once_and_travels_to_another_process():
    asked = []
    lazy = LazyDict(["a", "bc"], lambda name: asked.append(name) or len(name))
    assert (list(lazy), asked) == (["a", "bc"], [])
    assert (lazy["bc"], lazy["bc"], lazy.get("d"), asked) == (2, 2, None, ["bc"])
    assert pickle.loads(pickle.dumps(lazy)) == {"a": 1, "bc": 2}


def test_later_edits_of_an_array_do_not_reach_the_value_for_a_new_gap():
    x = np.random.default_rng(0).normal(size=(51, 2))
    middle, result = np.median(x[:, 1]), engine.cluster(x, method="fcm", clusters=2)
    x += 100
    assert result.predict([[0.5, np.nan]]) == pytest.approx(result.predict([[0.5, middle]]))
