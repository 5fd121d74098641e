import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import engine
from engine.core.examples import EXAMPLES

PAGE = Path(__file__).resolve().parents[2] / "docs/python.md"


def test_every_name_is_there():
    assert all(getattr(engine, name) for name in engine.__all__)
    assert set(engine.__all__) <= set(dir(engine))
    assert not hasattr(engine, "absent")


def test_arrays_frames_and_files_give_the_published_result(iris):
    frame = pd.DataFrame(iris[0], columns=list("abcd"))
    for data in (iris[0], iris[0].tolist(), frame, EXAMPLES[2].path, str(EXAMPLES[2].path)):
        result = engine.cluster(data, method="fcm", clusters=3, scale="none")
        assert result.objective == pytest.approx(60.5057, abs=1e-4)
        assert (result.centers.shape, result.memberships.shape) == ((3, 4), (150, 3))
        np.testing.assert_allclose(result.predict(iris[0]), result.memberships, atol=1e-9)
        np.testing.assert_allclose(engine.predict(result, data).memberships, result.memberships)


def test_a_run_from_given_centers_follows_the_formulas_and_changes_no_argument(iris):
    x, start = iris[0].copy(), iris[0][[0, 60, 120]] + 0.01
    result = engine.cluster(x, start_centers=start, scale="none", fuzzifier=2, tol=0, max_iter=7)
    np.testing.assert_array_equal(x, iris[0])
    np.testing.assert_array_equal(start, iris[0][[0, 60, 120]] + 0.01)
    assert result.iterations == 7
    inverse = 1 / np.square(x[:, None] - result.centers).sum(2)
    np.testing.assert_allclose(result.memberships, inverse / inverse.sum(1)[:, None], atol=1e-9)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda x: engine.cluster(x, n_clusters=3), "clusters"),
        (lambda x: engine.cluster(x, fuzzifier=1), "above 1"),
        (lambda x: engine.cluster(x, transpose=True), "only when a file is read"),
        (lambda x: engine.cluster(x, lang="fr"), "en, zh"),
        (lambda x: engine.cluster(x, lang="zh", clusters=0), "聚类数"),
        (lambda x: engine.cluster(None), "rows|table"),
        (lambda x: engine.cluster("absent.csv"), "absent.csv"),
        (lambda x: engine.choose(x, range(1, 5)), "from 2"),
        (lambda x: engine.compare(x, []), "fcm"),
    ],
)
def test_bad_input_is_a_value_error(iris, call, words):
    with pytest.raises(ValueError, match=words):
        call(iris[0])


def test_work_can_be_cancelled(iris):
    progress = engine.Progress(lambda share, stage: progress.cancel())
    with pytest.raises(engine.Cancelled):
        engine.cluster(iris[0], progress=progress)


def test_the_documented_code_works(tmp_path, monkeypatch):
    shutil.copy(EXAMPLES[0].path, tmp_path)
    monkeypatch.chdir(tmp_path)
    code = "\n".join(re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL))
    names = {}
    exec(code.replace("from fuzzydesk import engine", "import engine"), names)
    assert names["result"].stability
    assert len(pd.read_excel("clusters.xlsx", "Memberships")) == 120
