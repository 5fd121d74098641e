import os
import re
import shutil
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

import docx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from PySide6.QtGui import QFontDatabase

from engine import options
from engine.core.formats import one_line
from engine.core.messages import InputError, set_language
from engine.core.progress import Cancelled, Progress
from engine.presentation.listing import Listing
from engine.presentation.notices import printed_notices
from engine.presentation.outline import FULL_REPORT, Outline
from engine.presentation.paragraph import methods_paragraph, sources
from engine.presentation.tables.clusters import summary_listing
from engine.reading import read_table, table_from
from engine.run import cluster_table
from engine.studies.comparison import compare
from engine.studies.fuzziness import map_fuzziness
from engine.studies.noise import noise_test
from engine.studies.stability import bootstrap
from gui.plots.drawing.artists import Label
from gui.plots.drawing.fonts import text_width, wrapped
from gui.plots.drawing.print_style import DEFAULT_STYLE
from gui.report import write_report
from gui.report.blocks import MOST_ROWS, FigureBlock, Paragraph, TableBlock
from gui.report.content import compose
from gui.report.pdf import BODY, as_pdf, lay_out

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="module")
def result(iris_file):
    return cluster_table(read_table(iris_file, options.DEFAULTS), options.DEFAULTS)


def squeezed(text):
    return "".join(text.split())


def pdf_text(path):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is absent")
    output = subprocess.run(["pdftotext", "-raw", path, "-"], capture_output=True, check=True)
    return output.stdout.decode()


def laid_out(blocks):
    """The texts of each page, which must all lie within its margins."""
    pages = lay_out(blocks)
    labels = [[mark for mark in marks if isinstance(mark, Label)] for marks in pages.artists]
    for label in (label for page in labels for label in page):
        width = text_width(label.text, label.size, label.bold)
        left = label.x - label.anchor[0] * width
        assert BODY.left() - 1 <= left <= left + width <= BODY.right() + 1, label
        assert BODY.top() <= label.y <= BODY.bottom() - label.size, label
    return [[label.text for label in page] for page in labels]


def test_the_pdf_holds_verdict_methods_sources_and_page_numbers(result, tmp_path):
    named = result.having(styles=(replace(result.styles[0], name="<LOD =A1"), *result.styles[1:]))
    write_report(named, tmp_path / "report.pdf")
    text = pdf_text(tmp_path / "report.pdf")
    count = text.count("\f")
    for expected in (
        result.verdict.text,
        methods_paragraph(result)[:60],
        sources(result)[0][:40],
        "<LOD =A1",
        "Petal length (cm)",
        "Figure 1.",
        f"Page {count} of {count}",
    ):
        assert squeezed(expected) in squeezed(text)


def test_chinese_from_a_worker_thread_is_embedded(result, tmp_path):
    if not QFontDatabase.families(QFontDatabase.WritingSystem.SimplifiedChinese):
        pytest.skip("there is no Chinese font")
    set_language("zh")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(write_report, result, tmp_path / "报告.pdf").result()
    assert b"/FontFile2" in (tmp_path / "报告.pdf").read_bytes()
    text = squeezed(pdf_text(tmp_path / "报告.pdf"))
    assert all(word in text for word in ("聚类报告", "隶属度", "参考文献", "第1页"))


def test_it_needs_no_display(iris_file, tmp_path):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    command = [sys.executable, ROOT / "main.py", "run", iris_file, "--report", tmp_path / "r.pdf"]
    subprocess.run(command, env=environment, check=True, capture_output=True)
    assert (tmp_path / "r.pdf").read_bytes().startswith(b"%PDF")


def test_every_study_and_notice_is_in_it(result):
    variants = [{"method": "fcm"}, {"method": "kmeans"}]
    studied = result.having(
        fuzziness=map_fuzziness(result),
        stability=bootstrap(result),
        comparison=compare(result.table, result.settings, variants),
        noise_test=noise_test(result, ["kmeans"]),
    )
    text = squeezed("".join(map("".join, laid_out(compose(studied, FULL_REPORT)))))
    titles = (
        "Number of clusters",
        "The effect of the fuzzifier",
        "Stability",
        "Comparison",
        "Noise test",
    )
    for expected in (*titles, *(notice.text for notice in printed_notices(result))):
        assert squeezed(expected) in text


def test_many_clusters_and_features_stay_within_the_margins():
    x = np.random.default_rng(0).normal(size=(200, 40))
    result = cluster_table(table_from(x), options.configure(options.DEFAULTS, clusters=30))
    assert len(laid_out(compose(result, FULL_REPORT))) > 10


def test_a_wide_long_table_loses_no_cell():
    columns = [("Name", "text"), *((f"很长的列名 {k} (mg/L)", "integer") for k in range(30))]
    rows = [(f"row{r}", *range(100_000 + 30 * r, 100_030 + 30 * r)) for r in range(70)]
    pages = laid_out([TableBlock(Listing.of("Wide", columns, rows), ())])
    texts = [text for page in pages for text in page]
    assert sorted(text for text in texts if "," in text) == [
        f"{n:,}" for n in range(100_000, 102_100)
    ]
    assert all("Name" in page for page in pages)


def test_a_cell_longer_than_a_page_continues_and_an_endless_table_says_so():
    words = [f"word{k}" for k in range(1500)]
    pages = laid_out([TableBlock(Listing.of("Long", [("Text", "text")], [[" ".join(words)]]), ())])
    assert [w for page in pages for text in page for w in text.split() if "word" in w] == words
    endless = Listing.of("Endless", [("N", "integer")], [[k] for k in range(MOST_ROWS + 1)])
    assert "cut short" in laid_out([TableBlock(endless, ())])[-1][-1]


@given(st.text("ab 水质😀<&", max_size=80), st.integers(30, 200))
def test_wrapping_loses_nothing_and_fits(text, width):
    lines = wrapped(text, width, 12)
    assert squeezed("".join(lines)) == squeezed(text)
    assert all(text_width(line, 12) <= width + 1 for line in lines)


def test_the_word_file_says_what_the_pdf_does_and_keeps_users_text(result, tmp_path):
    names = "<w:b/>&=A1", "007\x07{x}", '深层 "水"'
    styles = tuple(replace(s, name=n) for s, n in zip(result.styles, cycle(names)))
    named, outline = result.having(styles=styles), Outline("R&D <draft>", "李 & Li", ("all",))
    write_report(named, tmp_path / "report.docx", outline=outline)
    document, blocks = docx.Document(tmp_path / "report.docx"), compose(named, outline)
    texts = [paragraph.text for paragraph in document.paragraphs]
    assert texts[:2] == ["R&D <draft>", "李 & Li"] and methods_paragraph(named) in texts
    assert document.core_properties.author == "李 & Li"
    assert [c.text for c in document.tables[0].columns[0].cells[1:3]] == [names[0], "007 {x}"]
    cells = {cell.text for table in document.tables for row in table.rows for cell in row.cells}
    tables = [block for block in blocks if isinstance(block, TableBlock)]
    texts = {text for table in tables for line in table.texts() for text in line}
    assert {*map(one_line, texts)} == {*map(one_line, cells)}
    figures = [block for block in blocks if isinstance(block, FigureBlock)]
    assert len(document.inline_shapes) == len(figures) > 5
    body = zipfile.ZipFile(tmp_path / "report.docx").read("word/document.xml").decode()
    assert body.count("SEQ Table") == len(tables) and "<w:insideH" not in body


def test_title_author_and_sections_from_the_command_line(iris_file, tmp_path):
    path = tmp_path / "r.docx"
    command = [sys.executable, "-OO", ROOT / "main.py", "run", iris_file, "--report", path]
    more = "--title", "Irises", "--author", "Me", "--sections", "methods,verdict", "--lang", "en"
    subprocess.run([*command, *more], check=True, capture_output=True)
    paragraphs = docx.Document(path).paragraphs
    headings = [p.text for p in paragraphs if p.style.name in ("Title", "Subtitle", "Heading 1")]
    assert headings == ["Irises", "Me", "Verdict", "Methods", "Sources"]


def test_no_page_is_half_empty_and_no_number_is_written_as_by_a_computer(result):
    pages = lay_out(compose(result, FULL_REPORT))
    for marks in pages.artists[:-1]:
        assert max(mark.y for mark in marks if isinstance(mark, Label)) > BODY.center().y()
    text = " ".join(text for page in laid_out(compose(result, FULL_REPORT)) for text in page)
    assert "0.00001" in text and not re.search(r"\de-\d|—", text)


def test_a_lower_figure_saves_a_last_page_of_one_reference(result):
    title, *rest = compose(result, FULL_REPORT)
    blocks = [title, next(block for block in rest if isinstance(block, FigureBlock))]
    while len(lay_out(blocks).artists) < 2:
        blocks.append(Paragraph("A reference.", "[1]"))
    assert b"/Count 1" in as_pdf(blocks, DEFAULT_STYLE, Progress())


def test_a_cancelled_report_leaves_the_earlier_file(result, tmp_path):
    path = tmp_path / "out" / "report.pdf"
    path.parent.mkdir()
    path.write_text("earlier")
    progress = Progress(lambda share, _: share > 0.6 and progress.cancel())
    with pytest.raises(Cancelled):
        write_report(result, path, progress)
    assert path.read_text() == "earlier" and list(path.parent.iterdir()) == [path]


def test_the_input_file_is_refused(result, iris_file):
    with pytest.raises(InputError, match="input file"):
        write_report(result, iris_file)


def test_every_part_of_a_wide_table_repeats_the_naming_columns(result):
    listing = summary_listing(
        result.having(styles=tuple(replace(s, name="Deep") for s in result.styles))
    )
    wide = replace(
        listing,
        headers=listing.headers + listing.headers[-8:] * 2,
        rows=tuple(row + row[-8:] * 2 for row in listing.rows),
        formats=listing.formats + listing.formats[-8:] * 2,
    )
    texts = [text for page in laid_out([TableBlock(wide, result.styles)]) for text in page]
    assert texts.count("Cluster") == texts.count("Name") == texts.count("Feature") >= 3
