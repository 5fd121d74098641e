"""Reading a curve's axis from the columns' names: times, stages, depths or wavelengths."""

import calendar
import datetime
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from ...core.arrays import Floats, Ints
from ...core.frozen import Frozen
from ...core.messages import Text

FEWEST_PLACES = 4  # along the axis, for a series to be recognized
MOSTLY = 0.7  # of the columns

_SECONDS = {
    unit: seconds
    for seconds, units in {
        1: "s sec secs second seconds 秒",
        60: "min mins minute minutes 分 分钟",
        3600: "h hr hrs hour hours hpi hpf 时 小时",
        86400: "d day days dpi dpa dap das dat doy tag 天 日",
        604800: "w wk wks week weeks 周",
        2629800: "mo month months 月 个月",
        31557600: "y yr yrs year years 年",
    }.items()
    for unit in units.split()
}
_KINDS = {
    Text("Time"): "t tp time timepoint zt ct 时间 时刻 期 " + " ".join(_SECONDS),
    Text("Depth"): "depth cm mm m 深度 土层 厘米 米",
    Text("Wavelength"): "nm μm um wl λ wavelength band 波长 波段",
    Text("Wavenumber"): "cm-1 wavenumber 波数",
}
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:cut]: k for k, name in enumerate(_MONTHS.split(), 1) for cut in (3, 4, 9)}
_REPLICATE = r"[ _.#-]*(?:\(\d+\)|(?:replicate|rep|r|重复)[ _]?\d+)|[ _](?:\d\d?|[a-f])"
_CODE = "#"  # ends the pattern of names such as S1 and S2, whose letter is no unit
_NUMBER = r"\d+(?:\.\d+)?"
# A date, a time of day, a number or a range, with words around it and a replicate's mark after it.
_NAME = re.compile(
    rf"(?P<before>\D*?)(?:(?P<date>\d{{4}}[-/._年]\d\d?(?:[-/._月]\d\d?日?|月)?(?!\d)(?<!\.\d)"
    rf"|(?:19|20)\d{{6}}(?!\d))|(?P<clock>\d\d?:\d\d)(?::00)?"
    rf"|(?P<low>(?:(?<![^\s(])-)?{_NUMBER})(?:\s*[-–~]\s*(?P<high>{_NUMBER}))?)"
    rf"(?P<after>\s*\(?cm-1\)?|\D*?)(?:{_REPLICATE}|(?<=\D)[.-]?\d\d?)?"
)
# A name without its replicate's mark.
_STEM = re.compile(rf"(.+?)(?:{_REPLICATE}|(?<=\D)[.-]?\d\d?|\.\d)", re.IGNORECASE)

# A word with digits, such as the strain in cdc28_10.
_CODE_WORD = re.compile(r"(?<![^\s_])[a-z]+\d+[a-z\d]*(?![^\s_])", re.IGNORECASE)
_STAGE = re.compile(
    r"(?<![a-z])(?:(?P<any>stage|phase|instar)|\d+[ _-]?cell|oocyte|zygote|egg|morula|blast[a-z]+"
    r"|gastrula|neurula|embryo|fet(?:us|al)|larval?|nymph|(?:pre)?pupal?|newborn|juvenile|adult"
    r"|early|mid(?:dle)?|late|baseline|germination|emergence|seedling|vegetative|tillering|jointing"
    r"|booting|heading|bud(?:ding)?|flowering|anthesis|filling|veraison|breaker|(?:im)?mature"
    r"|maturity|(?:un|over)?ripe(?:ning)?|senescence|dormancy|spring|summer|autumn|winter)(?![a-z])"
    r"|(?<![日周])(?P<period>期|阶段)|[卵蛹春夏秋冬]|[幼成]虫"
)


class Series(Frozen, eq=False):
    """Where some columns lie along an axis. Replicates share a place."""

    title: Text | str
    positions: Floats  # of the places, rising
    labels: tuple[str, ...]  # of the places, if their positions mean nothing to a reader
    places: Ints  # of each column; −1 for one that is no part of the series
    recognized: bool  # whether the names say that they are times, stages, depths or wavelengths

    @property
    def has_replicates(self) -> bool:
        return int(np.count_nonzero(self.places >= 0)) > len(self.positions)

    def name(self, *places: Any) -> str:
        """Name one place, or the stretch between two, such as "6–9 h"."""
        if self.labels:
            return " – ".join(self.labels[place] for place in dict.fromkeys(places))
        unit = getattr(self.title, "values", {}).get("unit", "")
        numbers = "–".join(f"{self.positions[place]:g}" for place in dict.fromkeys(places))
        return f"t = {numbers}" if self.title == Text("Time") else f"{numbers} {unit}".strip()

    def averaged(self, by_feature: Floats) -> Floats:
        """Turn columns × rows into places × rows, by the replicates' means. Gaps are skipped."""
        if not self.has_replicates:
            return by_feature[np.argsort(self.places)[-len(self.positions) :]]
        means = np.empty((len(self.positions), by_feature.shape[1]))
        for place in range(len(means)):
            replicates = by_feature[self.places == place]
            counts = np.isfinite(replicates).sum(0)
            means[place] = np.nansum(replicates, 0) / np.where(counts, counts, np.nan)
        return means


class _Reading(NamedTuple):
    """What one column's name says about its place."""

    pattern: tuple[str, ...]  # the words that all columns of one series share
    value: float
    unit: str = ""  # of time
    label: str = ""


@lru_cache(8)
def series_of(titles: tuple[str, ...]) -> Series:
    """A series of all the columns: on their true axis, or else side by side in their order."""
    found = named_series(titles)
    return found if found and (found.places >= 0).all() else _side_by_side(titles)


@lru_cache(8)
def named_series(titles: tuple[str, ...]) -> Series | None:
    """The series of titles that name stages, or mostly differ only in a number or a date."""
    if len(titles) < 3:
        return None
    codes = Counter(code for title in titles for code in set(_CODE_WORD.findall(title)))
    shared = {code for code, count in codes.items() if count >= MOSTLY * len(titles)}
    plain = [_CODE_WORD.sub(lambda word: "" if word[0] in shared else word[0], t) for t in titles]
    found = _numbered([title.strip("_ ") for title in plain], is_coded=bool(shared))
    if found and found.recognized and (found.places >= 0).all():
        return found
    stages = _side_by_side(titles)
    if _are_stages(stages.labels):
        return replace(stages, title=Text("Stage"), recognized=True)
    return found


def _side_by_side(titles: Sequence[str]) -> Series:
    stems = [match[1] if (match := _STEM.fullmatch(title)) else title for title in titles]
    counts = Counter(stems)
    names = [s if counts[s] > 1 < len(counts) else t for s, t in zip(stems, titles, strict=True)]
    place = {name: k for k, name in enumerate(dict.fromkeys(names))}
    places = np.array([place[name] for name in names], np.intp)
    return Series("", np.arange(len(place), dtype=float), tuple(place), places, False)


def _are_stages(names: Sequence[str]) -> bool:
    """Whether most names are of different stages. "Adult height" and "adult weight" are one."""
    found = ((name, _STAGE.search(name.casefold())) for name in names)
    stages = {name if m["any"] or m["period"] else m[0] for name, m in found if m}
    return len(names) >= FEWEST_PLACES and 2 * len(stages) > len(names)


def _numbered(titles: Sequence[str], is_coded: bool) -> Series | None:
    """The series of the commonest pattern. `is_coded` if an experiment's code was removed."""
    readings = {k: reading for k, title in enumerate(titles) if (reading := _read_title(title))}
    patterns = Counter(reading.pattern for reading in readings.values())
    pattern = max(patterns, key=patterns.__getitem__, default=())
    members = [k for k, reading in readings.items() if reading.pattern == pattern]
    if len(members) < MOSTLY * len(titles):
        return None
    matching = [readings[k] for k in members]
    units = Counter(each.unit for each in matching if each.value)  # 0 needs none
    seconds = _SECONDS.get(unit := max(units, key=units.__getitem__, default=""), 1)
    values = [each.value * _SECONDS.get(each.unit, seconds) / seconds for each in matching]
    if pattern == ("month",):  # a water year runs from October to September
        values = [(value - values[0]) % 12 for value in values]
    positions, first, inverse = np.unique(values, return_index=True, return_inverse=True)
    if len(positions) < 3:
        return None
    places = np.full(len(titles), -1)
    places[members] = inverse
    labels = tuple(matching[k].label for k in first) if matching[0].label else ()
    title = _axis_title((*pattern, unit), positions, bool(labels))
    if titles[members[0]].casefold() == "d1" and _are_counted(positions):
        title = None  # D1, D2 and D3 need not be days
    if is_coded and not (title or pattern or positions[0]) and _are_even(positions):
        title = Text("Time")  # doses are seldom evenly spaced
    recognized = len(positions) >= FEWEST_PLACES and bool(title or _is_scale(pattern, positions))
    shared_words = " ".join(pattern).removesuffix(_CODE)
    return Series(title or shared_words, positions, labels, places, recognized)


def _read_title(title: str) -> _Reading | None:
    text = unicodedata.normalize("NFKC", title).casefold().strip()
    parts = re.findall(r"[^\W_]+", text)
    if len(months := [part for part in parts if part in _MONTH_NUMBERS]) == 1:
        years = [int(part) for part in parts if re.fullmatch(r"(19|20)\d\d", part)]
        month = _MONTH_NUMBERS[months[0]]
        if years:
            return _Reading(("date",), 12 * years[0] + month, label=f"{years[0]}-{month:02}")
        return _Reading(("month",), month, label=calendar.month_abbr[month])
    if not (match := _NAME.fullmatch(text)):
        return None
    around = re.findall(r"cm-1|[^\W\d_]+", f"{match['before']} {match['after']}".replace("第", ""))
    if match["date"]:
        return _read_date(match["date"], around)
    if match["clock"]:
        hours, minutes = map(int, match["clock"].split(":"))
        return _Reading(tuple(around), hours + minutes / 60, "h")
    value = (float(match["low"]) + float(match["high"] or match["low"])) / 2
    unit = next((word for word in reversed(around) if word in _SECONDS), "")
    if re.fullmatch(r"(.*[\W_])?[hmswy]", match["before"]):  # S1, M2 and W3 are only names
        return _Reading((match["before"], _CODE), value)
    return _Reading(tuple(word for word in around if word != unit), value, unit)


def _read_date(text: str, around: Sequence[str]) -> _Reading | None:
    numbers = re.findall(r"^\d{4}|\d\d?", text)
    try:
        day = datetime.date(*map(int, [*numbers, 1][:3]))
    except ValueError:
        return None
    label = day.isoformat()[: 1 + 3 * len(numbers)]  # without a day, if none was given
    return _Reading((*around, "date"), day.toordinal(), label=label)


def _axis_title(pattern: Sequence[str], positions: Floats, dated: bool) -> Text | None:
    """The axis's title, if the shared words or the positions say what it measures."""
    if dated:
        return Text("Date")
    if positions[0] >= 1900 and positions[-1] <= 2100 and not (positions % 1).any():
        pattern = [word for word in pattern if word != "年"]
        if not any(word in known.split() for word in pattern for known in [*_KINDS.values()][1:]):
            return Text("Year")
    for word in reversed(pattern if _CODE not in pattern else ()):
        for kind, known in _KINDS.items():
            if word in known.split():
                is_unit = word in _SECONDS or word.endswith(("m", "-1", "米"))
                return Text("{name} ({unit})", name=kind, unit=word) if is_unit else kind
    return None


def _are_counted(positions: Floats) -> bool:
    """Whether the positions run 1, 2, 3 or 0, 1, 2, and so may only number the columns."""
    return bool(np.median(np.diff(positions)) == 1 and positions[0] <= 1)


def _are_even(positions: Floats) -> bool:
    steps = np.diff(positions)
    return len(positions) > FEWEST_PLACES and np.allclose(steps, steps[0], 0.05)


def _is_scale(pattern: Sequence[str], positions: Floats) -> bool:
    """Whether the names are bare numbers or even steps, and do not merely count the columns."""
    if _are_counted(positions):
        return False
    spectrum = tuple(pattern) == ("x",) and positions[0] >= 200  # as R renames wavelengths
    return not pattern or (_are_even(positions) and (positions[1] - positions[0] != 1 or spectrum))
