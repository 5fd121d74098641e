"""Colors, fonts and icons of the light and the dark theme."""

from string import Template

from msgspec.structs import asdict
from PySide6.QtCore import Qt
from PySide6.QtGui import (
    QColor,
    QFontDatabase,
    QFontInfo,
    QGuiApplication,
    QIcon,
    QPalette,
    QPixmap,
)
from PySide6.QtWidgets import QApplication

from engine.core.about import RESOURCES
from engine.core.frozen import Frozen

ICONS = RESOURCES / "icons"
# Left to itself, Qt may fall back on a Japanese font, or on none.
CJK_FAMILIES = (
    "Microsoft YaHei UI", "Microsoft YaHei", "PingFang SC", "Noto Sans CJK SC", "Noto Sans SC",
    "Source Han Sans SC", "WenQuanYi Micro Hei", "Droid Sans Fallback", "SimSun",
)  # fmt: skip


class Colors(Frozen):
    """Each as "#RRGGBB". A `_tint` is a background for text in `foreground`."""

    dark: bool
    background: str  # of tables, plots and fields
    window: str  # around them
    stripe: str
    hover: str
    border: str
    foreground: str
    muted: str
    disabled: str
    accent: str
    on_accent: str
    accent_tint: str
    warning: str
    warning_tint: str
    error: str
    error_tint: str
    success: str


LIGHT = Colors(
    dark=False, background="#FFFFFF", window="#F4F5F7", stripe="#F9FAFB", hover="#E8EBEF",
    border="#D9DDE3", foreground="#1F2630", muted="#5D6775", disabled="#A3AAB5",
    accent="#1668B8", on_accent="#FFFFFF", accent_tint="#DFECFA", warning="#8C5900",
    warning_tint="#FFF4DA", error="#BF2E2E", error_tint="#FDE9E8", success="#1B7F4B",
)  # fmt: skip
DARK = Colors(
    dark=True, background="#1B1E23", window="#24282E", stripe="#1F2328", hover="#323841",
    border="#3A414B", foreground="#E4E7EB", muted="#A0A9B6", disabled="#646C78",
    accent="#64AEF5", on_accent="#0D1B2A", accent_tint="#243E5A", warning="#EDB95A",
    warning_tint="#3C3320", error="#F58B85", error_tint="#452728", success="#62CB94",
)  # fmt: skip

_colors = LIGHT


def colors() -> Colors:
    return _colors


def use_theme(app: QApplication, name: str) -> None:
    """`name` is "light", "dark" or "system"."""
    global _colors
    schemes = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
    hints = app.styleHints()
    hints.setColorScheme(schemes.get(name, Qt.ColorScheme.Unknown))  # for the title bar
    _colors = DARK if schemes.get(name, hints.colorScheme()) == Qt.ColorScheme.Dark else LIGHT
    template = Template((RESOURCES / "window.qss").read_text("utf-8"))
    sheet = template.substitute(asdict(_colors), icons=ICONS.as_posix())
    if sheet != app.styleSheet():
        if not app.styleSheet():
            app.setStyle("Fusion")
        app.setPalette(_palette(_colors))
        app.setStyleSheet(sheet)


def use_fonts(app: QGuiApplication) -> None:
    """The system's font, with a Chinese one behind it. Bundles bring their own."""
    bundled = [
        family
        for file in sorted((RESOURCES / "fonts").glob("*.[ot]t[fc]"))
        for family in QFontDatabase.applicationFontFamilies(
            QFontDatabase.addApplicationFont(str(file))
        )
    ]
    installed = set(QFontDatabase.families())
    font = app.font()
    own = font.family()
    if own == "Sans Serif":  # Linux without a desktop's choice: a name that no font bears
        usual = (family for family in ("Noto Sans", "Liberation Sans") if family in installed)
        own = next(usual, QFontInfo(font).family())
    chinese = [family for family in (*CJK_FAMILIES, *bundled) if family in installed]
    font.setFamilies(list(dict.fromkeys([own, *chinese])))
    app.setFont(font)


def icon(name: str, color: str | None = None) -> QIcon:
    """A line drawing from resources/icons, in the theme's colors."""
    drawing, result = (ICONS / f"{name}.svg").read_text("utf-8"), QIcon()
    for mode, ink in (
        (QIcon.Mode.Normal, color or _colors.muted),
        (QIcon.Mode.Disabled, _colors.disabled),
    ):
        pixmap = QPixmap()
        pixmap.loadFromData(drawing.replace("currentColor", ink).encode())
        result.addPixmap(pixmap, mode)
    return result


def _palette(c: Colors) -> QPalette:
    role, palette = QPalette.ColorRole, QPalette(QColor(c.window), QColor(c.window))
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText)
    for color, roles in (
        (c.foreground, texts),
        (c.background, (role.Base, role.Button, role.ToolTipBase)),
        (c.stripe, (role.AlternateBase,)),
        (c.muted, (role.PlaceholderText,)),
        (c.border, (role.Mid, role.Midlight)),
        (c.accent_tint, (role.Highlight,)),
        (c.accent, (role.Link, role.LinkVisited, role.Accent)),
    ):
        for each in roles:
            palette.setColor(each, QColor(color))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(c.disabled))
    return palette
