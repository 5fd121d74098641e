import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.cli.commands import COMMANDS, parse
from engine.options import DEFAULTS, configure
from engine.presentation.command import ESCAPED, command_line, join, unescaped
from engine.table.table import Source

MAIN = Path(__file__).resolve().parents[3] / "main.py"
AWKWARD = st.text(" a水-,=;\"'$`%!\\&|<>^(){}@#*“”\n") | st.just("{U+0024}$")


def windows_words(line):
    """Only for lines in which cmd.exe and PowerShell find nothing but words and plain quotes."""
    word = r'"([^"$`%!“”\n]*[^"$`%!“”\n\\])"|([\w.-]+)'
    assert re.fullmatch(rf"(?:(?:{word})(?: |$))+", line)
    words = [quoted or bare for quoted, bare in re.findall(word, line)]
    return [word for word in unescaped(words) if word != ESCAPED]


def test_only_what_differs_from_the_defaults_is_named():
    settings = configure(method="kmeans", clusters=3, fuzzifier=3, features="a,b", transpose=True)
    line = 'fuzzydesk run FILE --transpose --features "a,b" --method kmeans --clusters 3'
    assert command_line(Source(), settings, windows=True) == line
    assert command_line(Source(), settings, windows=False) == line.replace('"', "")


@given(st.lists(AWKWARD.filter(bool), min_size=1, max_size=4))
def test_windows_shells_meet_nothing_that_they_would_change(words):
    assert windows_words(join(words, windows=True)) == words


@given(AWKWARD.map(str.strip).filter(lambda name: name.strip("-")), st.booleans())
def test_settings_survive_the_round_trip(name, windows):
    settings = configure(
        features=[name, "b"],
        id=name,
        column_transform={name: "log"},
        corrections={"B2": name, "C3": ""},
        leave_out=[3, 4, 5, 9],
        start_centers=[[-1.5, 1e-9], [1 / 3, 2]],
        fill_value=-1e-7,
        keep_totals=True,
    )
    line = command_line(Source(), settings, windows)
    words = windows_words(line) if windows else shlex.split(line)
    assert parse(COMMANDS["run"], words[2:]).settings(DEFAULTS) == settings


@pytest.mark.skipif(os.name == "nt", reason="needs sh")
@pytest.mark.parametrize("windows", [False, True])
def test_a_real_shell_repeats_the_run(tmp_path, iris, windows):
    names = ["-price $HOME", "it's, `a`", 'the "50%" 水', "d"]
    path = tmp_path / "五月 it's $5 & more.csv"
    pd.DataFrame(iris[0], columns=names).to_csv(path, index=False)
    options = {"features": names[:3], "corrections": {"B3": "<2"}, "leave_out": [5, 6]}
    result = engine.cluster(path, method="gk", clusters=3, seed=4, **options)
    program = shlex.join([sys.executable, str(MAIN)])
    line = command_line(result.table.source, result.settings, windows)
    script = f'fuzzydesk() {{ {program} "$@"; }}; {line} --json'
    answer = json.loads(subprocess.check_output(["sh", "-c", script]))
    assert answer["features"] == names[:3]
    np.testing.assert_allclose(answer["centers"], result.centers, rtol=1e-12)
