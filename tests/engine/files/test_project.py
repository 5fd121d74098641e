import datetime
import io
import json
import random
import re
import shutil
import zipfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import Struct, structs

import engine
from engine.clustering.methods import METHODS
from engine.core.examples import EXAMPLES
from engine.core.messages import InputError, Text, set_language
from engine.core.progress import Cancelled, Progress
from engine.files.project import Project, load_project, portable, save_project
from engine.files.project import values as project_values
from engine.files.project.records import records
from engine.files.project.upgrade import FORMAT
from engine.files.project.values import message_keys, wordings
from engine.options import DEFAULTS, configure
from engine.presentation.paragraph import methods_paragraph
from engine.reading import read_again, read_table
from engine.run import cluster_table
from engine.selection.answer import LazyAlternatives
from engine.table.table import Column, Kind, Role, Source, Table

ROOT = Path(__file__).resolve().parents[3]
FORMAT_1 = Path(__file__).with_name("format-1")  # saved by 1.0.0


@pytest.fixture(scope="module")
def table():
    return read_table(EXAMPLES[0].path, DEFAULTS)


@pytest.fixture(scope="module")
def project(table):
    return holding(table, cluster_table(table, configure(clusters=4)))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "水 样.fuzzydesk"


def holding(table, *runs):
    return Project(table, runs[-1].settings, runs, len(runs) - 1)


def reopened(project, path):
    save_project(project, path)
    return load_project(path)


def assert_same(new, old):
    if isinstance(old, Struct):
        assert type(new) is type(old)
        for name in old.__struct_fields__:
            assert_same(getattr(new, name), getattr(old, name))
    elif isinstance(old, Text):
        assert_same((new.template, new.values), (old.template, old.values))
    elif isinstance(old, Mapping):
        assert_same(list(new.items()), list(old.items()))
    elif isinstance(old, np.ndarray) and old.dtype != object:
        np.testing.assert_array_equal(new, old, strict=True)
    elif isinstance(old, list | tuple | LazyAlternatives | np.ndarray):
        for pair in zip(new, old, strict=True):
            assert_same(*pair)
    else:
        assert new == old or (new != new and old != old)


def rewrite(path, change):
    """Zips a project anew, with right checksums, after `change(manifest, members)`."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["project.json"])
    change(manifest, members)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in (members | {"project.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)


def record(manifest, name):
    return next(value for value in manifest["shared"] if value["$"] == name)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_predicts_its_rows_after_reopening(table, method, path):
    result = cluster_table(
        table, configure(method=method, clusters=4, column_transform={"Cl": "log"})
    )
    again = reopened(holding(table, result), path).result
    assert_same(again, result)
    kept = slice(None) if result.corrected is None else ~result.corrected
    predicted = again.model.predict(table).memberships
    np.testing.assert_allclose(predicted[kept], result.memberships[kept], rtol=0, atol=1e-9)
    assert [n.as_json() for n in again.notices] == [n.as_json() for n in result.notices]


def test_runs_keep_their_own_tables_names_and_studies(table, path):
    first = cluster_table(table, DEFAULTS)
    first = engine.stability(engine.fuzziness(engine.noise_test(first, ["kmeans"])))
    styles = (structs.replace(first.styles[0], name="=淡水 <b>"), *first.styles[1:])
    first = first.having(styles=styles, comparison=engine.compare(table, "fcm,dbscan", clusters=3))
    edits = configure(
        clusters=3, corrections={"I6": "<5"}, roles={"pH": "ignored"}, leave_out=[7], components=3
    )
    narrow = configure(range="A4:K60", clusters=2, missing="drop")
    project = holding(
        table,
        first,
        cluster_table(table, edits),
        cluster_table(read_table(table.source.path, narrow), narrow),
    )
    again = reopened(project, path)
    assert_same(again, project)
    assert again.runs[0].names[0] == "=淡水 <b>"
    assert again.table.columns[0].role is Role.ID
    english = again.runs[0].notices[0].text
    set_language("zh")
    assert again.runs[0].notices[0].text == first.notices[0].text != english


def test_it_opens_without_its_source_and_without_a_run(tmp_path, path):
    source = shutil.copy(EXAMPLES[0].path, tmp_path)
    table = read_table(source, DEFAULTS)
    save_project(Project(table, configure(clusters=5)), path)
    Path(source).unlink()
    again = load_project(path)
    assert again.result is None
    assert cluster_table(again.table, again.settings).clusters == 5
    with pytest.raises(InputError, match="no clusters yet"):
        engine.load(path)


def test_what_runs_share_is_stored_once(path):
    table = engine.read(np.random.default_rng(0).normal(size=(30_000, 10)))
    runs = [
        cluster_table(table, configure(clusters=2, seed=seed, max_iter=seed + 1))
        for seed in range(3)
    ]
    again = reopened(holding(table, *runs), path)
    assert again.runs[0].prepared.x is again.runs[2].prepared.x
    assert again.runs[0].table is again.table
    assert path.stat().st_size < 30_000 * 8 * (10 + 10 + 3 * 3 + 3)


CELLS = st.one_of(
    st.none(), st.booleans(), st.integers(), st.floats(allow_nan=False), st.dates(), st.times(),
    st.text(st.characters()), st.datetimes(),
    st.timedeltas(datetime.timedelta(-999), datetime.timedelta(999)),
)  # fmt: skip


@given(st.lists(CELLS, min_size=1, max_size=12), st.sampled_from(["$", "a", "\ud800"]))
def test_cells_come_back_as_typed(tmp_path, cells, name):
    values = np.full(len(cells), np.nan)
    column = Column(name, 1, Kind.TEXT, Role.ID, values, cells=np.array(cells, object))
    settings = configure(roles={name: "id"}, leave_out=range(1, 3000))
    project = Project(Table((column,), np.arange(1, len(cells) + 1)), settings)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(project_values, "CELLS_PER_PART", 5)
        again = reopened(project, tmp_path / "cells.fuzzydesk")
    assert [(type(c), c) for c in again.table.columns[0].cells] == [(type(c), c) for c in cells]
    assert again.settings == settings


def test_the_sample_of_format_1_opens():
    project = load_project(FORMAT_1 / "methods.fuzzydesk")
    assert [result.settings.method for result in project.runs] == [
        *("fcm", "weighted", "pcm", "pfcm", "kfcm", "hfcm", "ckfcm", "graph", "gk"),
        *("kmeans", "dbscan", "canopy"),
    ]
    assert project.table.column("Sample").text(0) == "GW-001"
    assert project.table.column("Date").text(0) == "2024-05-06"
    shown = project.result
    assert shown.names[0] == "Recharge 补给"
    assert all((shown.scan, shown.stability, shown.fuzziness, shown.comparison, shown.noise_test))
    for result in project.runs:
        kept = slice(None) if result.corrected is None else ~result.corrected
        predicted = result.model.predict(result.table).memberships
        np.testing.assert_allclose(predicted[kept], result.memberships[kept], rtol=0, atol=1e-9)
        assert result.verdict.text


@pytest.fixture(scope="module")
def prepared_by_1():
    return load_project(FORMAT_1 / "preparations.fuzzydesk")


def test_every_preparation_of_format_1_predicts_what_it_did(prepared_by_1):
    expected = json.loads((FORMAT_1 / "preparations.json").read_text())
    new_rows = read_again(Source(pasted=(FORMAT_1 / "new-wells.tsv").read_text()), DEFAULTS)
    for result, then in zip(prepared_by_1.runs, expected, strict=True):
        assert list(result.features) == then["features"]
        assert result.centers.tolist() == then["centers"]
        saved = (*result.table.notices, *result.prepared.notices, *result.fit_notices)
        assert [notice.code for notice in saved] == then["notices"]
        predicted = result.model.predict(new_rows).memberships
        np.testing.assert_allclose(predicted, np.array(then["predicted"], float), atol=1e-9)


def test_an_upgraded_run_is_described_like_a_fresh_one(prepared_by_1):
    for result in prepared_by_1.runs:
        if result.settings.clusters != "auto" and "Zn" not in result.features:
            fresh = cluster_table(prepared_by_1.table, result.settings)
            assert methods_paragraph(result).split("The rows were divided")[0] in methods_paragraph(
                fresh
            )
            assert_same(result.prepared.left_out, fresh.prepared.left_out)


def test_format_1_keeps_names_corrections_and_studies_through_another_save(prepared_by_1, path):
    again = reopened(prepared_by_1, path)
    assert_same(again, prepared_by_1)
    shown = again.result
    assert (shown.names[0], shown.styles[0].color) == ("=淡水 <b>", "#123456")
    assert shown.table.column("Ca").values[20] == 90.5 != again.table.column("Ca").values[20]
    assert all((shown.scan, shown.stability, shown.fuzziness, shown.comparison, shown.noise_test))


@pytest.mark.parametrize("name", ["methods", "preparations"])
def test_every_saved_sentence_has_a_key(name, path):
    save_project(load_project(FORMAT_1 / f"{name}.fuzzydesk"), path)
    manifest = zipfile.ZipFile(path).read("project.json").decode()
    assert '"key": "' in manifest
    assert not re.findall(r'"key": null, "template": "([^"]*)', manifest)


def test_a_reworded_sentence_is_shown_in_its_new_words(prepared_by_1, monkeypatch, path):
    save_project(prepared_by_1, path)
    key = message_keys()["“{name}” is left out: {reason}."]
    monkeypatch.setitem(wordings(), key, ["Not used: {name}.", *wordings()[key]])
    for file in (path, FORMAT_1 / "preparations.fuzzydesk"):
        assert "Not used: Zn." in [notice.text for notice in load_project(file).result.notices]


@pytest.mark.parametrize("declared", records(), ids=lambda declared: declared.name)
def test_every_field_is_declared_and_documented(declared):
    fields = set(declared.kind.__struct_fields__)
    assert set(declared.attributes.values()) == fields
    page = (ROOT / "docs/project-format.md").read_text("utf-8")
    line = re.findall(rf"^\| `{declared.name}` \|.*", page, re.MULTILINE)[-1]
    assert not [name for name in declared.attributes if f"`{name}`" not in line]


def test_truncation_and_flipped_bytes_never_give_another_project(project, path):
    save_project(project, path)
    whole, rng = path.read_bytes(), random.Random(0)
    for length in (0, 3, *rng.sample(range(len(whole)), 10), len(whole) - 1):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match="damaged"):
            load_project(path)
    refused = 0
    for place in rng.sample(range(len(whole)), 80):
        flipped = bytearray(whole)
        flipped[place] ^= 1 << rng.randrange(8)
        path.write_bytes(flipped)
        try:
            assert_same(load_project(path), project)
        except InputError as error:
            refused += "damaged" in str(error)
    assert refused > 50


def with_array(owner, field, array):
    def change(manifest, members):
        file = io.BytesIO()
        np.save(file, array)
        members["other.npy"] = file.getvalue()
        record(manifest, owner)[field] = {"$": "array", "file": "other.npy"}

    return change


def claim_a_huge_array(manifest, members):
    file = io.BytesIO()
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
    np.lib.format.write_array_header_1_0(file, header)
    members[record(manifest, "prepared")["x"]["file"]] = file.getvalue()


def with_template(template):
    return lambda m, _: record(m, "table")["notices"][0]["message"].update(
        key=None, template=template, values={"a": "b"}
    )


@pytest.mark.parametrize(
    "change",
    [
        with_array("assignment", "memberships", np.zeros((120, 3))),
        with_array("assignment", "labels", np.full(120, 9)),
        with_array("prepared", "rows", np.arange(120) + 1),
        with_array("column", "values", np.zeros(7)),
        with_array("fit", "centers", np.zeros((4, 2))),
        with_array("model", "order", np.zeros(4, int)),
        with_array("model", "reach", np.array([None] * 4)),
        claim_a_huge_array,
        with_template("{a.upper}"),
        with_template("{a:999999999}"),
        lambda manifest, _: manifest.update(current=5),
        lambda manifest, _: manifest.clear(),
        lambda manifest, _: record(manifest, "pipeline").update({"$": "unknown"}),
        lambda _, members: members.update(bomb=bytes(100 << 20)),
    ],
)
def test_parts_that_do_not_fit_are_refused(project, path, change):
    save_project(project, path)
    rewrite(path, lambda *_: None)
    load_project(path)
    rewrite(path, change)
    with pytest.raises(InputError, match="damaged"):
        load_project(path)


def test_a_newer_project_asks_for_an_update(project, path):
    save_project(project, path)
    rewrite(path, lambda manifest, _: manifest.update(version="7.0.0"))
    assert load_project(path).result.clusters == 4
    rewrite(path, lambda manifest, _: record(manifest, "settings")["values"].update(method="new"))
    with pytest.raises(InputError, match=r"newer FuzzyDesk \(7.0.0\)"):
        load_project(path)
    save_project(project, path)
    rewrite(path, lambda manifest, _: manifest.update(format=FORMAT + 1))
    with pytest.raises(InputError, match="newer"):
        load_project(path)


def test_other_files_are_named_as_such(tmp_path):
    with pytest.raises(InputError, match="not a FuzzyDesk project"):
        load_project(EXAMPLES[0].path)
    with pytest.raises(InputError, match="cannot be opened"):
        load_project(tmp_path / "absent.fuzzydesk")


def test_the_source_is_never_replaced(tmp_path):
    source = shutil.copy(EXAMPLES[0].path, tmp_path)
    with pytest.raises(InputError, match="input file"):
        save_project(Project(read_table(source, DEFAULTS), DEFAULTS), source)


def test_cancelling_keeps_the_old_file(project, path):
    path.write_bytes(b"old")
    progress = Progress(lambda share, _: share > 0.3 and progress.cancel())
    with pytest.raises(Cancelled):
        save_project(project, path, progress)
    assert path.read_bytes() == b"old"
    assert list(path.parent.iterdir()) == [path]
    save_project(project, path)
    with pytest.raises(Cancelled):
        load_project(path, progress)


SAVE_AGAIN = """
import sys
from engine.files.project import load_project, save_project
save_project(load_project(sys.argv[1]), sys.argv[1])
"""


def test_a_kill_in_mid_save_leaves_the_old_project(project, path, kill_in_mid_write):
    save_project(project, path)
    kill_in_mid_write(SAVE_AGAIN, path)
    assert_same(load_project(path), project)
    save_project(project, path)
    assert list(path.parent.iterdir()) == [path]


def test_portable_settings_touch_no_rows_of_another_file():
    kept = {"method": "gk", "features": "a,b", "transpose": True, "column_transform": "a=log"}
    own = {"corrections": "B2=1", "leave_out": "3", "set_aside": "4", "range": "A1:C9"}
    assert portable(configure(**kept, **own, sheet="May", decimal="comma")) == configure(**kept)
