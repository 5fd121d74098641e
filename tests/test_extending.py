"""The step, the method and the listing of docs/architecture.md each take one file and one line."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
RECIPE = re.compile(
    r"Save it as `(.+?)`:\s+```python\n(.+?)```\s+"
    r"Import it in `(.+?)`, and put `(.+?)` into `\w+`\s+before `(.+?)`",
    re.DOTALL,
)
TRIAL = """
import engine, numpy, pandas
from engine.presentation.paragraph import methods_paragraph
from gui.report.content import compose

x = numpy.random.default_rng(0).normal(size=(90, 2)) + numpy.repeat([[0, 0], [6, 6]], 45, 0)
result = engine.cluster(x, method="soft", clusters=2, squares=True)
engine.save(result, "trial.fuzzydesk")
engine.export(result, "trial.xlsx")
again = engine.load("trial.fuzzydesk")
print(methods_paragraph(again))
print("axes", [(axis.name, axis.column) for axis in again.model.pipeline.layout])
same = numpy.allclose(again.predict(x), result.memberships)
print("centers", again.centers.shape, "predicts", same)
print("workbook", "Peaks" in pandas.read_excel("trial.xlsx", "Quality").to_string())
tables = [passage.listing for passage in compose(result) if hasattr(passage, "listing")]
print("report", "Peaks" in [table.title for table in tables])

from PySide6.QtWidgets import QApplication
from gui.panels.tables import TablesPanel
from gui.panels.setup.panel import SetupPanel
from gui.state.session import Session

application, session = QApplication([]), Session()
tables, setup = TablesPanel(session), SetupPanel(session)
print("window", "Peaks" in tables.specs, "squares" in setup.preprocessing.fields)
session.close()
"""


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    """Runs Python in a copy of the program with the three additions."""
    copy = tmp_path_factory.mktemp("extended")
    for folder in ("engine", "gui", "resources"):
        shutil.copytree(ROOT / folder, copy / folder)
    shutil.copy(ROOT / "main.py", copy)
    additions = RECIPE.findall((ROOT / "docs/architecture.md").read_text("utf-8"))
    assert len(additions) == 3
    for file, code, registry, line, before in additions:
        (copy / file).write_text(code, "utf-8")
        module = file.removesuffix(".py").replace("/", ".")
        head, anchor, tail = (copy / registry).read_text("utf-8").rpartition(before)
        assert anchor
        (copy / registry).write_text(
            f"from {module} import *\n{head}{line} {anchor}{tail}", "utf-8"
        )

    def python(*words):
        environment = {**os.environ, "PYTHONPATH": "", "PYTHONUTF8": "1"}
        command = [sys.executable, *words]
        return subprocess.check_output(command, cwd=copy, env=environment, encoding="utf-8")

    return python


@pytest.fixture(scope="module")
def trial(extended):
    return extended("-c", TRIAL)


def test_a_step_is_saved_described_and_applied_to_new_rows(trial):
    assert "The square of each feature was added." in trial
    assert "axes [('1', '1'), ('2', '2'), ('1²', '1'), ('2²', '2')]" in trial
    assert "centers (2, 2) predicts True" in trial


def test_a_method_is_saved_and_described(trial):
    assert "2 clusters with Softened FCM." in trial
    assert "0.1 was added to every squared distance." in trial


def test_a_listing_reaches_every_output(trial, extended):
    assert "workbook True\nreport True\nwindow True True" in trial
    words = ["resources/examples/iris.xlsx", "--method", "soft", "--squares", "--lang", "en"]
    assert "Peaks" in extended("main.py", "run", *words, "-o", "iris-out.xlsx")


FIELD = """
from ...core.messages import Notice, Text
from ...field import Field
from .options import OPTIONS

def totals(rows):
    return rows.prepared.originals().sum(1)

FIELDS = (
    Field(
        lambda table, settings: settings.totals,
        OPTIONS,
        Text("Totals"),
        notices=lambda result: [Notice("totaled", Text("Rows were added up."))],
        columns=lambda rows: [("total", "Sum", totals(rows), 3)],
        attributes={"totals": totals},
    ),
)
"""
FIELD_LISTINGS = """
from ...core.messages import Text
from ...presentation.listing import Listing
from ...presentation.spec import ListingSpec
from .field import totals

def listing(result):
    return Listing.of("Totals", [("Total", "number")], totals(result)[:, None])

LISTINGS = (ListingSpec(listing, Text("Totals"), sheet=Text("Each row's sum.")),)
"""
FIELD_OPTIONS = """
from ...core.messages import Text
from ...core.parameters import Switch

OPTIONS = (Switch("totals", Text("Totals"), Text("Add up each row."), False),)
"""
FIELD_TRIAL = """
import engine, pandas

engine.save(engine.cluster([[1, 2], [2, 2], [8, 9]], clusters=2, totals=True), "a.fuzzydesk")
result = engine.load("a.fuzzydesk")
engine.export(result, "a.xlsx")
sheets = pandas.read_excel("a.xlsx", None)
print(result.totals, result.place([[5, 1]]).totals, "totaled" in [n.code for n in result.notices])
print(*sheets["Totals"].Total, *sheets["Memberships"].Sum)
"""


def test_a_field_is_one_package_and_its_name(tmp_path):
    for folder in ("engine", "resources"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (package := tmp_path / "engine/fields/totals").mkdir()
    modules = {"__init__": "", "field": FIELD, "listings": FIELD_LISTINGS, "options": FIELD_OPTIONS}
    for name, code in modules.items():
        (package / f"{name}.py").write_text(code)
    plugins = tmp_path / "engine/plugins.py"
    plugins.write_text(plugins.read_text().replace("PACKAGES = (", 'PACKAGES = ("totals", '))
    command, environment = [sys.executable, "-c", FIELD_TRIAL], {**os.environ, "PYTHONPATH": ""}
    printed = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
    assert printed == "[ 3.  4. 17.] [6.] True\n3 4 17 3 4 17\n"
