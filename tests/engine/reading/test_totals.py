"""Rows of totals are left out, and rows that only resemble them are not."""

import numpy as np
import pytest

HEADER = ["Site", "pH", "EC", "Ca"]


def summary(name, rows, statistic, digits=2):
    return [name, *statistic(np.array([row[1:] for row in rows]), 0).round(digits).tolist()]


@pytest.mark.parametrize("name", ["Total", "合 计", "Mean", "平均值", "Summe:", "Basin", None])
@pytest.mark.parametrize("statistic", [np.sum, np.mean])
@pytest.mark.parametrize("first", [False, True])
def test_a_summary_at_either_end(read, samples, name, statistic, first):
    total = summary(name, samples, statistic)
    rows = [HEADER, total, *samples] if first else [HEADER, *samples, total]
    table = read(rows)
    assert [table.row_name(row) for row in range(len(table))] == [row[0] for row in samples]
    assert [row.source_row for row in table.skipped] == [2 if first else 14]
    (notice,) = table.notices
    assert notice.code == "row_left_out"
    assert len(read(rows, **notice.fix.changes)) == 13


def test_a_block_of_statistics_and_limits(read, samples):
    statistics = {"Min": np.min, "Max": np.max, "Mean": np.mean, "SD": np.std}
    block = [summary(name, samples, statistic) for name, statistic in statistics.items()]
    table = read([HEADER, *samples, [], *block, ["WHO limit", 8.5, 1500, 200]])
    assert (len(table), len(table.skipped)) == (12, 5)
    assert len(read([HEADER, *samples, *block[:2]])) == 12
    unnamed = [summary(None, samples, np.sum), summary(None, samples, np.mean)]
    assert len(read([HEADER, *samples, *unnamed])) == 12


def test_a_total_in_the_column_of_serial_numbers(read, samples):
    rows = [[number, *row[1:]] for number, row in enumerate(samples, 1)]
    table = read([["k", *HEADER[1:]], *rows, summary("Total", samples, np.sum)])
    assert (len(table), table.columns[0].role) == (12, "id")
    assert "words_as_gaps" not in [notice.code for notice in table.notices]


@pytest.mark.parametrize(
    "names", [("小计", "小计"), ("Total", "Total"), ("Total east", "Total west")]
)
def test_subtotals(read, samples, names):
    east, west = samples[:5], samples[5:]
    rows = [*east, summary(names[0], east, np.sum), *west, summary(names[1], west, np.sum)]
    assert len(read([HEADER, *rows, summary("Grand total", samples, np.sum)])) == 12


def test_regions_above_their_provinces(read, samples):
    east, west = samples[:5], samples[5:]
    rows = [summary("华北", east, np.sum), *east, summary("华东", west, np.sum), *west]
    assert len(read([HEADER, summary("中国", samples, np.sum), *rows])) == 12


@pytest.mark.parametrize("name", ["Max", "Min", "SD", "Total Energies", "Meanwood", "N"])
@pytest.mark.parametrize("at", [0, 5, 11])
def test_a_name_is_no_summary(read, samples, name, at):
    samples[at][0] = name
    assert len(read([HEADER, *samples])) == 12


def test_a_total_in_the_middle_that_adds_nothing_up_is_only_pointed_out(read, samples):
    samples[5][0] = "Total"
    table = read([HEADER, *samples])
    assert (len(table), table.notices[0].fix.changes) == (12, {"leave_out": (7,)})


def test_a_category_is_no_summary(read, samples):
    rows = [[row[0], ["Total", "Dissolved"][i % 2], *row[1:]] for i, row in enumerate(samples)]
    assert len(read([["Site", "Fraction", *HEADER[1:]], *rows])) == 12
    assert len(read([["Fraction", *HEADER[1:]], *(row[1:] for row in rows)])) == 12


@pytest.mark.parametrize(
    "rows",
    [
        [[1, 1], [2, 2], [3, 3]],
        [[1, 2], [1, 1], [2, 1], [4, 4]],
        [[0, 0], [-1, 2], [1, -2], [3, 1], [-3, -1]],
        [[3, 3, 3], [1, 5, 2], [5, 1, 4], [2, 4, 3], [4, 2, 3]],
        [[2**power, 3**power] for power in range(1, 12)],
    ],
)
def test_small_numbers_add_up_by_chance(read, rows):
    assert len(read([list("abc")[: len(rows[0])], *rows])) == len(rows)


def test_years_above_the_regions_of_the_last_year(read, samples):
    years = [[2021, 80.5, 9100, 650.2], [2022, 83.1, 9800, 688.0], [2023, 85.0, 9900, 701.5]]
    assert len(read([HEADER, *years, [], *samples])) == 12
