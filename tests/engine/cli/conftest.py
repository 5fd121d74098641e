import json
import shutil
from typing import NamedTuple

import pytest

from engine.cli.program import Desktop, start
from engine.core.examples import EXAMPLES


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)

    @property
    def refusal(self):
        assert (self.status, self.out) == (2, "")
        assert self.err.count("\n") == 1
        return self.err


@pytest.fixture
def desktop_calls():
    return []


@pytest.fixture
def fuzzydesk(tmp_path, monkeypatch, capsys, desktop_calls):
    """Runs a command in this process, in a folder that holds the examples."""
    for example in EXAMPLES:
        shutil.copy(example.path, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LANGUAGE", "en")
    monkeypatch.setenv("COLUMNS", "80")

    def note(*arguments):
        desktop_calls.append(arguments)
        return 0

    def call(line, *more):
        status = start([*line.split(), *more], Desktop(note, note, note))
        return Outcome(status, *capsys.readouterr())

    return call
