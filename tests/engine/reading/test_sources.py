"""Workbooks, text files and pasted cells: what can be read, and a clear word on what cannot."""

import codecs
import json
import re
import zipfile

import numpy as np
import pytest

from engine.cli.as_json import inspect
from engine.core.messages import InputError, Text
from engine.core.progress import Cancelled, Progress
from engine.reading import preview, read_again, read_table
from engine.reading.sources import bulk, delimited, grid
from engine.table.table import Source

HEADER = ["Site", "pH", "EC", "Ca"]


def lines(rows, separator=",", end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in rows)


def rows_of(table):
    return [[column.cell(row) for column in table.columns] for row in range(len(table))]


def rewrite(path, part, change):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts[part] = change(parts[part])
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def test_the_reference_files(shared_data, options):
    folder = shared_data / "files"
    for name, sheets in json.loads((folder / "expected.json").read_bytes()).items():
        for index, expected in enumerate(sheets):
            chosen = {"sheet": expected["sheet"]} if index else {}
            report = inspect(read_table(folder / name, options(**chosen)))
            for key in ("sheet", "first_row", "last_row", "rows"):
                assert report[key] == expected[key], name
            columns = {column["position"]: column for column in report["columns"]}
            assert all(columns[at]["role"] != "feature" for at in expected["not_features"]), name
            for counts in expected["columns"]:
                column = columns[counts["position"]]
                assert {key: column[key] for key in counts} == pytest.approx(counts), name
                assert column["role"] == "feature"


@pytest.mark.parametrize("separator", [",", ";", "\t", "|", ", "])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_separators_and_line_ends(read_text, samples, separator, end):
    table = read_text(lines([HEADER, *samples], separator, end), ".txt")
    assert ([column.name for column in table.columns], rows_of(table)) == (HEADER, samples)


@pytest.mark.parametrize(
    ("encoding", "header"),
    [
        ("utf-8-sig", ["点位", "酸碱度", "电导率", "钙"]),
        ("utf-16", ["点位", "酸碱度", "电导率", "钙"]),
        ("gbk", ["监测点位", "酸碱度", "电导率", "钙含量"]),
        ("big5", ["監測地點", "酸鹼值", "導電度", "鈣含量"]),
        ("cp1252", ["Meßstelle", "Säure", "Leitfähigkeit", "Härte"]),
    ],
)
def test_encodings(read_text, samples, encoding, header):
    table = read_text(lines([header, *samples]).encode(encoding))
    assert ([column.name for column in table.columns], rows_of(table)) == (header, samples)


def test_the_user_overrides_encoding_and_separator(read_text, samples):
    raw = lines([["Пункт", "a;b", "c;d", "e;f"], *samples], "|").encode("cp1251")
    table = read_text(raw, encoding="windows-1251", separator="|")
    assert table.columns[0].name == "Пункт"
    with pytest.raises(InputError, match="choose its encoding") as refusal:
        read_text(raw, encoding="utf-8")
    assert refusal.value.option == "encoding"


def test_an_older_encoding_is_shown_as_a_guess(read_text, samples):
    raw = lines([["監測地點", "酸鹼值", "導電度", "鈣含量"], *samples]).encode("big5")
    (notice,) = read_text(raw).notices
    assert (notice.code, notice.fix.changes) == ("encoding_guessed", {"encoding": "gb18030"})
    assert not read_text(raw, encoding="big5").notices


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize("above", ["", "Survey of wells, by hand\n\n"])
@pytest.mark.parametrize("header", [[], [HEADER]])
@pytest.mark.parametrize("columns", [slice(None), slice(2), slice(1, 2)])
@pytest.mark.parametrize("separator", [";", "  "])
def test_text_is_split_rightly_or_the_separator_is_asked_for(
    read_text, samples, mark, above, header, columns, separator
):
    text = above + lines([row[columns] for row in header + samples], separator).replace(".", mark)
    try:
        table = read_text(text)
    except InputError as error:
        assert error.option == "separator"
        table = read_text(text, **error.fixes[0].changes)
    assert [[c for c in row if c] for row in rows_of(table)] == [row[columns] for row in samples]


def test_apostrophes_and_nul_in_names(read_text, samples):
    rows = [[f"St John's\0 {name}", *values] for name, *values in samples]
    assert rows_of(read_text(lines([HEADER, *rows], ";").replace(".", ","))) == rows


def test_doubled_tabs_do_not_shift_values(read_text, samples):
    text = lines(samples, "\t").replace("\t830", "\t\t830")
    with pytest.raises(InputError, match="separator") as refusal:
        read_text(text)
    assert rows_of(read_text(text, **refusal.value.fixes[0].changes)) == samples


def test_a_line_that_names_the_separator(read_text, samples):
    table = read_text("sep=;\n" + lines([HEADER, *samples], ";"))
    assert (rows_of(table), table.source_rows[0]) == (samples, 3)


def test_a_long_preamble(read_text, samples):
    preamble = "# parameter, method, and more; see the manual\n" * 150
    assert rows_of(read_text(preamble + lines([HEADER, *samples * 9], "\t"))) == samples * 9


def test_row_names_without_a_header_cell(read_text, samples):
    table = read_text(lines([HEADER[1:], *samples]))
    assert table.column("pH").values[0] == 7.1


def test_a_stray_separator_does_not_shift_values(read_text, samples):
    samples[3][0] = "Well 4, north"
    table = read_text(lines([HEADER, *samples]))
    assert rows_of(table) == samples[:3] + samples[4:]
    assert (table.notices[0].level, table.skipped[0].source_row) == ("warning", 5)


def test_commas_as_separators_and_decimal_marks_at_once(read_text, samples):
    with pytest.raises(InputError, match="more cells than the header"):
        read_text(lines([HEADER, *samples]).replace(".", ","))


def test_quotation_marks(read_text, samples):
    samples[3][0] = '"Well 4,\nnorth"'
    assert len(read_text(lines([HEADER, *samples]))) == 12
    samples[3][0] = '"Well 4'
    with pytest.raises(InputError, match="A5 is never closed"):
        read_text(lines([HEADER, *samples]))


@pytest.mark.parametrize("stepwise", [False, True])
@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ",")])
def test_long_files_read_as_short_ones_do(read_text, monkeypatch, separator, mark, stepwise):
    numbers = np.random.default_rng(0).normal(50, 10, (500, 3)).round(2)
    rows = [[f"S{i}", 90_400 - 7 * i, *row, "2024-03-01"] for i, row in enumerate(numbers.tolist())]
    rows[300][2:5] = "<0.5", "", "about 7"
    rows[450][1] = "00950"
    rows[460][3] = "inf"
    rows = [
        ["Survey"],
        ["Name", "Zip", "a", "b", "c", "Day"],
        *rows[:400],
        [],
        *rows[400:],
        ["Note:"],
    ]
    text = lines(rows, separator).replace(".", mark)
    short = read_text(text)
    monkeypatch.setattr(delimited, "_BULK_BYTES", 0)
    monkeypatch.setattr(bulk, "_STEPWISE_BYTES", 0 if stepwise else 10**9)
    monkeypatch.setattr(bulk, "_CELLS_A_STEP", 600)
    long = read_text(text)
    assert inspect(long) == inspect(short)
    assert long.column("Zip").text(450) == short.column("Zip").text(450) == "00950"
    np.testing.assert_array_equal(long.column("b").values, short.column("b").values)


@pytest.mark.parametrize(("decimal", "scale"), [("point", 0.001), ("comma", 1)])
def test_the_users_decimal_mark_holds_throughout_a_long_file(
    read_text, monkeypatch, decimal, scale
):
    monkeypatch.setattr(delimited, "_BULK_BYTES", 0)
    numbers = np.arange(1001, 9000, 37)
    text = "a;b\n" + "".join(f"{number / 1000:.3f};{number % 7}\n" for number in numbers)
    np.testing.assert_allclose(read_text(text, decimal=decimal).columns[0].values, numbers * scale)


def test_the_sheet_with_most_numbers_opens(workbook, options, samples):
    sheets = {"Notes": [["Read me"]], "Few": [HEADER, *samples[:4]], "Empty": []}
    path = workbook(sheets | {"Near": [HEADER, *samples[:11]], "Most": [HEADER, *samples]})
    table = read_table(path, options())
    assert (table.source.sheet, len(table.source.sheets)) == ("Near", 5)
    assert len(read_table(path, options(sheet="few"))) == 4
    for sheet, words in (("Empty", "is empty"), ("Other", "Notes, Few")):
        with pytest.raises(InputError, match=words) as refusal:
            read_table(path, options(sheet=sheet))
        assert refusal.value.option == "sheet"


@pytest.mark.parametrize("code", ["en", "zh"])
def test_an_exported_workbook_opens_at_its_memberships(workbook, options, samples, code):
    results = [Text("Cluster").render(code), Text("Membership {number}", number=1).render(code)]
    rows = [HEADER + results, *([*row, 1, 0.5] for row in samples[:5])]
    path = workbook({"Summary": [HEADER, *samples], Text("Memberships").render(code): rows})
    table = read_table(path, options())
    assert (len(table), [c.name for c in table.with_role("feature")]) == (5, HEADER[1:])


def test_formulas_that_were_never_calculated(workbook, options, samples):
    total = workbook([HEADER, *samples, ["Total", "=SUM(B2:B13)"]])
    table = read_table(total, options())
    assert (len(table), table.notices[0].code) == (12, "formulas_not_calculated")

    samples[4][2] = "=B6*2"
    path = workbook([HEADER, *samples])
    sheet, value = "xl/worksheets/sheet1.xml", rb"</f><v ?/?>(\d*</v>)?"
    for stored in (b"", b"0"):
        rewrite(path, sheet, lambda xml, v=stored: re.sub(value, b"</f><v>%s</v>" % v, xml))
        with pytest.raises(InputError, match=r"C6.*Excel, save"):
            read_table(path, options())
    rewrite(path, sheet, lambda xml: re.sub(value, b"</f><v>13</v>", xml))
    assert read_table(path, options()).column("EC").values[4] == 13


def test_a_stray_cell_far_away_is_refused(workbook, options, samples):
    def with_cell(cell):
        row = b'<row r="1048576">%s</row></sheetData>' % cell
        path = workbook([HEADER, *samples])
        return rewrite(path, "xl/worksheets/sheet1.xml", lambda x: x.replace(b"</sheetData>", row))

    with pytest.raises(InputError, match="XFD1048576"):
        read_table(with_cell(b'<c r="XFD1048576"><v>1</v></c>'), options())
    assert len(read_table(with_cell(b'<c r="XFD1048576" s="0"/>'), options())) == 12


def test_a_small_file_that_unpacks_to_a_huge_one_is_refused(workbook, options, samples):
    path = workbook([HEADER, *samples])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/filler.xml", b" ")
        archive.getinfo("xl/filler.xml").file_size = 3 << 30
    with pytest.raises(InputError, match="unpacks to 3,072 MB"):
        read_table(path, options())


def test_too_many_cells_are_refused(read, samples, monkeypatch):
    monkeypatch.setattr(grid, "MOST_CELLS", 40)
    with pytest.raises(InputError, match="too large"):
        read([HEADER, *samples])


def ods(path, rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Data">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return path


def test_opendocument(new_path, options):
    row = (
        '<table:table-row table:number-rows-repeated="{}"><table:table-cell office:value="2.5" '
        'office:value-type="float" table:number-columns-repeated="{}"/></table:table-row>'
    )
    assert (
        rows_of(read_table(ods(new_path(".ods"), row.format(3, 2)), options())) == [[2.5] * 2] * 3
    )
    with pytest.raises(InputError, match="too large"):
        read_table(ods(new_path(".ods"), row.format(10**6, 16_000)), options())


def test_files_are_known_by_their_contents(read_text, workbook, samples):
    zipped = workbook([HEADER, *samples]).read_bytes()
    for content in (lines([HEADER, *samples], "\t"), zipped):
        for suffix in (".xls", ".xlsx", ".csv", ".ods"):
            assert rows_of(read_text(content, suffix)) == samples


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is empty"),
        (codecs.BOM_UTF8, "no cells"),
        (b",,\n,,\n", "no cells"),
        (b"PK\x03\x04 and no more", "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
        (b"%PDF-1.7\n1 0 obj", "not a table"),
        (bytes(range(256)) * 4, "not a table"),
        (b"<html><p>1", "web page"),
        (b'<?xml version="1.0"?><Workbook>', "web page"),
    ],
)
def test_the_cause_is_named(read_text, content, words):
    with pytest.raises(InputError, match=words):
        read_text(content, ".xlsx")


def test_paths_that_are_no_table(tmp_path, options):
    (tmp_path / "~$book.xlsx").write_bytes(b"\x05owner")
    for name, words in (("~$book.xlsx", "lock file"), ("", "folder"), ("gone.csv", "not found")):
        with pytest.raises(InputError, match=words):
            read_table(tmp_path / name, options())


def test_a_workbook_with_a_damaged_sheet(workbook, options, samples):
    path = rewrite(workbook([HEADER, *samples]), "xl/worksheets/sheet1.xml", lambda xml: xml[:900])
    with pytest.raises(InputError, match="damaged"):
        read_table(path, options())


def test_pasted_cells(options, samples):
    table = read_again(Source(pasted=lines([HEADER, *samples], "\t", "\r\n")), options())
    assert rows_of(table) == samples
    assert len(read_again(table.source, options(range="A1:D4"))) == 3
    with pytest.raises(InputError, match="separator"):
        read_again(Source(pasted=lines([HEADER, *samples])), options())
    assert rows_of(read_again(Source(pasted="7,5\r\n6,25\r\n8,1\r\n"), options())) == [
        [7.5],
        [6.25],
        [8.1],
    ]


def test_reading_again_sees_the_file_as_it_is_now(new_path, options, samples):
    (path := new_path(".csv")).write_text(lines([HEADER, *samples]))
    before = read_table(path, options())
    path.write_text(lines([HEADER, *samples[:6]]))
    after = read_again(before.source, options())
    assert len(after) == 6
    assert after.source.checksum != before.source.checksum


def test_the_preview_shows_cells_even_where_reading_fails(new_path, options):
    (path := new_path(".csv")).write_text("n;load\n4;1,234\n2;2,345\n")
    shown = preview(Source(path=str(path)), options(), rows=2)
    assert (shown.cells, shown.error.option) == ((("n", "load"), ("4", "1,234")), "decimal")
    assert len(preview(Source(path=str(path)), options(decimal="comma")).table) == 2


def test_progress_rises_and_can_be_cancelled(workbook, options, samples):
    path, shares = workbook([HEADER, *samples]), []
    read_table(path, options(), progress := Progress(lambda share, stage: shares.append(share)))
    assert np.diff(shares).min() > -1e-9
    assert shares[-1] == 1
    progress.cancel()
    with pytest.raises(Cancelled):
        read_table(path, options(), progress)


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        *(("gbk", name) for name in ["编号", "T(℃)", "钙", "EC(μS/cm)", "δ18O(‰)", "点位", "硒"]),
        *(
            ("cp1252", name)
            for name in ["µS/cm", "T °C", "Größe", "Año", "m³ µg ±", "Concentração"]
        ),
        ("big5", "測站名稱"),
    ],
)
def test_a_few_characters_beyond_ascii(read_text, samples, encoding, name):
    table = read_text(lines([["Site", name, "TDS", "Ca"], *samples]).encode(encoding))
    assert table.columns[1].title == name


def test_a_formula_with_white_space_before_its_value(workbook, options, samples):
    samples[4][2] = "=B6*2"
    stored = lambda xml: re.sub(rb"</f><v ?/?>(</v>)?", b"</f>\n  <v>13</v>\n", xml)  # noqa: E731
    path = rewrite(workbook([HEADER, *samples]), "xl/worksheets/sheet1.xml", stored)
    assert read_table(path, options()).column("EC").values[4] == 13


def test_a_web_page_with_merged_cells(read_text, samples):
    head = '<tr><th rowspan=2>Site<th colspan=2>Field<th rowspan="2">Ca<br>(mg/L)<tr><th>pH<th>EC'
    body = "".join("<tr>" + "".join(f"<td>&nbsp;<b>{cell}</b>" for cell in row) for row in samples)
    table = read_text(f"<table><tr><td><table>{head}{body}</table></table>", ".xls")
    assert [c.title for c in table.columns] == ["Site", "Field pH", "Field EC", "Ca (mg/L)"]
    assert rows_of(table) == samples


def test_excels_old_xml(read_text, samples):
    def cell(column, value):
        kind = "String" if isinstance(value, str) else "Number"
        return f'<Cell ss:Index="{column}"><Data ss:Type="{kind}">{value}</Data></Cell>'

    rows = "".join(
        f"<Row>{''.join(map(cell, range(2, 6), row))}</Row>" for row in [HEADER, *samples]
    )
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    sheet = f"<Worksheet><Table>{rows}</Table></Worksheet>"
    book = f'<Workbook xmlns="{space}" xmlns:ss="{space}">{sheet}</Workbook>'
    table = read_text('<?xml version="1.0"?>' + book, ".xls")
    assert (rows_of(table), table.columns[0].position) == (samples, 2)


@pytest.mark.parametrize("above", ["", "Wells of the north, 2023\n" + "=" * 40 + "\n"])
@pytest.mark.parametrize("name", ["W{}", "Well {}", "第 {} 号井"])
def test_columns_aligned_with_spaces(read_text, samples, name, above):
    rows = [[name.format(i), *row[1:]] for i, row in enumerate(samples, 1)]
    rows[3][2] = None

    def line(stub, *cells):
        width = 12 - sum(not letter.isascii() for letter in stub)
        return f"{stub:{width}}" + "".join(f"{'' if cell is None else cell:>8}" for cell in cells)

    table = read_text(above + "\n".join(line(*row) for row in [HEADER, *rows]) + "\nNote: none")
    assert ([column.name for column in table.columns], rows_of(table)) == (HEADER, rows)


def test_hidden_columns_and_rows_of_opendocument(new_path, options, samples):
    hidden = ' table:visibility="collapse"'
    columns = (
        f'<table:table-column table:number-columns-repeated="2"/><table:table-column{hidden}/>'
    )
    cell = '<table:table-cell office:value-type="float" office:value="{}"/>'
    rows = (
        f"<table:table-row{hidden * (i == 4)}>{''.join(map(cell.format, row))}</table:table-row>"
        for i, (_, *row) in enumerate(samples)
    )
    table = read_table(ods(new_path(".ods"), columns + "".join(rows)), options())
    assert rows_of(table) == [row[1:3] for row in samples]
    assert table.notices[-1].fix.changes == {"leave_out": (5,)}


def test_columns_lined_up_with_both_tabs_and_spaces(read_text, samples):
    text = "".join("{}\t\t{}   {}\t{}\n".format(*row) for row in [HEADER, *samples])
    assert rows_of(read_text(text)) == samples


@pytest.mark.parametrize(
    ("text", "kind"),
    [('{\n"type": "FeatureCollection",\n"features": []}', "GeoJSON"), ('[{"a": 1}]', "JSON")],
)
def test_json_is_refused_by_name(read_text, text, kind):
    with pytest.raises(InputError, match=f"is a {kind} file"):
        read_text(text)
