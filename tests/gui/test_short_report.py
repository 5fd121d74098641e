"""The default report: five pages at most, and a first page that stands alone."""

import re

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from msgspec.structs import replace

import engine
from engine.core.messages import Notice, Text, set_language
from engine.core.progress import UNWATCHED
from engine.presentation.outline import FULL_REPORT
from engine.presentation.registry import LISTINGS
from gui.plots.catalog import RESULT_PLOTS
from gui.plots.drawing.artists import Label, Rectangles
from gui.plots.drawing.print_style import DEFAULT_STYLE
from gui.report import MOST_PAGES, fitted, write_report
from gui.report.blocks import FigureBlock, Paragraph, TableBlock
from gui.report.content import compose
from gui.report.figures import PLOTS, STUDIES
from gui.report.pdf import lay_out
from gui.state.document import RowFilter

pytestmark = pytest.mark.usefixtures("qapp")


def short(result):
    return fitted(compose(result), MOST_PAGES, 0, DEFAULT_STYLE, UNWATCHED)


def page_texts(blocks):
    pages = lay_out(blocks).artists
    return ["".join("".join(m.text.split()) for m in p if isinstance(m, Label)) for p in pages]


def customers():
    rng, kind = np.random.default_rng(0), np.arange(120) % 3
    frame = pd.DataFrame(
        {
            "Spending": np.round(100 + 400 * kind + rng.normal(0, 30, 120)),
            "Age": np.round(60 - 15 * kind + rng.normal(0, 3, 120)),
            "Response": rng.integers(2, size=120),
        }
    )
    frame.loc[7, "Age"] = 4500
    return frame


@pytest.fixture(scope="module")
def segments(tmp_path_factory):
    customers().to_csv(path := tmp_path_factory.mktemp("shop") / "shop.csv", index=False)
    return engine.cluster(path, clusters=3)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_first_page_says_what_was_found_how_sure_and_which_rows(segments, language):
    set_language(language)
    first, description = page_texts(short(segments))[0], segments.description
    shares = customers().Spending.groupby(segments.labels).sum() / customers().Spending.sum()
    expected = [
        *description.suggested_names,
        *(str(one.facts[0]) for one in description.clusters),
        *(f"{share:.1%}" for share in shares),
        segments.verdict.text,
        "Age = 4500",
    ]
    assert all("".join(text.split()) in first for text in expected)


def test_the_profile_stands_for_the_tables_that_only_the_whole_report_has(segments):
    def titles(blocks):
        return {p.listing.title for p in blocks if isinstance(p, TableBlock)}

    details = {"Centers", "Summary", "Differences between the clusters", "Indices", "Settings"}
    assert "Profile of the clusters" in titles(short(segments))
    assert not details & titles(short(segments)) and details < titles(
        compose(segments, FULL_REPORT)
    )
    assert any(isinstance(m, Rectangles) for page in lay_out(short(segments)).artists for m in page)


@pytest.mark.parametrize(("width", "clusters"), [(1, 2), (40, 6), (40, 30), (300, 120)])
def test_no_result_takes_more_than_five_pages(width, clusters):
    x = np.random.default_rng(0).normal(size=(300, width))
    frame = pd.DataFrame(x, columns=[f"A rather long name of feature {k}" for k in range(width)])
    result = engine.cluster(frame, method="kmeans", clusters=clusters, restarts=1)
    pages = page_texts(short(result))
    assert len(pages) <= 5 and "".join(result.verdict.text.split()) in pages[0]
    assert clusters > 6 or all(f"Cluster{k + 1}" in pages[0] for k in range(clusters))


def test_no_output_holds_a_question_for_the_screen_or_bare_row_numbers(segments, tmp_path):
    question = "“Response” may be a measurement."
    doubt = Notice("role_doubtful", Text(question))
    table = replace(segments.table, notices=(*segments.table.notices, doubt))
    segments = segments.having(prepared=replace(segments.prepared, table=table))
    assert doubt in segments.notices
    write_report(segments, tmp_path / "r.docx", outline=FULL_REPORT)
    engine.export(segments, tmp_path / "r.xlsx")
    document = docx.Document(tmp_path / "r.docx")
    texts = [p.text for p in document.paragraphs]
    texts += [cell.text for table in document.tables for row in table.rows for cell in row.cells]
    texts += [
        str(v)
        for row in openpyxl.load_workbook(tmp_path / "r.xlsx")["Overview"].values
        for v in row
    ]
    assert not [text for text in texts if question in text]
    assert not [text for text in texts if re.search(r"(^|rows: |numbers: )\d+, \d+", text)]


def test_a_notice_on_paper_names_the_rows_that_it_cites():
    frame = customers().assign(Shop=[f"S-{k}" for k in range(120)])
    result = engine.cluster(frame, method="fcm", clusters=3, id="Shop", leave_out=[3, 5])
    assert "ThisconcernsS-2,S-4." in page_texts(short(result))[0]


def test_many_rows_without_names_are_only_counted_on_paper():
    result = engine.cluster(customers(), method="fcm", clusters=3, leave_out=[*range(11, 17)])
    assert any("Row numbers: 11, 12" in notice.text for notice in result.notices)
    pages = page_texts(short(result))
    assert "Leftout6rows" in pages[0] and "".join(pages).count("Leftout6rows") == 1
    assert not re.search(r"11,(row)?12", "".join(pages))


def test_the_methods_name_only_the_tests_that_are_printed(segments):
    assert "ANOVA" not in "".join(page_texts(short(segments)))
    assert "ANOVA" in "".join(page_texts(compose(segments, FULL_REPORT)))


def test_the_report_counts_the_rows_between_classes_as_the_window_does():
    x = np.random.default_rng(0).normal(size=(300, 4))
    x[0, 0] = 500
    result = engine.cluster(x, method="fcm", aim="classes", clusters=5, set_aside=[1])
    assert result.unusual[0] and result.memberships[0].max() < 0.6
    text = result.verdict.text
    assert f" {len(RowFilter('ambiguous').rows(result))} rows (" in text
    assert "usual for classes" in text


def test_the_first_page_of_zones_has_the_mean_of_every_measurement():
    east, north = np.mgrid[:20, :20].reshape(2, -1) * 10.0
    soil = {"Clay": 20 + east / 10, "Depth": 50 + north / 5, "Wheat": 3 + east / 100}
    result = engine.cluster(pd.DataFrame({"x": east, "y": north, **soil}), zones=True, clusters=2)
    first = page_texts(short(result))[0]
    assert all(f"{soil['Wheat'][result.labels == k].mean():.2f}" in first for k in range(2))


def test_only_the_screen_asks_for_a_yield_that_is_not_named_so():
    east, north = np.mgrid[:20, :20].reshape(2, -1) * 10.0
    frame = pd.DataFrame({"x": east, "y": north, "Clay": 20 + east / 10, "Wheat": 5 - east / 99})
    result = engine.cluster(frame, zones=True, clusters=2)
    assert [offer.code for offer in result.offers] == ["yield_unknown"]
    assert "uncheck" not in "".join(page_texts(short(result)))
    told = engine.cluster(frame, zones=True, clusters=2, features=["Clay"])
    assert told.zones.ordered_by == ("Wheat",) and not told.offers


def test_every_listing_names_figures_that_exist():
    assert {key for spec in LISTINGS for key in spec.figures} <= {*PLOTS, *STUDIES}
    assert len({plot.key for plot in RESULT_PLOTS} - {""}) == len(RESULT_PLOTS)


def test_a_water_table_gets_its_types_its_piper_diagram_and_its_map(shared_data):
    blocks = short(engine.cluster(shared_data / "files" / "semarang.csv", clusters=3))
    figures = [p.title for p in blocks if isinstance(p, FigureBlock)]
    assert figures[:2] == ["Piper diagram", "Map"] and "Watertype" in page_texts(blocks)[0]


def test_the_word_file_of_a_ranking_holds_what_a_thesis_prints(tmp_path):
    x = np.random.default_rng(0).lognormal(size=(90, 5))
    frame = pd.DataFrame(x, columns=[*"abcde"]).assign(City=[f"City {k}x" for k in range(90)])
    result = engine.cluster(frame, method="weighted", rank=True, clusters=3, id="City")
    write_report(result, tmp_path / "r.docx")
    document = docx.Document(tmp_path / "r.docx")
    tables = {table.rows[0].cells[-1].text: len(table.rows) - 1 for table in document.tables}
    assert (tables["Weight"], tables["Membership 3"]) == (5, 90)
    equations = sum(
        bool(block.formula) for block in compose(result) if isinstance(block, Paragraph)
    )
    assert document.element.xml.count("<m:oMath>") == equations > 2


def test_a_report_that_is_shortened_keeps_its_formulas():
    x = np.random.default_rng(0).lognormal(size=(300, 40))
    result = engine.cluster(x, method="weighted", clusters=30, restarts=1)
    text = "".join(pages := page_texts(short(result)))
    assert len(pages) <= 5 and "Thistableiscutshort" in text and "(4)" in text


def test_the_pdf_of_a_ranking_has_its_formulas_and_every_row(shared_data, tmp_path, monkeypatch):
    def as_text(blocks, *_):
        return "".join(page_texts(blocks)).encode()

    monkeypatch.setattr("gui.report.as_pdf", as_text)
    result = engine.cluster(shared_data / "jobs" / "provinces_2015_2019.xlsx", rank=True)
    write_report(result, tmp_path / "r.pdf")
    text = (tmp_path / "r.pdf").read_text("utf-8")
    assert "weightedsum:" in text and "(3)" in text and "cutshort" not in text


def test_black_and_white_has_no_shades_and_no_word_of_them(segments, tmp_path):
    for monochrome in (False, True):
        write_report(segments, tmp_path / "r.docx", monochrome=monochrome)
        content = docx.Document(tmp_path / "r.docx").element.xml
        assert ("<w:shd " in content) == ("Orange is" in content) == (not monochrome)
