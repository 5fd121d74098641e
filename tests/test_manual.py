"""The docs' links lead somewhere, the manuals' labels exist, and every notice is explained."""

import json
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
MANUALS = ROOT / "resources/manual"
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *MANUALS.glob("*.md")])


def links(page):
    return re.findall(r"\[[^\]]+\]\(([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_pictures_lead_somewhere(page):
    for path, anchor in links(page):
        target = page.parent / path if path else page
        assert path.startswith("https:") or target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_manual_shows_all_its_pictures(language):
    pictures = {path.name for path in MANUALS.glob(f"*-{language}.png")}
    assert pictures and pictures == {path for path, _ in links(MANUALS / f"{language}.md")}


@pytest.mark.parametrize(
    ("language", "label", "not_labels"),
    [
        ("en", r"(?<!\*)\*([^*]+)\*(?!\*)", {"features", "Yield"}),
        ("zh", "“(.+?)”", {"快速上手", "同意", "经常"}),
    ],
)
def test_a_manual_names_only_labels_that_the_window_has(language, label, not_labels):
    labels = set()
    for file in ROOT.glob("resources/translations/zh/*.json"):
        catalog = json.loads(file.read_bytes())
        texts = catalog.keys() if language == "en" else catalog.values()
        labels |= {re.split(r" \(|[（(…]", text.replace("&", ""))[0] for text in texts}
    paths = re.findall(label, (MANUALS / f"{language}.md").read_text("utf-8"))
    named = {name.rstrip("…") for path in paths for name in path.split(" → ")}
    assert len(named) > 50
    assert named - labels <= not_labels


def test_the_page_on_the_command_line_explains_every_notice():
    paths = [*ROOT.glob("engine/**/*.py"), *ROOT.glob("gui/**/*.py")]
    source = "\n".join(path.read_text("utf-8") for path in paths)
    codes = set(re.findall(r'Notice\(\s*"(\w+)"', source))
    page = (ROOT / "docs/command-line.md").read_text("utf-8")
    explained = set(re.findall(r"^- `(\w+)`: ", page, re.MULTILINE))
    assert len(codes) > 40
    assert not codes - explained
    assert not [code for code in explained if f'"{code}"' not in source]
