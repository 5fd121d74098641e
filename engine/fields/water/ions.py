"""Which columns hold the major ions, and in what units."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from msgspec.structs import replace

from ...core.frozen import Frozen
from ...table.table import Column, Kind, Table

# Milligrams in a milliequivalent, and the charge.
IONS = {
    "Ca": (20.039, 2),
    "Mg": (12.153, 2),
    "Na": (22.990, 1),
    "K": (39.098, 1),
    "Cl": (35.453, -1),
    "SO4": (48.03, -2),
    "HCO3": (61.017, -1),
    "CO3": (30.004, -2),
    "NO3": (62.004, -1),
    "F": (18.998, -1),
}
MAJOR = ("Ca", "Mg", "Na", "Cl", "SO4", "HCO3")  # an analysis needs all of these
NA_AND_K, ALKALINITY = "Na+K", "Alkalinity"
# The same for substances that stand in for an ion, as in "nitrate as N".
_BASES = {"caco3": (50.04, 2), "n": (14.007, 1), "s": (16.03, 2)}
OPEN_BASIS = "?"  # of an alkalinity, which laboratories give either as CaCO3 or as the ion
_USUAL_BASES = {ALKALINITY: "caco3 hco3", "HCO3": "caco3", "CO3": "caco3", "NO3": "n", "SO4": "s"}

_SPELLINGS = {
    ALKALINITY: "alkalinity|alkalinität|t?alk|ta|碱度",
    "HCO3": "hco3|bicarbonate?|hydrogen ?carbonate?|重碳酸|碳酸氢",
    "CO3": "co3|carbonate?|碳酸",
    "SO4": "so4|sul(?:f|ph)ate?|硫酸",
    "NO3": "no3|nitrate?|硝酸|硝态?",
    "Cl": "chloride?|cl|氯",
    "Ca": "calcium|ca|钙",
    "Mg": "magnesium|mg|镁",
    "Na": "sodium|natrium|na|钠",
    "K": "potassium|kalium|k|钾",
    "F": "fluoride?|f|氟",
}
_ION = re.compile("|".join(f"(?P<{ion}>{words})" for ion, words in _SPELLINGS.items()))
_FILLER = re.compile(
    r"dissolved|diss|total|tot|filtered|field|lab|concentration|conc|(?:cat|an)?ions?|major|and"
    r"|[阴阳]?离子|化物|含量|(?:质量)?浓度|[根盐总ρ]|^[cr](?=\()"
)
_CHARGES_AND_MARKS = re.compile(r"[-+12^_.,:&\s()\[\]{}]*")
_UNIT = re.compile(
    r"(?<![a-z])(?P<unit>[mμu]?(?:g|mol|eq|val)|pp[mb]|epm)"
    r"(?:(?<=pp.)|(?<=epm)|[ -]?(?P<basis>caco3|h?co3|no3|so4|n|s|f|cl)?"
    r"(?:[/·.*_ ]|per)*(?:l|dm\^?3?)(?![a-z])(?:\^?-[13])?)"
)
_BASIS = re.compile(
    r"(?:\bas|以|(?<=[-_ (,\d]))\s*(caco3|n|s)(?![a-z\d])\s*计?|(?:\bas|以)\s*(h?co3)-?计?"
)
_REWORDED = {"−": "-", "毫克/升": " mg/l", "毫克当量/升": " meq/l", "毫摩尔/升": " mmol/l"}
_REWORDED |= {"氮": " n ", "nitrogen": " n ", "碳酸钙": "caco3"}
_SYNONYMS = {"ppm": "mg", "ppb": "μg", "epm": "meq"}
_PREFIXES = {"m": 1.0, "μ": 1e-3, "u": 1e-3, "": 1e3}


class Quantity(Frozen):
    """The ion, the unit and the basis that a column's header states."""

    ion: str  # a key of IONS, or NA_AND_K, or ALKALINITY
    unit: str = ""  # per liter, such as "mg" or "μeq"; empty if none is given
    basis: str = ""  # the substance whose amount is given, if not the ion itself

    @property
    def counts_as(self) -> str:
        return {NA_AND_K: "Na", ALKALINITY: "HCO3"}.get(self.ion, self.ion)

    @property
    def in_meq(self) -> float:
        """The meq/L that one unit makes."""
        weight, charge = _BASES.get(self.basis, IONS[self.counts_as])
        prefix, measure = re.split(r"(?=g|mol|eq|val)", self.unit)
        each = {"g": 1 / weight, "mol": abs(charge)}.get(measure, 1)
        return _PREFIXES[prefix] * each


def ion_columns(table: Table, named: Mapping[str, str]) -> dict[Column, Quantity]:
    """The best column for each ion, in the order of IONS; none unless all major ions are there."""
    typed = {table.find(name): ion for name, ion in named.items()}
    numeric = (column for column in table.columns if column.kind == Kind.NUMBER)
    found = {c: quantity for c in numeric if (quantity := _quantity_in(c, typed.get(c)))}
    if not {quantity.counts_as for quantity in found.values()}.issuperset(MAJOR):
        return {}

    def preference(column: Column) -> tuple[bool, int, bool]:
        known = np.isfinite(column.values) | (column.marks is not None and column.marks > 0)
        return column in typed, int(known.sum()), found[column].ion in IONS

    candidates = ([c for c in found if found[c].counts_as == ion] for ion in IONS)
    best = [max(columns, key=preference) for columns in candidates if columns]
    combined = any(found[column].ion == NA_AND_K for column in best)
    return {c: found[c] for c in best if not (combined and found[c].ion == "K")}


def _quantity_in(column: Column, typed: str | None) -> Quantity | None:
    """What a column holds: by its header, or as the user has typed it under `ions`."""
    titles = (f"{name} {column.unit}" for name in (column.name, *column.aliases))
    stated = next(filter(None, map(parse_header, titles)), None)
    if typed is None:
        return stated
    unit = _split_unit(_normalized(column.title))[1]
    if typed == "caco3":
        return Quantity(stated.ion if stated and "CO3" in stated.ion else ALKALINITY, unit, typed)
    quantity = parse_header(typed)
    return quantity and replace(quantity, unit=unit)


@lru_cache(4096)
def parse_header(title: str) -> Quantity | None:
    """Read a header such as "Ca2+ (mg/L)" or "硝酸盐(以N计)". None for "Ca/Mg" or "Na (%)"."""
    if not _ION.search(text := _normalized(title)):
        return None
    text, unit, basis = _split_unit(text)
    if stated := _BASIS.search(text):
        text, basis = _BASIS.sub(" ", text), stated[1] or stated[2]
    text = _FILLER.sub(" ", text)
    if not _CHARGES_AND_MARKS.fullmatch(_ION.sub("", text)):
        return None
    ions = {str(match.lastgroup) for match in _ION.finditer(text)}
    if alkalinity := ALKALINITY in ions:  # "bicarbonate alkalinity" is the bicarbonate alone
        ions = ions - {ALKALINITY} or ions
    ions = {"HCO3"} if ions == {"HCO3", "CO3"} else ions
    ion = NA_AND_K if ions == {"Na", "K"} else ions.pop() if len(ions) == 1 else ""
    if not ion or (alkalinity and ion not in (ALKALINITY, "HCO3", "CO3")):
        return None
    if basis not in ("", ion.lower(), *_USUAL_BASES.get(ion, "").split()):
        return None
    return Quantity(ion, unit, basis or (OPEN_BASIS if alkalinity else ""))


def _normalized(title: str) -> str:
    text = unicodedata.normalize("NFKC", title).casefold()
    for old, new in _REWORDED.items():
        text = text.replace(old, new)
    return text


def _split_unit(text: str) -> tuple[str, str, str]:
    """Split a header into its rest, its unit, and any substance that the unit names."""
    if not (match := _UNIT.search(text)):
        return text, "", ""
    rest = f"{text[: match.start()].rstrip(' /([')} {text[match.end() :]}"
    return rest, _SYNONYMS.get(match["unit"], match["unit"]), match["basis"] or ""
