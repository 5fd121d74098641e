import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import engine

MAIN = Path(__file__).resolve().parents[3] / "main.py"


@pytest.fixture
def files(iris, tmp_path):
    source, project = tmp_path / "flowers.csv", tmp_path / "flowers.fuzzydesk"
    pd.DataFrame(iris[0], columns=list("abcd")).to_csv(source, index=False)
    engine.save(engine.cluster(source, method="fcm", clusters=3), project)
    return source, project


def warnings(project):
    return [notice.code for notice in engine.load(project).notices].count("source_changed")


def test_the_notice_follows_the_file_as_it_is_now(files):
    source, project = files
    original = source.read_text()
    assert warnings(project) == 0
    source.write_text(original + "5,3,1,0.2\n")
    assert warnings(project) == 1
    engine.save(engine.load(project), project)
    assert warnings(project) == 1
    source.write_text(original)
    assert warnings(project) == 0
    source.unlink()
    assert warnings(project) == 0


@pytest.mark.parametrize("command", ["run", "predict"])
def test_the_command_line_says_so(files, command):
    source, project = files
    source.write_text(source.read_text() + "5,3,1,0.2\n")
    words = [command, project, *([source] if command == "predict" else []), "--json"]
    answer = json.loads(subprocess.check_output([sys.executable, MAIN, *words]))
    assert "source_changed" in [notice["code"] for notice in answer["notices"]]
