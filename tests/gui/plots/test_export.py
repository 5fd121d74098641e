import re
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QGuiApplication, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QFileDialog, QMenu

from engine.core.messages import InputError
from gui.platform import theme
from gui.plots.canvas import Canvas
from gui.plots.catalog import plots_for
from gui.plots.drawing.artists import Viewport
from gui.plots.drawing.point_names import PointNames
from gui.plots.drawing.print_style import PrintStyle
from gui.plots.export import Printout
from gui.plots.fields.curves import CURVES
from gui.plots.figure import PlotData
from gui.plots.print_dialog import PrintDialog
from gui.plots.result.scatter import SCATTER
from gui.report.figures import write_figures


@pytest.fixture
def picture(fit, blobs):
    x = blobs(90, 2, 3) + np.array([0, 9e6])  # far from 0, where few digits would not do
    result = fit({"<LOD & \x07": x[:, 0], "深度 (m)": x[:, 1]}, clusters=3)
    return Printout(SCATTER.figure(PlotData.of(result)), 480, 400)


def channels(image):
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(-1, 4)[:, :3]


def test_png_is_white_and_300_dpi_in_the_dark_theme(qtbot, themed_app, picture, tmp_path):
    theme.use_theme(themed_app, "dark")
    canvas = Canvas()
    qtbot.addWidget(canvas)
    canvas.resize(480, 400)
    canvas.show_figure(picture.figure)
    canvas.as_print(PrintStyle(width=12.7), False).save(tmp_path / "plot.PNG")
    image = QImage(tmp_path / "plot.PNG")
    assert (image.width(), round(image.dotsPerMeterX() * 0.0254)) == (1500, 300)
    assert canvas.grab().toImage().pixelColor(1, 1).lightness() < 60
    assert image.pixelColor(1, 1) == QColor("white") and channels(image).max(1).min() < 50


def test_svg_keeps_text_and_shows_what_the_png_does(picture):
    svg = picture.as_bytes("svg")
    texts = {
        "".join(e.itertext()).strip() for e in ElementTree.fromstring(svg).iterfind(".//{*}text")
    }
    assert {"<LOD &", "Cluster 2"} <= texts and "深度".encode() in svg and b"<image" not in svg
    png = picture.image()
    drawn = QImage(png.size(), QImage.Format.Format_RGB32)
    with QPainter(drawn) as painter:
        QSvgRenderer(svg).render(painter)
    colored = [np.ptp(channels(image), axis=1) for image in (drawn, png)]  # fonts may differ
    assert np.corrcoef(colored)[0, 1] > 0.9


def test_no_text_of_an_svg_is_clipped_away(picture):
    """Qt's own renderer ignores clipping, so it cannot tell."""
    root, seen = ElementTree.fromstring(picture.as_bytes("svg")), []

    def numbers(text):
        return np.array(re.findall(r"-?[\d.]+(?:e-?\d+)?", text), float)

    clips = {
        f"url(#{clip.get('id')})": numbers(clip[0].get("d")).reshape(-1, 2)
        for clip in root.iterfind(".//{*}clipPath")
    }
    for group in root.iterfind(".//{*}g[@clip-path]"):
        corners = clips[group.get("clip-path")]
        for holder in group.iterfind(".//{*}text/.."):
            anchor = numbers(holder.get("transform"))[4:]
            assert (corners.min(0) <= anchor).all() and (anchor <= corners.max(0)).all()
            seen.append(holder.find("{*}text").text)
    assert any("LOD" in text for text in seen)


def test_pdf_is_one_page_of_vectors_with_its_fonts(picture):
    pdf = picture.as_bytes("pdf")
    assert pdf.startswith(b"%PDF") and b"/Count 1" in pdf
    assert b"/FontFile2" in pdf and b"/Subtype /Image" not in pdf


def test_many_rows_become_a_density_image(fit, blobs):
    figure = SCATTER.figure(PlotData.of(fit(blobs(20_000, 3, 3), clusters=3)))
    svg = Printout(figure, 480, 400).as_bytes("svg")
    assert svg.count(b"<image") == 1 and svg.count(b"<path") < 200


def test_other_endings_are_refused(picture, tmp_path):
    (tmp_path / "data.xlsx").write_text("mine")
    with pytest.raises(InputError, match="must end in"):
        picture.save(tmp_path / "data.xlsx")
    assert (tmp_path / "data.xlsx").read_text() == "mine"


def test_an_added_ending_replaces_no_file_unasked(canvas, picture, tmp_path, monkeypatch):
    (tmp_path / "plot.svg").write_text("mine")
    answer = str(tmp_path / "plot"), "SVG drawing (*.svg)"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: answer)
    canvas.show_figure(picture.figure)
    canvas.ask_to_save()
    canvas.findChild(PrintDialog).accept()
    assert (tmp_path / "plot.svg").read_text() == "mine"
    assert b"<svg" in (tmp_path / "plot (2).svg").read_bytes()


def test_the_menu_copies_vectors(canvas, picture):
    canvas.show_figure(picture.figure)
    menu = QMenu(canvas)
    canvas.fill_menu(menu)
    next(action for action in menu.actions() if action.text() == "Copy as SVG").trigger()
    copied = QGuiApplication.clipboard().mimeData().data("image/svg+xml").data()
    QGuiApplication.clipboard().clear()  # the offscreen platform would free it after Python ends
    assert b"<svg" in copied


def svg_texts(picture):
    return ElementTree.fromstring(picture.as_bytes("svg")).findall(".//{*}text")


def test_size_resolution_and_type_are_as_asked(picture):
    style = PrintStyle(width=8, height=6, family="Courier New", points=12, dpi=600)
    styled = Printout.styled(picture.figure, style)
    assert styled.image().size().toTuple() == (1890, 1417)
    box = re.search(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)", styled.as_bytes("pdf")).groups()
    assert np.array(box, float) / 72 * 2.54 == pytest.approx((8, 6), abs=0.03)
    root = ElementTree.fromstring(styled.as_bytes("svg"))
    assert float(root.get("width").removesuffix("mm")) == pytest.approx(80, abs=0.3)
    holder = next(g for g in root.iterfind(".//{*}text/..") if "LOD" in g.find("{*}text").text)
    title, zoom = holder.find("{*}text"), float(re.findall(r"[\d.]+", holder.get("transform"))[0])
    assert float(title.get("font-size")) * zoom * 72 / 96 == pytest.approx(12, abs=0.01)
    assert "Courier New" in title.get("font-family")


def test_a_picture_that_is_too_large_is_refused(picture):
    with pytest.raises(InputError, match="too large"):
        Printout.styled(picture.figure, PrintStyle(width=40, dpi=1200)).image()


def test_every_plot_prints_in_black_and_white_and_without_hints(fit, blobs):
    columns = dict(zip("abcd", blobs(60, 4, 3).T, strict=True)) | {"Area": [*"xyz"] * 20}
    subject = PlotData.of(fit(columns, method="weighted", clusters=3))
    for plot in plots_for(subject):
        picture = Printout.styled(plot.figure(subject), PrintStyle(monochrome=True, dpi=60))
        assert np.ptp(channels(picture.image()), axis=1).max() == 0, plot.title
    picture = Printout.styled(SCATTER.figure(subject), PrintStyle())
    assert any("stronger" in note for note in picture.notes())
    assert not any("stronger" in (text.text or "") for text in svg_texts(picture))


@given(st.integers(1, 120), st.integers(0, 99))
def test_names_cover_no_point_and_no_other_name(qapp, count, seed):
    x, y = np.random.default_rng(seed).normal(250, 70, (2, count)).clip(10, 490)
    frame = Viewport.of_pixels(QRectF(0, 0, 500, 500))
    placed, missing = PointNames(
        x,
        y,
        [f"井 W{k}" for k in range(count)],
    ).place(frame)
    boxes = [label.box.translated(label.x, label.y).adjusted(0, 1, 0, -1) for label, *_ in placed]
    assert len(placed) + missing == count and missing <= (count > 20) * count**2 / 250
    assert not any(first.intersects(second) for first, second in combinations(boxes, 2))
    assert not any(box.contains(QPointF(*at)) for box in boxes for at in zip(x, y, strict=True))
    assert all(point == complex(x[k := int(t.text[3:])], y[k]) for t, point, _ in placed)


def test_the_dialog_labels_points_and_remembers_its_style(canvas, fit, blobs, tmp_path, answers):
    names = [f"<W{k}>" for k in range(15)]
    result = fit({"ID": names, **dict(zip("ab", blobs(15, 2, 3).T, strict=True))}, clusters=3)
    answers.path = tmp_path / "plot.svg"
    canvas.show_figure(SCATTER.figure(PlotData.of(result)))
    canvas.ask_to_save()
    dialog = canvas.findChild(PrintDialog)
    dialog.labeled.setChecked(True)
    dialog.across.setValue(17)
    dialog.accept()
    texts = {text.text for text in ElementTree.parse(answers.path).iterfind(".//{*}text")}
    assert texts >= set(names) and PrintStyle.recalled() == PrintStyle(width=17)


def test_all_figures_go_into_a_new_folder(qapp, fit, blobs, tmp_path):
    result = fit(blobs(40, 12, 3), method="fcm", clusters=3)
    (tmp_path / "figures").mkdir()
    folder = write_figures(result, tmp_path / "figures", PrintStyle(), False, "pdf")
    assert folder.name == "figures (2)" and not any((tmp_path / "figures").iterdir())
    names = " ".join(path.name for path in folder.iterdir())
    assert all(str(plot.title) in names for plot in plots_for(PlotData.of(result)))
    assert "Box plots by cluster (7 to 12).pdf" in names
    assert "stronger" in (folder / "Captions.txt").read_text("utf-8-sig")


@pytest.mark.parametrize(
    "long",
    [
        "Share of days in the year on which the air was rated good or excellent",
        "每万人拥有的公共交通车辆与城市建成区绿化覆盖率",
    ],
    ids=["en", "zh"],
)
@pytest.mark.parametrize("clusters", [3, 6])
def test_no_name_is_cut_in_a_saved_figure(qapp, fit, blobs, long, clusters):
    columns = {f"{long} {k}": line for k, line in enumerate(blobs(60, 12, clusters).T)}
    result = fit(columns, clusters=clusters, method="weighted")
    styles = tuple(replace(s, name=f"{long} {k}") for k, s in enumerate(result.styles))
    subject = PlotData.of(result.having(styles=styles))
    for plot in plots_for(subject):
        picture = Printout.styled(plot.figure(subject), PrintStyle())
        text = "".join(part.text or "" for part in svg_texts(picture))
        assert "…" not in text, plot.title
        if plot.title.template in ("Center profiles", "Feature weights", "Correlation map"):
            assert all(name.replace(" ", "") in text.replace(" ", "") for name in columns)


def test_curves_are_saved_without_the_links_for_the_mouse(qapp, fit, blobs, tmp_path):
    figure = CURVES.figure(PlotData.of(fit(blobs(60, 8, 3), clusters=3, scale="row")))
    Printout.styled(figure, PrintStyle()).save(tmp_path / "curves.svg")
    assert b"Cluster 3" in (tmp_path / "curves.svg").read_bytes()
