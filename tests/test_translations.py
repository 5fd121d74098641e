"""Every template in the source has one Chinese translation, and no translation is left over."""

import ast
import json
import re
import string
from collections import Counter
from pathlib import Path

from engine.core.messages import catalog
from engine.files.project.values import wordings

ROOT = Path(__file__).resolve().parents[1]


def template_arguments():
    for path in [ROOT / "main.py", *ROOT.glob("engine/**/*.py"), *ROOT.glob("gui/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("Text", "tr"):
                yield path.relative_to(ROOT).as_posix(), node.args[0]


def templates():
    """Those in the source, and those that saved projects may hold."""
    found = {node.value: at for at, node in template_arguments() if isinstance(node, ast.Constant)}
    return {known[0]: "resources/message_keys.json" for known in wordings().values()} | found


def fields(template):
    return {name for _, name, _, _ in string.Formatter().parse(template) if name}


def test_templates_are_literals():
    found = template_arguments()
    assert not [(path, node.lineno) for path, node in found if isinstance(node, ast.JoinedStr)]


def test_every_template_is_translated():
    assert not {text: path for text, path in templates().items() if text not in catalog("zh")}


def test_no_translation_is_left_over():
    assert not catalog("zh").keys() - templates().keys()


def test_translations_keep_their_fields():
    assert not [text for text, chinese in catalog("zh").items() if fields(text) != fields(chinese)]


def test_a_new_wording_needs_no_value_that_an_old_project_lacks():
    pairs = ((new, old) for new, *earlier in wordings().values() for old in earlier)
    assert not [new for new, old in pairs if fields(new) - fields(old)]


def test_each_template_is_translated_once():
    files = (ROOT / "resources/translations/zh").glob("*.json")
    counts = Counter(text for file in files for text in json.loads(file.read_bytes()))
    assert not [text for text, count in counts.items() if count > 1]


def test_the_chinese_is_that_of_a_thesis():
    """A field may hold Chinese too, so no space stands beside one, unless it is a flag."""
    field = r"\{(?!flag|close)[^}]*\}"
    stray = re.compile(rf"簇|[一-鿿] ([一-鿿\d]|{field})|(?<!--clusters )([\d]|{field}) [一-鿿]")
    manual = (ROOT / "resources/manual/zh.md").read_text("utf-8")
    texts = [*catalog("zh").values(), *re.sub(r"(?s)```.*?```", "", manual).splitlines()]
    assert not [text for text in texts if stray.search(text)]
