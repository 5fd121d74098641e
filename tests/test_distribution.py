"""What is promised about the libraries, and what a bundle must carry."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parents[1]


def test_versions_that_are_known_to_fail_are_not_allowed():
    lines = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    allowed = {requirement.name: requirement.specifier for requirement in map(Requirement, lines)}
    assert "3.0.0" not in allowed["pandas"]
    assert "6.13.0" not in allowed["PySide6-Essentials"]


@pytest.fixture
def licenses(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tools")
    from bundling import licenses

    return licenses


def test_every_crate_in_the_reader_of_workbooks_has_its_license(licenses, monkeypatch, tmp_path):
    notice = licenses.crates_notice()
    assert "\ncalamine " in notice and "\nencoding_rs " in notice
    monkeypatch.setattr(licenses, "NOTICES", tmp_path)
    with pytest.raises(SystemExit, match="calamine"):
        licenses.crates_notice()
