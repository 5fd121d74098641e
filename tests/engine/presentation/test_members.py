import numpy as np
import pandas as pd
import pytest

import engine
from engine.presentation.tables import clusters as cluster_tables
from engine.presentation.tables import members
from engine.presentation.tables.studies import comparison_listing


@pytest.fixture(scope="module")
def named(iris):
    frame = pd.DataFrame(iris[0], columns=[*"abcd"])
    frame.insert(0, "Sample", ["=A1", "007", *(f"S{k}" for k in range(3, 151))])
    return frame, engine.cluster(frame, method="fcm", clusters=3)


def test_the_sheet_has_every_row_once_under_its_cluster(named, tmp_path):
    frame, result = named
    engine.export(result, tmp_path / "out.xlsx")
    sheet = pd.read_excel(tmp_path / "out.xlsx", "Members", dtype={"Sample": str})
    assert list(sheet) == ["Cluster", "Sample", "Source row", "Membership"]
    assert sheet.equals(sheet.sort_values(["Cluster", "Membership"], ascending=[True, False]))
    by_name = sheet.set_index("Sample").loc[frame.Sample]
    assert np.array_equal(by_name.Cluster, result.labels + 1)
    assert by_name.Membership.to_numpy() == pytest.approx(result.memberships.max(1))


def test_a_long_list_says_that_it_is_cut(named, monkeypatch):
    frame, result = named
    monkeypatch.setattr(members, "MOST_LISTED", 10)
    monkeypatch.setattr(members, "MOST_NAMED", 2)
    listing = members.members_listing(result)
    assert len(listing.rows) == 30 and "10 surest" in listing.note
    first, second = frame.Sample[np.argsort(-result.memberships[:, 0])[:2]]
    rest = result.sizes[0] - 2
    assert members.roster_listing(result, 4).rows[0][2] == f"{first}, {second} and {rest} more"


def test_a_comparison_gives_each_rows_cluster_and_each_methods_numbers(named):
    frame, result = named
    comparison = engine.compare(frame, ["kmeans", "fcm", "gk"], clusters=3)
    result = result.having(comparison=comparison)
    whole = members.compared_rows_listing(result)
    clusters = np.array([row[2:] for row in whole.rows])
    assert [row[0] for row in whole.rows] == list(frame.Sample)
    assert np.array_equal(clusters[:, 1], result.labels + 1)
    alone = engine.cluster(frame, method="gk", clusters=3)
    assert len(set(zip(clusters[:, 2], alone.labels, strict=True))) == 3
    disputed = members.compared_rows_listing(result, 4)
    assert [row[0] for row in disputed.rows] == list(frame.Sample[np.ptp(clusters, axis=1) > 0])
    listing = comparison_listing(comparison)
    row = dict(zip(listing.headers, listing.rows[2], strict=True))
    assert row["Iterations"] == alone.iterations
    assert row["Partition coefficient"] == pytest.approx(np.square(alone.memberships).sum() / 150)
    assert row["Partition entropy"] == pytest.approx(alone.indices["entropy"])


def test_centers_after_a_logarithm_say_why_they_differ_from_the_means(named):
    frame, plain = named
    logged = engine.cluster(frame, method="fcm", clusters=3, transform="log")
    assert "geometric" in cluster_tables.centers_listing(logged).note
    assert not cluster_tables.centers_listing(plain).note
