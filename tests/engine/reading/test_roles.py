"""Only measurements are clustered: not codes, dates, record numbers or uncertainties."""

# ruff: noqa: SIM905

import json

import numpy as np
import pytest

import engine
from engine.table.guesses import group_unused

COUNT = 30
RANDOM = np.random.default_rng(0)
AMOUNTS = (RANDOM.lognormal(0, 0.5, (3, COUNT)) * [[20], [300], [5]]).round(2)
SMALL = RANDOM.permutation(np.arange(COUNT) % 4 + 1)
FIVE = RANDOM.permutation(np.arange(COUNT) % 5 + 1)
ERRORS = (AMOUNTS[2] * RANDOM.uniform(0.02, 0.1, COUNT)).round(3)


@pytest.fixture
def beside(read_text):
    """Reads three measurements and some more columns, and gives the latter."""

    def read(*more, first=False):
        base = list(zip(["Cu", "Zn", "Pb"], AMOUNTS, strict=True))
        columns = [*more, *base] if first else [*base, *more]
        rows = zip(*([name, *np.asarray(cells).tolist()] for name, cells in columns), strict=True)
        table = read_text("\n".join("\t".join(map(str, row)) for row in rows))
        return table.columns[: len(more)] if first else table.columns[3:]

    return read


@pytest.mark.parametrize(
    "name",
    "Region|channel|Batch|FACIES|Land use|rock_facies|Sex|Treatment|Block|Rep|Season|Zone No.|"
    "Marital status|地区|所在区域|班级|批次|岩相|1、您的性别|是否灌溉|含水层|Geschlecht".split("|"),
)
def test_codes_are_categories(beside, name):
    (column,) = beside((name, SMALL))
    assert (column.role, column.rival) == ("category", None)


@pytest.mark.parametrize(
    "name",
    "Rating|Score|Bedrooms|Children|No. of plots|Number of regions|Satisfaction|Q7|Age|Channel 2|"
    "Group size|I feel part of the group|I like my job every day|"
    "评分|子女数|满意度|地区生产总值".split("|"),
)
@pytest.mark.parametrize("cells", [SMALL, FIVE])
def test_ratings_and_counts_are_features(beside, name, cells):
    assert beside((name, cells))[0].role == "feature"


def test_codes_with_letters_and_date_parts_with_leading_zeros(beside):
    code, month = beside(
        ("Xq", np.resize(["1", "2", "1b"], COUNT)), ("MM", [f"{m:02}" for m in FIVE])
    )
    assert (code.role, month.reason) == ("category", "date")


def test_a_questionnaire_of_zeros_and_ones_is_all_features(read):
    answers = RANDOM.integers(0, 2, (COUNT, 6)).tolist()
    assert len(read([list("abcdef"), *answers]).with_role("feature")) == 6


@pytest.mark.parametrize(
    ("cells", "role", "rival"),
    [(SMALL % 2, "category", "feature"), (SMALL, "feature", "category")],
)
def test_a_doubt_is_shown_and_one_click_settles_it(workbook, cells, role, rival):
    rows = np.column_stack([*AMOUNTS, cells]).tolist()
    path = workbook([["Cu", "Zn", "Pb", "Xq"], *rows])
    table = engine.read(path)
    assert (table.column("Xq").role, table.column("Xq").rival) == (role, rival)
    (notice,) = table.notices
    assert notice.code == "role_doubtful"
    assert engine.read(path, **notice.fix.changes).column("Xq").role == rival
    assert engine.read(path, roles={"Xq": role}).column("Xq").rival is None


YEARS, MONTHS, DAYS = (RANDOM.integers(*span, COUNT) for span in [(2015, 2024), (1, 13), (1, 29)])
SERIALS = RANDOM.integers(44_000, 45_000, COUNT)


@pytest.mark.parametrize(
    "columns",
    [
        [("yr", YEARS - 2000), ("mo", MONTHS), ("dy", DAYS)],
        [("YYYY", YEARS), ("MM", MONTHS), ("DD", DAYS), ("hh", MONTHS), ("min", DAYS * 2)],
        [("Y", YEARS), ("M", MONTHS), ("D", DAYS)],
        [("年", YEARS), ("月", MONTHS), ("日", DAYS), ("时", MONTHS), ("分", DAYS)],
        [("Sampling month", MONTHS)],
        [("month_num", MONTHS), ("day_of_year", DAYS * 12)],
        [("采样月份", MONTHS)],
        [("DOY", DAYS * 12)],
        [("Collected", SERIALS)],
        [("采样时间", SERIALS + 0.25)],
        [("Xq", np.sort(SERIALS))],
        [("Period", YEARS * 100 + MONTHS)],
        [("ts", np.sort(SERIALS - 25_569) * 86_400)],
        [("Year", YEARS + 0.5)],
    ],
)
def test_dates_and_their_parts(beside, columns):
    assert {(column.role, column.reason) for column in beside(*columns)} == {("ignored", "date")}


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Salary", np.sort(SERIALS)),
        ("Elevation", YEARS),
        ("HR", DAYS + 60),
        ("Mo", MONTHS),
        ("Min", DAYS),
        ("Days since start date", DAYS),
        ("Time (s)", DAYS),
        ("Population", np.sort(AMOUNTS[1] * 100).round()),
    ],
)
@pytest.mark.parametrize("first", [False, True])
def test_measurements_that_look_like_dates_or_numberings(beside, name, cells, first):
    assert beside((name, cells), first=first)[0].role == "feature"


@pytest.mark.parametrize("name", ["Rec", "Xq", "Analysis #", "记录号", "bmpid"])
@pytest.mark.parametrize(("start", "steps"), [(1, [1, 1, 2, 3]), (2301, [1, 4, 9])])
def test_record_numbers_rise_with_gaps(beside, name, start, steps):
    numbers = start + np.cumsum(np.resize(steps, COUNT))
    assert beside((name, numbers), first=True)[0].role == "id"


@pytest.mark.parametrize(
    "name",
    "Pb_err|Pb Error|PbErr|2SE|±1σ|±|+/-|sd|SD|Pb_sd|Pb.se|Pb 2s|1 sigma|Pb (2σ)|%RSD|"
    "Pb_ppm_Int2SE|Std. Dev.|Pb LOD|Lower confidence limit|误差|Pb标准差|不确定度".split("|"),
)
def test_uncertainties(beside, name):
    assert beside((name, ERRORS))[0].role == "uncertainty"


@pytest.mark.parametrize("name", ["Se", "SE", "Se (mg/kg)", "Error rate", "Sigma-t", "S", "SD (m)"])
def test_selenium_and_others_are_no_uncertainties(beside, name):
    cells = (1 / AMOUNTS[2]).round(3)
    assert beside((name, cells))[0].role == "feature"


def test_a_spread_among_other_statistics_is_a_feature(beside):
    columns = beside(("acc_max", AMOUNTS[1]), ("acc_mean", AMOUNTS[2]), ("acc_std", ERRORS))
    assert [column.role for column in columns] == ["feature"] * 3


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        (
            "序号,提交答卷时间,所用时间,来源,来源详情,来自IP,总分",
            "{0},2024/3/1 10:15,{1}秒,微信,N/A,x,{1}",
        ),
        ("id,submitdate,lastpage,startlanguage,seed", "{0},2024-03-01,{2},en,{1}"),
        ("Respondent ID,Collector ID,Start Date,End Date", "1188{1},4{2},2024-03-01,2024-03-01"),
    ],
)
def test_a_survey_tools_own_columns(read_text, header, cells):
    answers = RANDOM.integers(1, 6, (COUNT, 3))
    answers[3, 1] = -3
    lines = (
        ",".join([cells.format(i + 1, 60 + i * 7 % 31, 1 + i % 2), *map(str, row)])
        for i, row in enumerate(answers)
    )
    features = read_text("\n".join([header + ",A,B,C", *lines])).with_role("feature")
    assert [column.name for column in features] == ["A", "B", "C"]
    assert np.isnan(features[1].values[3])


@pytest.mark.parametrize(
    ("name", "role"),
    [
        *((name, "label") for name in ("Species", "True class", "Group", "类别", "风险标签")),
        *((name, "category") for name in ("Gender", "Age group", "Payment type", "住所类型")),
    ],
)
def test_only_its_name_makes_a_category_the_truth(beside, name, role):
    assert beside((name, np.resize(["a", "b"], COUNT)))[0].role == role


@pytest.mark.parametrize("name", ["Year_Birth", "BirthYear", "YOB", "Year built", "出生年份"])
def test_a_year_of_birth_is_measured(beside, name):
    (column,) = beside((name, YEARS - 30))
    assert (column.role, column.rival) == ("feature", None)


def roles(columns):
    return {(column.role, column.rival) for column in columns}


EAST, NORTH = np.divmod(np.arange(COUNT), 6)
GRID = [("CoordX_SM", 612_000 + 20 * EAST), ("CoordY_SM", 7_701_000 + 20 * NORTH)]
CHANNELS = [("Heading", AMOUNTS[1]), ("Speed (km/h)", AMOUNTS[2]), ("Fuel_Usage", AMOUNTS[0])]
SURELY_NOT, HARDLY = {("ignored", None)}, {("ignored", "feature")}


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (GRID, SURELY_NOT),
        ([("eastRain", AMOUNTS[0]), ("northRain", AMOUNTS[1])], {("feature", None)}),
        ([("Snails", np.resize([0, 3, 1, 2, 5, 4, 2, "lost"], COUNT))], {("feature", None)}),
        ([("x", EAST * 2.5), ("y", NORTH * 2.5)], SURELY_NOT),
        ([("X", AMOUNTS[0]), ("Y", AMOUNTS[2])], HARDLY),
        ([("x", AMOUNTS[2]), ("y", AMOUNTS[2] + ERRORS)], {("feature", None)}),
        ([("F1", -93.41 + EAST * 0.00011), ("F2", 42.03 + NORTH * 0.00011)], HARDLY),
        ([("Pb64", 18.71 + EAST * 0.0011), ("Pb74", 15.6 + NORTH * 0.0011)], {("feature", None)}),
        (CHANNELS, {("feature", None)}),
        ([("utc_time", 202_217.4 + 100 * np.arange(COUNT))], SURELY_NOT),
        ([("Start time", 100 * MONTHS + 2 * DAYS)], SURELY_NOT),
        ([("Reaction time", 600 + 11 * DAYS)], {("feature", None)}),
        ([("conf.low", -AMOUNTS[0]), ("conf.high", AMOUNTS[0])], {("uncertainty", None)}),
        ([("% err", AMOUNTS[0])], {("uncertainty", None)}),
        ([("std_Pb", AMOUNTS[0])], {("feature", None)}),
        ([(f"G{group}", 1 * (group == FIVE)) for group in range(1, 6)], {("category", None)}),
        ([("材料分类", np.resize([1.6, 2.1, 3.2], COUNT))], {("category", "feature")}),
        ([("name", np.arange(COUNT) // 3)], {("category", None)}),
    ],
)
def test_what_only_looks_like_a_measurement(beside, columns, expected):
    assert roles(beside(*columns)) == expected


def test_a_machines_own_channels(beside):
    assert roles(beside(*CHANNELS, *GRID, ("Dry_Yield", ERRORS))[:3]) == SURELY_NOT
    assert roles(beside(*CHANNELS, *GRID)[:3]) == HARDLY


def test_one_hot_columns_do_not_make_a_table_one_of_categories(workbook):
    rows = np.column_stack([*AMOUNTS, np.eye(10)[np.arange(COUNT) % 10]]).tolist()
    table = engine.read(workbook([["Cu", "Zn", "Pb", *"abcdefghij"], *rows]))
    assert len(table.with_role("feature")) == 3


def test_text_that_is_ignored_is_named(read, samples):
    rows = [[*row, f"seen by {row[2]}"] for row in samples]
    (notice,) = read([["Site", "pH", "EC", "Ca", "Remark"], *rows]).notices
    assert (notice.code, notice.text) == ("text_ignored", "Not clustered: Remark (text).")


def test_the_overview_and_the_notices_follow_the_users_roles(workbook):
    rows = np.column_stack([SMALL, YEARS, MONTHS, *AMOUNTS, ERRORS]).tolist()
    path = workbook([["Region", "YY", "MM", "Cu", "Zn", "Pb", "±"], *rows])
    summaries = [str(group.summary) for group in group_unused(engine.read(path).columns)]
    assert summaries == ["Region (a category)", "YY, MM (a date or time)", "± (an uncertainty)"]
    texts = [notice.text for notice in engine.read(path, roles="MM=feature").notices]
    assert "Not clustered: YY (a date or time)." in texts
    assert not any("MM" in text for text in texts)


@pytest.mark.parametrize("kind", ["more_files", "cases"])
def test_the_reference_forms(shared_data, kind):
    folder = shared_data / kind
    for name, expected in json.loads((folder / "expected.json").read_bytes()).items():
        table = engine.read(folder / name)
        features = {key for c in table.with_role("feature") for key in (c.name, c.position)}
        assert len(table) == expected["rows"], name
        asked = {c for c in expected.get("doubt_suffices", ()) if table.column(c).rival}
        assert (features | asked).issuperset(expected["features"]), name
        assert (features - asked).isdisjoint(expected.get("not_features", ())), name
        assert all(map(table.find, expected.get("present", ()))), name
        assert expected.get("censored") in (None, sum(c.censored for c in table.columns)), name
        for column, gaps in expected.get("gaps", {}).items():
            assert np.isnan(table.column(column).values).sum() == gaps, name
        assert all(table.column(c).unit == unit for c, unit in expected.get("units", {}).items())
        assert expected.get("notice", "") in ["", *(notice.code for notice in table.notices)]
        if "clustered" in expected:
            result = engine.cluster(table, method="fcm", clusters=2)
            assert np.count_nonzero(result.labels >= 0) == expected["clustered"], name


def test_no_feature_of_the_real_tables_is_lost(shared_data):
    for path in [*shared_data.glob("real/*.csv"), *shared_data.glob("labelled/*.csv")]:
        *measurements, label = engine.read(path).columns
        assert {column.role for column in measurements} == {"feature"}, path.name
        assert label.role == "label"


@pytest.mark.parametrize("spelling", ["sé", "Sé.", "Ｓé", "Se\u0301"])
def test_a_second_spelling_of_a_category_is_pointed_out(read, samples, spelling):
    rows = [[*row, soil] for row, soil in zip(samples, ["Sé", "Loam"] * 6, strict=True)]
    rows[4][-1] = spelling
    table = read([["Site", "pH", "EC", "Ca", "Soil"], *rows])
    (notice,) = (notice for notice in table.notices if notice.code == "spellings_differ")
    assert spelling in notice.text and "Loam" not in notice.text
    assert len(table.column("Soil").categories[0]) == 3


def test_a_stray_space_makes_no_category_of_a_constant_column(read, samples):
    rows = [[*row, "North"] for row in samples]
    rows[3][-1] = "North "
    assert read([["Site", "pH", "EC", "Ca", "Region"], *rows]).column("Region").role == "ignored"
