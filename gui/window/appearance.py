"""The language and the theme: the system's, unless the user has chosen others."""

from pathlib import Path

from PySide6.QtCore import QLibraryInfo, QTranslator
from PySide6.QtWidgets import QApplication

from engine.core.about import RESOURCES
from engine.core.messages import LANGUAGES, set_language
from engine.core.system_language import system_language
from gui.platform import preferences
from gui.platform.theme import use_theme

SYSTEM = "system"
_QT_FOLDER = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath))
# For Qt's own dialogs, buttons and menus.
QT_CATALOGS = {"zh": (_QT_FOLDER / "qtbase_zh_CN.qm", RESOURCES / "translations" / "qt_zh.qm")}


def chosen(aspect: str) -> str:
    """The user's choice of "language" or "theme"."""
    return preferences.recall(aspect, SYSTEM)


def apply_appearance(language: str | None = None) -> None:
    """Set the theme and the language for new widgets. `language` overrides the preference."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    use_theme(app, chosen("theme"))
    code = language or chosen("language")
    code = code if code in LANGUAGES else system_language()
    set_language(code)
    for old in app.findChildren(QTranslator):
        app.removeTranslator(old)
        old.deleteLater()
    for catalog in QT_CATALOGS.get(code, ()):
        if (translator := QTranslator(app)).load(str(catalog)):
            app.installTranslator(translator)
