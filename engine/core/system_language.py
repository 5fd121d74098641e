"""The language that the user's system is set to."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from .messages import LANGUAGES

_WINDOWS_CHINESE = 0x04  # the primary language, in the low 10 bits of a language identifier


def system_language() -> str:
    """One of `LANGUAGES`: English, unless the system prefers another that is there."""
    codes = (name[:2].lower() for name in _preferences())
    return next((code for code in codes if code in LANGUAGES), "en")


def _preferences() -> list[str]:
    for variable in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        if names := os.environ.get(variable):
            return names.split(":")
    if sys.platform == "win32":
        import ctypes

        primary = ctypes.windll.kernel32.GetUserDefaultUILanguage() & 0x3FF
        return ["zh"] if primary == _WINDOWS_CHINESE else []
    if sys.platform == "darwin":  # a program started from the Finder has no LANG
        import plistlib

        with suppress(OSError, ValueError):
            saved = Path.home() / "Library/Preferences/.GlobalPreferences.plist"
            return list(plistlib.loads(saved.read_bytes()).get("AppleLanguages", []))
    return []
