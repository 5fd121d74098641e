import re
import shlex
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.cli import console
from engine.cli.commands import COMMANDS, parse
from engine.core.about import VERSION
from engine.core.system_language import system_language
from engine.options import DEFAULTS, PARAMETERS, configure

PAGE = Path(__file__).resolve().parents[3] / "docs/command-line.md"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("rnu iris.xlsx", "Did you mean: run?"),
        ("iris.xlsx run", "command comes first"),
        ("absent.xlsx", "no file"),
        ("iris.xlsx --clusters 3", "only with these commands"),
        ("run", "file name is missing"),
        ("predict iris.xlsx", "PROJECT FILE"),
        ("choose my file.xlsx", "quotes"),
        ("run absent.xlsx", "absent.xlsx"),
        ("run iris.xlsx --cluster 3", "Did you mean --clusters?"),
        ("run iris.xlsx --clusters", "--clusters needs a value"),
        ("run iris.xlsx --json=yes", "--json takes no value"),
        ("run iris.xlsx --clusters 1", "--clusters"),
        ("run iris.xlsx --clusters 200", "largest possible"),
        ("run iris.xlsx --fuzzifier -1", "above 1"),
        ("run iris.xlsx --method best", "kmeans"),
        ("run iris.xlsx --features Height", "--features"),
        ("run iris.xlsx --sheet Two", "--sheet"),
        ("run iris.xlsx --lang fr", "en, zh"),
        ("--lang zh run iris.xlsx --clusters 1", "聚类数"),
    ],
)
def test_a_mistake_gets_one_plain_message(fuzzydesk, line, words):
    assert words in fuzzydesk(line).refusal


def test_the_window_opens(fuzzydesk, desktop_calls):
    for line in ("", "iris.xlsx", "--lang zh wine.xlsx iris.xlsx", "shortcut"):
        assert fuzzydesk(line).status == 0
    assert desktop_calls == [(None, None), ("iris.xlsx", None), ("wine.xlsx", "zh"), ()]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_no_display_gets_a_message(fuzzydesk, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert "no display" in fuzzydesk("").refusal


@pytest.mark.parametrize("language", ["en", "zh"])
def test_help_has_every_option_and_fits(fuzzydesk, language):
    page = fuzzydesk(f"run --help --lang {language}").out
    assert not [option.flag for option in PARAMETERS.values() if f" {option.flag}" not in page]
    assert ("聚类" in page) == (language == "zh")
    for command in ("", *COMMANDS):
        lines = fuzzydesk(f"{command} -h --lang {language}").out.splitlines()
        assert not [line for line in lines if console.width(line) > 80 and "|" not in line]
    assert fuzzydesk("--version").out == f"FuzzyDesk {VERSION}\n"


@pytest.mark.parametrize(
    ("name", "code"), [("zh_CN.UTF-8", "zh"), ("de:zh", "zh"), ("en:zh", "en"), ("C", "en")]
)
def test_the_language_follows_the_system(fuzzydesk, monkeypatch, name, code):
    monkeypatch.setenv("LANGUAGE", name)
    assert system_language() == code
    assert fuzzydesk("--help").out == fuzzydesk(f"--help --lang {code}").out


def test_flags_add_to_saved_settings():
    words = "--roles b=id --no-transpose --roles c=id --seed 1 --seed 2 -- -a.csv"
    request = parse(COMMANDS["run"], words.split())
    settings = request.settings(configure(DEFAULTS, roles="a=id", transpose=True))
    assert settings == configure(roles="a=id,b=id,c=id", seed=2)
    assert request.files == ["-a.csv"]


@given(st.text("ab 聚类，。（）“”-", max_size=300))
def test_wrapping_loses_nothing(text):
    assert "".join(console.wrap(text).split()) == "".join(text.split())


def test_progress_shows_on_a_terminal_only(capsys, monkeypatch):
    monkeypatch.setattr(console, "QUIET_SECONDS", 0)
    for terminal in (False, True):
        monkeypatch.setattr(sys.stderr, "isatty", lambda answer=terminal: answer)
        with console.progress_bar() as progress:
            progress.update(0.5)
        out, err = capsys.readouterr()
        assert (out, "50%" in err, err.endswith(" \r")) == ("", terminal, terminal)


def test_the_documented_commands_work(fuzzydesk):
    page = PAGE.read_text("utf-8")
    lines = re.findall(r"^fuzzydesk (.*)", page, re.MULTILINE)
    assert len(lines) > 5
    for line in lines:
        assert fuzzydesk("", *shlex.split(line)).status == 0, line
    own = {flag.spelling for command in COMMANDS.values() for flag in command.flags}
    assert not [flag for flag in own if f"`{flag}" not in page]
