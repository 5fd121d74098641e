import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_moons
from sklearn.metrics import adjusted_rand_score

import engine
from engine.clustering.methods import METHODS
from engine.files.project import load_project


def codes(answer):
    return {notice["code"] for notice in answer["notices"]}


def files():
    return {path.name for path in Path().iterdir()}


def test_a_second_opinion_is_offered_and_given_on_request(fuzzydesk):
    x = make_moons(300, noise=0.05, random_state=0)[0]
    pd.DataFrame(x, columns=["a", "b"]).to_csv("moons.csv", index=False)
    command = "run moons.csv --method fcm --clusters 2"
    assert "add --second-opinion" in fuzzydesk(command).out
    assert "not_round" not in codes(fuzzydesk(f"{command} --json").json)
    assert "not_round" in codes(fuzzydesk(f"{command} --json --second-opinion").json)


def test_run_gives_the_published_iris_figures_and_writes_nothing(fuzzydesk, iris):
    before = files()
    answer = fuzzydesk("run iris.xlsx --method fcm --clusters 3 --scale none --json").json
    assert files() == before
    assert (answer["method"], answer["rows"], answer["clusters"]) == ("fcm", 150, 3)
    assert (answer["fuzzifier"], answer["converged"], answer["sizes"]) == (2, True, [60, 50, 40])
    assert answer["objective"] == pytest.approx(60.5057, abs=1e-4)
    assert answer["accuracy"] == pytest.approx(134 / 150)
    nearest = np.square(iris[0][:, None] - answer["centers"]).sum(2).argmin(1)
    assert answer["ari"] == pytest.approx(adjusted_rand_score(iris[1], nearest))
    assert answer["features"][0] == "Sepal length"
    assert answer["iterations"] > 0 < answer["indices"]["xie_beni"]


@pytest.mark.parametrize("method", METHODS)
def test_every_method_prints_valid_json_and_text(fuzzydesk, method):
    answer = fuzzydesk(f"run iris.xlsx --method {method} --clusters 3 --json").json
    assert len(answer["sizes"]) == len(answer["centers"]) == answer["clusters"]
    text = fuzzydesk(f"run iris.xlsx --method {method} --clusters 3 --save").out
    assert " ".join(text.split()).startswith(answer["verdict"])


def test_the_default_output_is_a_workbook_beside_the_input(fuzzydesk):
    Path("水 样").mkdir()
    shutil.move("groundwater.xlsx", "水 样/五月.xlsx")
    outcome = fuzzydesk("run", "水 样/五月.xlsx")
    assert outcome.status == 0
    assert len(outcome.out.splitlines()) < 45
    assert len(pd.read_excel("水 样/五月-clusters.xlsx", "Memberships")) == 120


def test_only_the_outputs_that_are_asked_for_are_written(fuzzydesk, desktop_calls):
    before = files()
    assert fuzzydesk("run iris.xlsx --clusters 3 --save --report r.pdf").status == 0
    assert files() - before == {"iris-clusters.fuzzydesk"}
    assert desktop_calls[0][1] == Path("r.pdf")


def test_prepared_values_are_exported(fuzzydesk):
    fuzzydesk("run iris.xlsx --clusters 3 -o plain.xlsx")
    fuzzydesk("run iris.xlsx --clusters 3 -o more.xlsx --prepared-values")
    plain, more = (pd.read_excel(name, None) for name in ("plain.xlsx", "more.xlsx"))
    assert len(more) == len(plain) + 1


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("-o wine.xlsx", "--force"),
        ("-o iris.xlsx --force", "input file"),
        ("-o link.xlsx --force", "input file"),
        ("--save iris.xlsx --force", "input file"),
        ("-o absent/out.xlsx", "no folder"),
        ("--folder absent/new", "no folder"),
        ("-o out.docx", ".xlsx, .csv"),
        ("-o fine.xlsx --report wine.xlsx --force", "--report"),
        ("--methods fcm,best", "--methods"),
        ("--noise-test best", "--noise-test"),
    ],
)
def test_bad_requests_are_refused_before_any_work(fuzzydesk, monkeypatch, flags, words):
    Path("link.xlsx").hardlink_to("iris.xlsx")
    before = {name: Path(name).read_bytes() for name in files()}
    monkeypatch.setattr("engine.cli.actions.read_table", lambda *_: pytest.fail("it was read"))
    assert words in fuzzydesk(f"run iris.xlsx {flags}").refusal
    assert {name: Path(name).read_bytes() for name in files()} == before


def test_force_replaces(fuzzydesk):
    Path("out.csv").write_text("old")
    assert fuzzydesk("run iris.xlsx --clusters 2 -o out.csv --force").status == 0
    assert len(pd.read_csv("out.csv")) == 150


def test_an_ambiguous_file_names_the_flags_that_settle_it(fuzzydesk):
    Path("a.csv").write_text("a;b\n1,234;2,345\n3,456;4,567\n7,111;1,222\n")
    assert "--decimal comma" in fuzzydesk("run a.csv").refusal
    assert fuzzydesk("run a.csv --decimal comma --clusters 2 --json").json["rows"] == 3


def test_an_option_that_does_nothing_is_pointed_out(fuzzydesk):
    assert "option_unused" in codes(
        fuzzydesk("run iris.xlsx --method kmeans --fuzzifier 3 --clusters 2 --json").json
    )


def test_studies_reach_the_answer_and_the_project(fuzzydesk):
    line = "run iris.xlsx --clusters 3 --stability --fuzziness-map --noise-test fcm --scales mad"
    answer = fuzzydesk(f"{line} --save p.fuzzydesk --json").json
    result = engine.load("p.fuzzydesk")
    assert answer["stability"]["jaccard"] == result.stability.jaccard.tolist()
    assert answer["noise_test"]["errors"] == result.noise_test.errors.tolist()
    assert answer["fuzziness_map"]["recommended"] == result.fuzziness.recommended
    assert answer["comparison"]["entries"][0]["scale"] == "mad"
    assert "noise" in fuzzydesk(f"{line} --save").out


def test_many_files_go_on_past_a_bad_one(fuzzydesk):
    fuzzydesk("run iris.xlsx --method kmeans --clusters 3 --leave-out 2-9 --save p.fuzzydesk")
    Path("bad.xlsx").write_bytes(b"PK\x03\x04")
    outcome = fuzzydesk("run bad.xlsx iris.xlsx --settings p.fuzzydesk wine.xlsx --json")
    bad, iris, wine = json.loads(outcome.out)["files"]
    assert outcome.status == 2
    assert bad["error"] in outcome.err
    assert (iris["rows"], wine["method"], wine["clusters"]) == (150, "kmeans", 3)


def test_many_files_get_outputs_of_their_own(fuzzydesk):
    assert "--folder" in fuzzydesk("run iris.xlsx wine.xlsx -o out.xlsx").refusal
    Path("out").mkdir()
    pd.read_excel("wine.xlsx").to_csv("iris.csv", index=False)
    outcome = fuzzydesk("run i*.xlsx w*.xlsx iris.csv --clusters 2 --save --folder out --force")
    assert "2 of 3" in outcome.out
    assert "another file" in outcome.err
    assert len(load_project("out/iris-clusters.fuzzydesk").table) == 150
    assert len(load_project("out/wine-clusters.fuzzydesk").table) == 178


def test_a_chosen_sheet_is_chosen_again(fuzzydesk):
    with pd.ExcelWriter("two.xlsx") as book:
        pd.read_excel("wine.xlsx").to_excel(book, sheet_name="Large", index=False)
        pd.read_excel("iris.xlsx").to_excel(book, sheet_name="Small", index=False)
    fuzzydesk("run two.xlsx --sheet Small --clusters 2 --save p.fuzzydesk")
    assert fuzzydesk("inspect two.xlsx --settings p.fuzzydesk --json").json["sheet"] == "Small"
    assert fuzzydesk("inspect wine.xlsx --settings p.fuzzydesk --json").json["rows"] == 178


def test_a_project_can_be_run_again(fuzzydesk):
    first = fuzzydesk("run iris.xlsx --clusters 3 --leave-out 2-9 --save p.fuzzydesk --json").json
    Path("iris.xlsx").unlink()
    assert fuzzydesk("run p.fuzzydesk --json").json["centers"] == first["centers"]
    assert "--sheet" in fuzzydesk("run p.fuzzydesk --sheet A").refusal


def test_inspect(fuzzydesk):
    answer = fuzzydesk("inspect groundwater.xlsx --label Source --json").json
    columns = {column["name"]: column for column in answer["columns"]}
    assert (answer["sheet"], answer["rows"]) == ("Results", 120)
    assert [columns[name]["role"] for name in ("Sample", "Source")] == ["id", "label"]
    assert "µS/cm" in fuzzydesk("inspect groundwater.xlsx").out


def test_choose(fuzzydesk):
    answer = fuzzydesk("choose groundwater.xlsx --counts 3-6 --json").json
    assert answer["clusters"] == 4
    assert [entry["clusters"] for entry in answer["scan"]] == [3, 4, 5, 6]
    assert "values_filled" in codes(answer)
    assert fuzzydesk("choose groundwater.xlsx").out.startswith("Recommended: --clusters 4")
    for counts in ("6-3", "1-4", "few"):
        assert "--counts" in fuzzydesk(f"choose iris.xlsx --counts {counts}").refusal


def test_choose_finds_no_clusters_in_noise(fuzzydesk):
    np.savetxt("noise.csv", np.random.default_rng(0).normal(size=(300, 3)), "%.5f", ",")
    answer = fuzzydesk("choose noise.csv --json").json
    assert answer["clusters"] == 1
    assert "no_structure" in codes(answer)


def test_a_new_folder_is_made(fuzzydesk):
    (written,) = fuzzydesk("run iris.xlsx --clusters 3 --folder new --json").json["outputs"]
    assert list(Path("new").iterdir()) == [Path(written)]


def test_compare(fuzzydesk):
    line = "compare iris.xlsx --clusters 3 --methods fcm,weighted"
    entries = fuzzydesk(f"{line} --scales none,minmax --json").json["entries"]
    errors = {(e["method"], e["scale"]): round(150 * (1 - e["accuracy"])) for e in entries}
    assert (len(errors), errors["fcm", "none"], errors["weighted", "minmax"]) == (4, 16, 7)
    assert "95.3%" in fuzzydesk(line).out
    assert "distinct rows" in fuzzydesk("compare iris.xlsx --clusters 400 --methods fcm").refusal


def test_predict_matches_columns_by_name(fuzzydesk):
    fuzzydesk("run iris.xlsx --clusters 3 --transform none --leave-out 3 --save p.fuzzydesk")
    new = pd.read_excel("iris.xlsx").iloc[[0, 70, 140, 5], [3, 1, 0, 2]]
    new.iloc[3] *= 50
    new.to_csv("new.csv", index=False)
    answer = fuzzydesk("predict p.fuzzydesk new.csv -o out.xlsx --json").json
    expected = engine.load("p.fuzzydesk").memberships[[0, 70, 140]]
    np.testing.assert_allclose(answer["memberships"][:3], expected, atol=1e-9)
    assert answer["far_rows"] == [5]
    sheet = pd.read_excel("out.xlsx", "Memberships")
    assert sheet["Cluster"].tolist() == answer["assigned"]
    np.testing.assert_allclose(sheet["Membership 2"][:3], expected[:, 1], atol=1e-6)
    assert "Assigned: 4 of 4" in fuzzydesk("predict p.fuzzydesk new.csv").out
    shared = fuzzydesk("predict p.fuzzydesk new.csv --scale none --features x --json").json
    assert shared["memberships"] == answer["memberships"] and "option_unused" in codes(shared)
    assert "Sepal length" in fuzzydesk("predict p.fuzzydesk wine.xlsx").refusal
    assert "input file" in fuzzydesk("predict p.fuzzydesk new.csv -o iris.xlsx --force").refusal
    assert "not a FuzzyDesk project" in fuzzydesk("predict wine.xlsx iris.xlsx").refusal
