"""What the user says of a report: its title, its author and its sections."""

from ..core.frozen import Frozen
from ..core.messages import Text
from ..core.parameters import Choice

SUFFIXES = (".pdf", ".docx")
SECTIONS = Choice(
    "sections",
    Text("Sections"),
    Text("The report's sections. By default, all."),
    choices={
        "verdict": Text("Verdict"),
        "clusters": Text("Clusters"),
        "quality": Text("Quality"),
        "studies": Text("Studies"),
        "notices": Text("Notices"),
        "methods": Text("Methods"),
        "appendix": Text("Appendix"),
    },
)


class Outline(Frozen):
    title: str = ""
    author: str = ""
    sections: tuple[str, ...] = tuple(SECTIONS.choices)


WHOLE = Outline()
