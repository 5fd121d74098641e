import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtGui import QColor, QGuiApplication, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QFileDialog, QMenu

from engine.core.messages import InputError
from gui.platform import theme
from gui.plots.canvas import Canvas
from gui.plots.export import Printout
from gui.plots.figure import Subject
from gui.plots.result.scatter import SCATTER


@pytest.fixture
def picture(fit, blobs):
    x = blobs(90, 2, 3) + np.array([0, 9e6])  # far from 0, where few digits would not do
    result = fit({"<LOD & \x07": x[:, 0], "深度 (m)": x[:, 1]}, clusters=3)
    return Printout(SCATTER.figure(Subject.of(result)), 480, 400)


def channels(image):
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(-1, 4)[:, :3]


def test_png_is_white_and_300_dpi_in_the_dark_theme(qtbot, themed_app, picture, tmp_path):
    theme.use_theme(themed_app, "dark")
    canvas = Canvas()
    qtbot.addWidget(canvas)
    canvas.resize(480, 400)
    canvas.show_figure(picture.figure)
    canvas.as_print().save(tmp_path / "plot.PNG")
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
    figure = SCATTER.figure(Subject.of(fit(blobs(20_000, 3, 3), clusters=3)))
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
