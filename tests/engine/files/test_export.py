import csv
import datetime as dt
import re
import subprocess
import sys
import tempfile
import zipfile
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest
from msgspec.structs import replace
from sklearn.metrics import silhouette_samples

import engine
from engine import api
from engine.clustering.methods import METHODS
from engine.core.messages import InputError, set_language
from engine.core.progress import Cancelled, Progress
from engine.files import export as exporting
from engine.files.export import export

ROOT = Path(__file__).resolve().parents[3]
SHEETS = [
    "Overview",
    "Memberships",
    "Centers",
    "Members",
    "Differences",
    "Summary",
    "Quality",
    "Settings",
]
FEATURES = ["Ca (mg/L)", "=B2*", "K [mg/L]", "Cl"]
# Excel refuses a sheet whose elements are in another order.
SCHEMA_ORDER = [
    "sheetPr", "dimension", "sheetViews", "sheetFormatPr", "cols", "sheetData", "autoFilter",
    "mergeCells", "conditionalFormatting", "printOptions", "pageMargins", "pageSetup",
    "headerFooter", "rowBreaks", "drawing",
]  # fmt: skip

pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells")


@pytest.fixture(scope="module")
def source(iris, tmp_path_factory):
    """Iris, as a lab might type it."""
    book = openpyxl.Workbook()
    book.active.append(["Survey of 2024"])
    book.active.append(["Sample", "Card", "Date", *FEATURES, "Cluster"])
    for row, values in enumerate(iris[0].tolist()):
        day = dt.datetime(2024, 1, 1) + dt.timedelta(row)
        book.active.append([f"{row:03}", f"110101199003070{row:03}", day, *values, "ab"[row % 2]])
    cells = {"A4": "=A1", "G5": "<0.1", "D6": None, "D9": None, "E9": None, "F9": None, "G9": None}
    for address, value in cells.items():
        book.active[address] = value
    book.active["A4"].data_type = book.active["E2"].data_type = "s"
    path = tmp_path_factory.mktemp("输入 文件") / "lab.xlsx"
    book.save(path)
    return path


@pytest.fixture(scope="module")
def result(source):
    result = api.cluster(source, clusters=3)
    names = ("=SUM(A1)", "<b>深层\x01", "")
    styles = (replace(style, name=name) for style, name in zip(result.styles, names, strict=True))
    return result.having(styles=tuple(styles))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "结果 一.xlsx"


def sheets(path, **options):
    return pd.read_excel(path, None, engine="calamine", **options)


def unspaced(names):
    return [name.replace(" ", "") for name in names]


def test_memberships_keep_the_original_cells(result, source, out):
    export(result, out)
    book = openpyxl.load_workbook(out)
    assert [page.title for page in book if page.sheet_state == "visible"] == SHEETS
    page = book["Memberships"]
    typed = list(openpyxl.load_workbook(source).active.values)[1:]
    assert [row[:8] for row in page.values] == typed
    assert [cell.value for cell in page[1][8:10]] == ["Cluster (2)", "Membership 1"]
    assert page.freeze_panes.endswith("2") and page.auto_filter.ref.startswith("A1:")


def test_the_numbers_are_the_results(result, out):
    export(result, out)
    book = sheets(out)
    rows = book["Memberships"]
    assert np.array_equal(rows.filter(regex=r"^Membership \d"), result.memberships, equal_nan=True)
    assert np.array_equal(rows["Cluster (2)"].fillna(0), result.labels + 1)
    assert rows["Remark"][6] == "Not clustered: no values"
    assert rows["Source row"].tolist() == list(range(3, 153))
    oracle = silhouette_samples(result.prepared.x, result.assignment.labels)
    assert np.allclose(rows["Silhouette"].dropna(), oracle, atol=1e-6)
    assert np.array_equal(book["Centers"][FEATURES], result.centers)


def test_summary_agrees_with_a_group_by(result, out):
    export(result, out)
    book = sheets(out)
    rows, summary = book["Memberships"], book["Summary"].set_index(["Feature", "Cluster"])
    for feature in FEATURES:
        counted = pd.to_numeric(rows[feature].mask(rows[feature] == "<0.1", 0.05), "coerce")
        oracle = counted.groupby(rows["Cluster (2)"]).describe()
        own = summary.loc[feature, ["Count", "Mean", "SD", "Min", "Q1", "Median", "Q3", "Max"]]
        assert np.allclose(own, oracle, rtol=1e-12)


def test_no_text_becomes_a_formula(result, out):
    export(result, out, prepared_values=True)
    with zipfile.ZipFile(out) as archive:
        parts = {name: ElementTree.fromstring(archive.read(name)) for name in archive.namelist()}
    formulas = [(name, f.text) for name, part in parts.items() for f in part.findall(".//{*}f")]
    assert all("charts/" in name and text.startswith("'Chart data'!") for name, text in formulas)
    assert sheets(out)["Centers"]["Name"].tolist() == ["=SUM(A1)", "<b>深层\x01", "Cluster 3"]


def test_charts_draw_the_clusters_in_their_colors(result, out):
    export(result, out)
    book = openpyxl.load_workbook(out)
    profiles, sizes, scatter = book["Overview"]._charts

    def drawn(source):
        cells = [cell.value for (cell,) in book["Chart data"][source.numRef.f.split("!")[1]]]
        assert np.allclose(cells, [float(point.v) for point in source.numRef.numCache.pt])
        return cells

    assert drawn(sizes.series[0].val) == result.sizes.tolist()
    assert np.allclose([drawn(s.val) for s in profiles.series], result.model.prepared_centers, 0.01)
    assert [len(drawn(s.xVal)) for s in scatter.series] == [*result.sizes, 3]
    colors = ["#" + s.marker.spPr.solidFill.srgbClr for s in scatter.series[:3]]
    assert colors == [style.color for style in result.styles]


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
def test_an_export_opens_as_input_again(result, tmp_path, language, suffix):
    for name in ("first", "second"):
        set_language(language)
        export(result, tmp_path / (name + suffix), prepared_values=True)
        set_language("en")
        again = api.cluster(tmp_path / (name + suffix), clusters=3)
        assert [name.lstrip("'") for name in again.features] == ["Ca", "=B2*", "K", "Cl"]
        assert np.array_equal(again.labels, result.labels)
        result = again


def test_real_files_open_again_alike(shared_data, tmp_path):
    for path in sorted((shared_data / "files").glob("*.[cx]*")):
        result = api.cluster(path, clusters=3)
        for language, out in product(["en", "zh"], [tmp_path / "out.xlsx", tmp_path / "out.csv"]):
            set_language(language)
            export(result, out)
            again = api.cluster(out, clusters=3)
            assert unspaced(again.features) == unspaced(result.features), (path.name, out.name)
            assert np.array_equal(again.labels, result.labels), (path.name, out.name)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_and_its_new_rows(iris, out, method):
    result = api.cluster(iris[0][::2], method=method, clusters=3)
    export(result, out)
    trained = sheets(out)["Memberships"]
    assert np.array_equal(trained["Cluster"].fillna(0), result.labels + 1)
    prediction = result.place(iris[0][1:2])
    export(prediction, out)
    book, leading = sheets(out), 5 + result.clusters
    assert list(book["Memberships"])[:leading] == list(trained)[:leading]
    assert np.array_equal(book["Memberships"].iloc[:, 5:leading], prediction.memberships)
    assert np.array_equal(book["Centers"].iloc[:, 1:], result.centers)


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((30, 1), {}),
        ((30, 2), {"scale": "none"}),
        ((6, 300), {}),
        ((30, 4), {"components": 1}),
        ((30, 4), {"method": "kmeans", "start_centers": [[0] * 4, [1] * 4, [1e6] * 4]}),
    ],
)
def test_odd_shapes(out, shape, options):
    result = api.cluster(np.random.default_rng(0).normal(size=shape), clusters=3, **options)
    export(result, out, prepared_values=True)
    book = sheets(out)
    assert len(book["Summary"]) == 3 * shape[1]
    prepared = np.c_[result.prepared.x, result.memberships]
    assert np.array_equal(book["Prepared values"], prepared)


@pytest.fixture(scope="module")
def large():
    return api.cluster(np.random.default_rng(0).normal(size=(40_000, 3)), clusters=2)


def test_many_rows_stream_in_order(large, out):
    shares = []
    notices = export(large, out, progress=Progress(lambda share, _: shares.append(share)))
    assert not notices
    assert np.array_equal(sheets(out)["Memberships"].iloc[:, 4:6], large.memberships)
    assert shares[-1] == 1 and np.diff(shares).min() > -1e-9 and np.diff(shares).max() < 0.15


def test_a_large_workbook_has_all_that_a_small_one_has(large, out):
    def features(result):
        export(result, out)
        with zipfile.ZipFile(out) as archive:
            parts = [archive.read(f"xl/worksheets/sheet{k}.xml") for k in (1, 2)]
            charts = [name for name in archive.namelist() if "charts/" in name]
        frames = [re.sub(rb"<row .*</row>", b"", part, flags=re.DOTALL) for part in parts]
        tags = [[tag.tag.partition("}")[2] for tag in ElementTree.fromstring(f)] for f in frames]
        return charts, *tags

    charts, overview, rows = features(large)
    assert (charts, overview, rows) == features(api.cluster(large.prepared.x[:150], clusters=2))
    assert len(charts) == 3 and {"mergeCells", "pageSetup", "drawing"} <= set(overview)
    assert {"conditionalFormatting", "autoFilter", "pageSetup"} <= set(rows)
    for tags in (overview, rows):
        assert tags == sorted(tags, key=SCHEMA_ORDER.index)


def test_a_sheet_states_its_size(result, out):
    export(result, out)
    book = openpyxl.load_workbook(out, read_only=True)
    assert (
        book["Memberships"].calculate_dimension()
        == openpyxl.load_workbook(out)["Memberships"].auto_filter.ref
    )
    book.close()


def test_csv_opens_rightly_in_excel(result, tmp_path):
    path = tmp_path / "out.CSV"
    notices = export(result, path)
    assert [notice.code for notice in notices] == [
        "result_renamed",
        "csv_text_guarded",
        "csv_codes",
    ]
    assert path.read_bytes().startswith(b"\xef\xbb\xbfSample,Card,Date,Ca (mg/L),'=B2*,")
    rows = list(csv.reader(path.read_text("utf-8-sig").splitlines()))
    assert rows[2][:5] == ["'=A1", "110101199003070001", "2024-01-02", "4.9", "3"]
    assert rows[3][6] == "<0.1"
    assert [float(text) for text in rows[1][9:12]] == result.memberships[0].tolist()


def test_refusals(result, source, tmp_path, monkeypatch):
    before = source.read_bytes()
    with pytest.raises(InputError, match="input file"):
        export(result, source)
    with pytest.raises(InputError, match="must end in"):
        export(result, tmp_path / "out.xls")
    for limit, value in {"MOST_ROWS": 150, "MOST_COLUMNS": 15}.items():
        with monkeypatch.context() as patch, pytest.raises(InputError, match="Export it as CSV"):
            patch.setattr(f"engine.files.workbook.parts.{limit}", value)
            patch.delattr(exporting, "row_silhouettes")  # it is refused before any slow work
            export(result, tmp_path / "out.xlsx")
    assert source.read_bytes() == before and not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["out.xlsx", "out.csv"])
@pytest.mark.parametrize("moment", [0.1, 0.3, 1])
def test_a_cancel_leaves_the_old_file_and_no_litter(result, tmp_path, monkeypatch, name, moment):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    path = tmp_path / name
    path.write_text("old")
    progress = Progress(lambda share, _: share >= moment and progress.cancel())
    with pytest.raises(Cancelled):
        export(result, path, progress=progress)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


def script(*lines):
    start = "import sys, numpy as np; from engine import api; from engine.files import export as x"
    data = "result = api.cluster(np.random.default_rng(0).normal(size=(400, 4)), clusters=2)"
    return [sys.executable, "-c", "\n".join((start, data, *lines))]


def test_a_small_export_needs_no_pandas(out):
    code = script("x.export(result, sys.argv[1])", "sys.exit('pandas' in sys.modules)")
    assert subprocess.run([*code, out], cwd=ROOT).returncode == 0


@pytest.mark.skipif(sys.platform == "win32", reason="limits the size of files")
def test_running_out_of_room_is_a_message(out):
    out.write_text("old")
    code = script(
        "import resource",
        "for room in (20_000, 500):",  # too little for the workbook; for its frame
        "    resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))",
        "    try: x.export(result, sys.argv[1])",
        "    except ValueError as error: print(error.option)",
    )
    done = subprocess.run([*code, out], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout.split() == ["output", "output"]
    assert list(out.parent.iterdir()) == [out] and out.read_text() == "old"


def test_a_kill_in_mid_write_leaves_the_old_file(result, out, kill_in_mid_write):
    export(result, out)
    code = script("x.export(result, sys.argv[1])")
    kill_in_mid_write(code[-1], out)
    export(result, out)
    assert list(out.parent.iterdir()) == [out]


def test_the_command_loads_no_heavy_library_that_it_does_not_need(source, out):
    code = (
        "import sys, main; main.main(); "
        "heavy = {'pandas', 'scipy.stats', 'pyproj'}; "
        "assert not heavy & set(sys.modules), heavy & set(sys.modules)"
    )
    words = ["run", source, "-o", out, "--method", "fcm", "--clusters", "3"]
    subprocess.run([sys.executable, "-c", code, *words], cwd=ROOT, check=True)
    assert out.exists()


def test_the_workbook_of_new_rows_asks_no_question(tmp_path):
    rng = np.random.default_rng(0)
    values = np.c_[rng.normal(size=(60, 2)).round(3), rng.integers(0, 2, 60)]
    np.savetxt(tmp_path / "in.csv", values, "%g", ",", header="a,b,Complain", comments="")
    result = engine.cluster(tmp_path / "in.csv", method="fcm", clusters=2)
    prediction = engine.predict(result, tmp_path / "in.csv")
    (question,) = (n.text for n in prediction.notices if n.code == "role_doubtful")
    engine.export(prediction, tmp_path / "new.xlsx")
    assert question not in str([*openpyxl.load_workbook(tmp_path / "new.xlsx")["Overview"].values])
