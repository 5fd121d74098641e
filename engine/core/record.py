"""How one kind of value is saved in a project."""

from collections.abc import Callable, Mapping
from typing import Any

from msgspec import field

from .frozen import Frozen


class Record(Frozen):
    """A class, its name in a project, and which of its attributes are saved."""

    name: str
    kind: type
    fields: str  # with spaces between them; each a name, or `name_on_disk=attribute`
    small: bool = False  # written where it occurs; or else once, however many parts hold it
    readers: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)  # by name on disk

    @property
    def attributes(self) -> dict[str, str]:
        """The name on disk → the attribute."""
        pairs = (entry.split("=") for entry in self.fields.split())
        return {names[0]: names[-1] for names in pairs}

    def take_apart(self, value: Any) -> dict[str, Any]:
        return {name: getattr(value, attribute) for name, attribute in self.attributes.items()}

    def build(self, saved: Mapping[str, Any]) -> Any:
        read = {name: reader(saved[name]) for name, reader in self.readers.items() if name in saved}
        attributes = self.attributes
        return self.kind(**{attributes[name]: value for name, value in {**saved, **read}.items()})
