"""Colors, fonts and icons of the light and the dark theme."""

from string import Template

from msgspec.structs import asdict
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontDatabase, QFontInfo, QIcon, QPalette, QPixmap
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
    """The colors of a theme, each as "#RRGGBB". A `_tint` is a background for plain text."""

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


def faded(color: str, opacity: float) -> QColor:
    result = QColor(color)
    result.setAlphaF(min(max(opacity, 0), 1))
    return result


def use_theme(app: QApplication, name: str) -> None:
    """Style the application by the theme "light", "dark" or "system"."""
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


def use_fonts(app: QApplication) -> None:
    """Use the system's font, with a Chinese one as its fallback. Bundles bring their own."""
    bundled = []
    for file in sorted((RESOURCES / "fonts").glob("*.[ot]t[fc]")):
        font_id = QFontDatabase.addApplicationFont(str(file))
        bundled += QFontDatabase.applicationFontFamilies(font_id)
    installed = set(QFontDatabase.families())
    font = app.font()
    first = font.family()
    if first == "Sans Serif":  # Linux without a desktop's choice: a name that no font bears
        usual = (family for family in ("Noto Sans", "Liberation Sans") if family in installed)
        first = next(usual, QFontInfo(font).family())
    chinese = [family for family in (*CJK_FAMILIES, *bundled) if family in installed]
    font.setFamilies(list(dict.fromkeys([first, *chinese])))
    app.setFont(font)


def icon(name: str, color: str | None = None) -> QIcon:
    """A line drawing from resources/icons, in the theme's colors."""
    drawing, result = (ICONS / f"{name}.svg").read_text("utf-8"), QIcon()
    strokes = {QIcon.Mode.Normal: color or _colors.muted, QIcon.Mode.Disabled: _colors.disabled}
    for mode, stroke in strokes.items():
        pixmap = QPixmap()
        pixmap.loadFromData(drawing.replace("currentColor", stroke).encode())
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
