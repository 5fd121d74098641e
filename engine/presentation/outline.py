"""The choices for a report: its title, its author and its sections."""

from ..core.frozen import Frozen
from ..core.messages import Text
from ..core.parameters import Choice

SUFFIXES = (".pdf", ".docx")
CHAPTERS = {
    "verdict": Text("Verdict"),
    "clusters": Text("Clusters"),
    "quality": Text("Quality"),
    "studies": Text("Studies"),
    "notices": Text("Notices"),
    "methods": Text("Methods"),
    "appendix": Text("Appendix"),
}
SECTIONS = Choice(
    "sections",
    Text("Sections"),
    Text("The whole report, or some of its sections, in place of the short report."),
    choices={"all": Text("All"), **CHAPTERS},
)


class Outline(Frozen):
    """What the user asks of one report."""

    title: str = ""
    author: str = ""
    sections: tuple[str, ...] = ()  # of the whole report; none for the short one

    @property
    def chapters(self) -> list[str]:
        return [name for name in CHAPTERS if {name, "all"} & {*self.sections}]


SHORT_REPORT, FULL_REPORT = Outline(), Outline(sections=("all",))
