import pytest

import engine


@pytest.mark.parametrize("results", ["簇,隶属度 1,隶属度 2", "聚类,第1类隶属度,第2类隶属度"])
def test_chinese_result_columns_of_any_release_are_no_features(tmp_path, results):
    rows = (f"{k * 1.7 % 5:.2f},{k * 2.3 % 7:.2f},{k % 2 + 1},0.{k}1,0.{k}9" for k in range(9))
    (path := tmp_path / "结果.csv").write_text("\n".join([f"钙,镁,{results}", *rows]), "utf-8-sig")
    assert engine.cluster(path, method="fcm", clusters=2).features == ("钙", "镁")
