"""References, which the code writes as author and year, in the Chinese standard GB/T 7714."""

import re

_REFERENCE = re.compile(r"(?P<authors>.+?) \((?P<year>\d{4})\)\. (?P<title>.+?)\. (?P<venue>.+)\.")
_AUTHOR = re.compile(r"(?:^|, | and )([^,]+), ((?:[A-Z]\.[ -]?)*[A-Z]\.)")
_JOURNAL = re.compile(r"(?P<name>.+) (?P<volume>\d+(\(\d+\))?), (?P<pages>[\d–]+)")
_PROCEEDINGS = re.compile(r"(?P<name>(Proceedings|Advances) .+?)(, (?P<pages>[\d–]+))?")
MOST_AUTHORS = 3


def in_gb_t_7714(reference: str) -> str:
    """Convert a reference of the form "Name, A. (year). Title. Venue.". Others stay as they are."""
    if not (parts := _REFERENCE.fullmatch(reference)):
        return reference
    authors, year, title, venue = parts.groups()
    lead = f"{_authors(authors)}. {title}"
    if found := _PROCEEDINGS.fullmatch(venue):
        entry = f"{lead}[C]//{found['name']}. {year}"
    elif found := _JOURNAL.fullmatch(venue):
        entry = f"{lead}[J]. {found['name']}, {year}, {found['volume']}"
    else:
        return f"{lead}[M]. {venue}, {year}."
    return f"{entry}: {found['pages'].replace('–', '-')}." if found["pages"] else f"{entry}."


def _authors(authors: str) -> str:
    found = _AUTHOR.findall(authors)
    names = [" ".join([name.upper(), *re.findall("[A-Z]", given)]) for name, given in found]
    more = len(names) > MOST_AUTHORS or authors.endswith("et al.")
    return ", ".join(names[:MOST_AUTHORS] + ["et al"] * more) if names else authors
