"""Recognizing units of measurement, as they are written in headers and cells."""

import re
import unicodedata
from functools import lru_cache

from ..table.vocabulary import key, known, plain, tokens

# One unit, such as mg, °C or m3. `_UNIT` adds factors and denominators: 1000 t, mg/L.
_SYMBOL = (
    r"(?:[kmμunpcdMGh]?(?:g|m|L|l|s|S|V|W|Wh|Hz|Pa|mol|eq|val|Bq|bar|J|mho|mhos|cal)|t|ha|h|hr|hrs"
    r"|min|sec|d|yr|yrs|ft|in|mi|lb|lbs|oz|gal|mph|psi|atm|rpm|dB|mmHg|kN|mA|ohm|Ω|Kg|KG|Km|KM"
    r"|(?i:pp[mbt]v?|[nf]tu|fnu|psu|cfu|mpn|usd|eur|cny|rmb|gbp|masl|mbgl|deg ?[cf]?|degrees?"
    r"|percent|prozent|anzahl|thousands?|millions?"
    r"|pct|per ?mil|(?:year|month|week|day|hour|minute|second|meter|metre|ton|tonne)s?"
    r"|inch(?:es)?|feet|persons?|yuan|(?:ph )?units?|unitless|s\.?u\.?|tu|pmc|o/oo)|°[CFdH]*|oC"
    r"|(?:wt|vol|mol|at)?\.? ?[%‰]|[$€£¥])[-^]?[123]?"
)
_CHINESE = (
    r"[十百千万亿]*(?:平方|立方|标准)?(?:[毫微厘千公]?[米克升吨斤里顷]|美?元|人次?|[个户亩头只台辆件张次家所岁天度]"
    r"|小时|分钟|秒|千瓦时?|摄氏度|无量纲)"
)
_SIMPLE = rf"(?:{_SYMBOL}|{_CHINESE})"
_UNIT = re.compile(rf"(?:10+ ?)?{_SIMPLE}(?:(?: ?[/·.*] ?| |\+)[\w/·.*+ ^-]{{1,16}})?|1/{_SIMPLE}")
# Magnesium is not megagrams, and S/Cl is a ratio of elements.
_LOOKS_LIKE_UNIT = re.compile(r"Mg(/.*)?|[SVW]/[A-Z][a-z]?")
_BRACKETED = re.compile(r"(?P<name>.*?)[ /,_]*[(\[【](?P<unit>(?:[^()\[\]]|\([^()]*\))+)[)\]】]")
# Brackets that are part of a name: Cr(VI), Depth (2), 二氧化硅(SiO2), log(x).
_NO_UNIT = re.compile(
    r"[IVX]+|[\s.,+-]*\d[\d\s.,+-]*|(?:[A-Z][a-z]?\d*)*O\d*|(?:[A-Z][a-z]?\d*)+[+-]+"
)
_FUNCTION = re.compile(r"(?i)(log\d*|ln|lg|sqrt|exp|sin|cos|abs|mean|sum|avg|max|min|[fp])")
_BEFORE_UNIT = re.compile(r" ?/ ?|, ?| (?:in )?")
# Straight after a Chinese name. A single letter is part of the name: 速效K, 维生素C.
_AFTER_CHINESE = re.compile(r"(?<=[一-鿿])(?=[a-zµμ]{2}|[A-Za-zµμ]+[/·]|[%‰℃°％])|(?=[℃‰]$)")
STATED_UNIT = re.compile(r"(?i)[(（]?\s*(?:单\s*位|單位|units?|einheit)\s*[:：]\s*([^)）]*)[)）]?")
_WIDE_BRACKETS = str.maketrans("（）［］", "()[]")


@lru_cache(1000)
def is_unit(text: str) -> bool:
    text = unicodedata.normalize("NFKC", plain(text))
    if _LOOKS_LIKE_UNIT.fullmatch(text) or not _UNIT.fullmatch(text):
        return False
    return not known.uncertainties.among(tokens(text))  # "% err" is a name


def split_unit(text: str) -> tuple[str, str]:
    """Splits a header into name and unit: "EC [µS/cm]", "Ca/(mg·L-1)", "Depth, m"."""
    if text.isascii() and text.isalnum():
        return text, ""
    if match := _BRACKETED.fullmatch(text.translate(_WIDE_BRACKETS)):
        name, unit = text[: match.end("name")], match["unit"].strip()
        if is_unit(unit) or not (_NO_UNIT.fullmatch(unit) or _FUNCTION.fullmatch(name)):
            return name, unit
    elif not is_unit(text):
        joints = () if text.isascii() else _AFTER_CHINESE.finditer(text)
        for sign in (*joints, *_BEFORE_UNIT.finditer(text)):
            name, unit = text[: sign.start()], text[sign.end() :]
            # Not a ratio such as Na/K, nor a word as in "Rain days".
            ratio = sign[0] == "/" and len(name) < 3 and name.isascii()
            word = sign[0] == " " and unit.isalnum()
            if name and " " not in unit and is_unit(unit) and not ratio and not word:
                return name, unit
    return text, ""


def name_key(text: str) -> str:
    """The `key` of a name, without the unit that it may have."""
    return key(split_unit(text)[0] or text)
