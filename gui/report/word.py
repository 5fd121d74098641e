"""Typesetting the report as a Word file, with Word's own headings, captions and tables."""

import io
import re
from datetime import UTC, datetime
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.table import WD_TABLE_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH as Side
from docx.enum.text import WD_TAB_ALIGNMENT
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Cm, Emu, Pt, RGBColor
from msgspec.structs import replace

from engine.core.formats import one_line
from engine.core.messages import language, prose
from engine.core.progress import Progress
from gui.plots.drawing.print_style import DESIGN_DPI, PrintStyle
from gui.report.blocks import Block, FigureBlock, Heading, Paragraph, TableBlock, Title, body_start
from gui.report.columns import PADDING, TEXT_WIDTH, TablePart, table_parts
from gui.report.equations import as_office_math

PIXEL = 914_400 // DESIGN_DPI  # in Word's unit, the EMU
TYPEFACE = "Times New Roman"
TABLE_SIZE = 12  # pixels, which is 9 points
HALF_A_PAGE = 410  # pixels, without a caption
UPRIGHT = 1.1  # a figure this many widths high needs its height for the names of its rows
KEPT_WHOLE = 14  # rows of a table that is not split between pages
SIDES = {0: Side.LEFT, 0.5: Side.CENTER, 1: Side.RIGHT}
# Each style's size, boldness, alignment, and the points before and after it.
STYLES = {
    "Normal": (10.5, False, Side.LEFT, 0, 6),
    "Title": (18, True, Side.CENTER, 0, 8),
    "Subtitle": (12, False, Side.CENTER, 0, 6),
    "Heading 1": (14, True, Side.LEFT, 14, 6),
    "Caption": (9, True, Side.CENTER, 8, 3),
    "Figure": (9, False, Side.CENTER, 6, 0),
    "Figure Note": (9, False, Side.CENTER, 0, 4),
    "Table Text": (9, False, Side.LEFT, 1.5, 1.5),
    "Table Note": (9, False, Side.LEFT, 3, 8),
    "Footer": (9, False, Side.CENTER, 0, 0),
}
_NOT_IN_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")
# LibreOffice breaks no line in such a list, and would stretch the line before it.
_LATIN_LIST = re.compile("[!-~、]{40}")
_NUMBER_MARK = "\0"  # stands where a caption's number goes


def as_word(blocks: list[Block], style: PrintStyle, progress: Progress) -> bytes:
    document = _blank_document()
    for k, (block, _) in enumerate(progress.each(blocks)):
        written = len(document.paragraphs) if k == body_start(blocks) else None
        match block:
            case Title():
                _add_title(document, block)
            case Heading():
                _add(document, block.text, "Heading 1")
            case Paragraph():
                _add_paragraph(document, block)
            case FigureBlock():
                _add_figure(document, block, style)
            case TableBlock():
                _add_table(document, block)
        if written is not None:
            document.paragraphs[written].paragraph_format.page_break_before = True
    if language() == "zh":  # or else Word sets Chinese quotation marks in the Western font
        for run in document.element.xpath("//w:r[w:t[contains(., '“') or contains(., '—')]]"):
            run.get_or_add_rPr().get_or_add_rFonts().set(qn("w:hint"), "eastAsia")
    document.save(content := io.BytesIO())
    return content.getvalue()


def _blank_document() -> Any:
    document = docx.Document()
    section, styles = document.sections[0], document.styles
    section.page_width, section.page_height = Cm(21), Cm(29.7)
    section.left_margin = section.right_margin = Emu((Cm(21) - TEXT_WIDTH * PIXEL) // 2)
    section.top_margin = section.bottom_margin = Cm(2.2)
    for name, (size, bold, side, before, after) in STYLES.items():
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.element.remove_all("w:rPr", "w:pPr")
        style.font.name, style.font.size, style.font.bold = TYPEFACE, Pt(size), bold
        style.font.color.rgb = RGBColor(0, 0, 0)
        # The Chinese fonts of a thesis are Hei for headings, and Song for the rest.
        style.element.rPr.rFonts.set(qn("w:eastAsia"), "SimHei" if size > 12 else "SimSun")
        style.element.rPr.append(_xml('<w:lang w:val="en-US" w:eastAsia="zh-CN"/>'))
        fmt = style.paragraph_format
        fmt.alignment, fmt.space_before, fmt.space_after = side, Pt(before), Pt(after)
        fmt.line_spacing = 1.25 if name == "Normal" else 1
        fmt.keep_with_next = name in ("Heading 1", "Figure")
    styles["Heading 1"].element.pPr.append(_xml('<w:outlineLvl w:val="0"/>'))
    _add_field(section.footer.paragraphs[0], "PAGE", "1")
    # Without this, Word opens the file in the mode of its 2007 edition.
    for setting in document.settings.element.xpath('.//*[@w:name="compatibilityMode"]'):
        setting.set(qn("w:val"), "15")
    return document


def _add_title(document: Any, title: Title) -> None:
    _add(document, title.text, "Title")
    _add(document, title.author, "Subtitle")
    _add(document, title.details, "Figure Note")
    about = document.core_properties
    about.title, about.author = _storable(title.text)[:255], _storable(title.author)[:255]
    about.comments, about.last_modified_by, about.language = "", "FuzzyDesk", language()
    about.created = about.modified = datetime.now(UTC)


def _add_paragraph(document: Any, block: Paragraph) -> None:
    fmt = (paragraph := document.add_paragraph()).paragraph_format
    if block.bullet:
        fmt.left_indent, fmt.first_line_indent, fmt.space_after = Pt(21), Pt(-21), Pt(2)
        paragraph.add_run(block.bullet).add_tab()
    elif language() == "zh":
        fmt.first_line_indent = Pt(21)
        fmt.alignment = Side.LEFT if _LATIN_LIST.search(block.text) else Side.JUSTIFY
    paragraph.add_run(_storable(block.text))
    if block.formula:
        fmt.keep_with_next = True
        _add_formula(document, block)


def _add_formula(document: Any, block: Paragraph) -> None:
    """Add a paragraph's formula in the middle of its line, with its number at the right."""
    paragraph, width = document.add_paragraph("\t"), TEXT_WIDTH * PIXEL
    paragraph.paragraph_format.tab_stops.add_tab_stop(Emu(width // 2), WD_TAB_ALIGNMENT.CENTER)
    paragraph.paragraph_format.tab_stops.add_tab_stop(Emu(width), WD_TAB_ALIGNMENT.RIGHT)
    math = as_office_math(block.formula)
    paragraph._p.append(parse_xml(f"<m:oMath {nsdecls('m')}>{math}</m:oMath>"))
    paragraph.add_run(f"\t({block.number})")


def _add_figure(document: Any, block: FigureBlock, style: PrintStyle) -> None:
    printout = block.printout(style)
    # Word cannot let a figure wait for the next page, so two have to fit on one.
    if printout.height < UPRIGHT * printout.width and not block.on_first_page:
        height = max(min(printout.height, HALF_A_PAGE), 0.72 * printout.height)
        printout = replace(printout, height=height)
    run, notes = document.add_paragraph(style="Figure").add_run(), prose(printout.notes())
    run.add_picture(io.BytesIO(printout.as_bytes("png")), Emu(int(printout.width * PIXEL)))
    _add_caption(document, block).paragraph_format.keep_with_next = bool(notes)
    _add(document, notes, "Figure Note")


def _add_table(document: Any, table: TableBlock) -> None:
    with PrintStyle(family=TYPEFACE).applied():
        # Word shows no markers, but needs their room for the gaps that it sets around 第1类's 1.
        parts = table_parts(table, TABLE_SIZE, markers=language() == "zh")
    for k, part in enumerate(parts):
        if k:
            caption = _add(document, table.continued_caption, "Caption")
            caption.paragraph_format.keep_with_next = True
        elif table.captioned:
            _add_caption(document, table).paragraph_format.keep_with_next = True
        _add_part(document, table, part)
    _add(document, table.note, "Table Note")


def _add_part(document: Any, table: TableBlock, part: TablePart) -> None:
    """Add a table with three rules, and a header that is repeated on every page."""
    grid, count = document.add_table(0, len(part.widths)), len(part.texts)
    grid.alignment, grid.autofit = WD_TABLE_ALIGNMENT.CENTER, False
    rules = "".join(f'<w:{side} w:val="single" w:sz="12"/>' for side in ("top", "bottom"))
    margins = "".join(f'<w:{side} w:w="50" w:type="dxa"/>' for side in ("left", "right"))
    layout = grid._tbl.tblPr.xpath("w:tblLayout")[0]
    layout.addprevious(_xml(f"<w:tblBorders>{rules}</w:tblBorders>"))
    layout.addnext(_xml(f"<w:tblCellMar>{margins}</w:tblCellMar>"))
    for grid_column, width in zip(grid.columns, part.widths, strict=True):
        grid_column.width = Emu(int(width * PIXEL))
    style, size = document.styles["Table Text"].style_id, Pt(int(1.5 * part.font_size) / 2)
    for k, line in enumerate(part.texts):
        row = grid.add_row()
        properties = row._tr.get_or_add_trPr()
        properties.extend(map(_xml, ["<w:cantSplit/>", "<w:tblHeader/>"][: 1 + (k == 0)]))
        with_next = k < 2 or count <= KEPT_WHOLE or k > count - 3
        for column, (cell, text) in enumerate(zip(row.cells, line, strict=True)):
            paragraph = cell.paragraphs[0]
            paragraph._p.style, fmt = style, paragraph.paragraph_format
            fmt.alignment = SIDES[part.alignments[column]]
            fmt.keep_with_next = with_next and (k < count - 1 or bool(table.note))
            left, right = part.left_padding[column] - PADDING, part.right_padding[column] - PADDING
            fmt.left_indent = Emu(int(left * PIXEL)) if column and left else None
            fmt.right_indent = Emu(int(right * PIXEL)) if right else None
            fmt.space_after = Pt(4) if "\n" in text else None
            text = re.sub("、(?=[!-~])", "、 ", text)  # so that the line can break there
            run = paragraph.add_run("\n".join(map(_storable, text.split("\n"))))
            run.font.size, run.bold = size, k == 0 or k - 1 == table.listing.marked or None
            if k == 0:
                rule = '<w:tcBorders><w:bottom w:val="single" w:sz="6"/></w:tcBorders>'
                cell._tc.get_or_add_tcPr().append(_xml(rule))
            elif color := table.fill(k - 1, part.columns[column]):
                shading = f'<w:shd w:val="clear" w:color="auto" w:fill="{color[1:]}"/>'
                cell._tc.get_or_add_tcPr().append(_xml(shading))


def _add_caption(document: Any, block: FigureBlock | TableBlock) -> Any:
    """Add a caption whose number is a field, so that Word renumbers it in a thesis."""
    before, _, after = block.caption(_NUMBER_MARK).partition(_NUMBER_MARK)
    paragraph = _add(document, before, "Caption")
    _add_field(paragraph, f"SEQ {before.strip()} \\* ARABIC", str(block.number))
    paragraph.add_run(_storable(after))
    return paragraph


def _add_field(paragraph: Any, code: str, shown: str) -> None:
    run = f"<w:r><w:t>{shown}</w:t></w:r>"
    paragraph._p.append(_xml(f'<w:fldSimple w:instr="{code}">{run}</w:fldSimple>'))


def _add(document: Any, text: str, style: str) -> Any:
    return document.add_paragraph(_storable(text), style) if text else None


def _xml(element: str) -> Any:
    """Parse an element of Word's namespace. It must hold none of the user's text."""
    return parse_xml(re.sub(r"(?=[ />])", " " + nsdecls("w"), element, count=1))


def _storable(text: str) -> str:
    """The text on one line, without the characters that XML cannot hold."""
    return _NOT_IN_XML.sub("\ufffd", one_line(text))
