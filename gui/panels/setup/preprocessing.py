"""Which columns are used, and how they are prepared."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from engine.core.parameters import Parameter
from engine.options import PARAMETERS
from engine.plugins import all_fields
from engine.preparation.pipeline import PREPARATION
from engine.table.edits import COLUMNS, fallback_role
from engine.table.table import Role
from gui.panels.forms.form import ParameterForm
from gui.panels.setup.used import BY_COLUMN
from gui.state.session import Session

ROLES = {"features": Role.FEATURE, "id": Role.ID, "label": Role.LABEL, "weight": Role.WEIGHT}
IN_THE_TABLE = ("roles", "corrections")  # these are edited in the data table


def preprocessing_options() -> list[Parameter]:
    """The options of the form, except the choice of features, which has its own."""
    first = ("features", "categories", *IN_THE_TABLE)
    usual = [
        replace(p, advanced=False) if p.name == "fill_value" else p
        for p in PREPARATION
        if not any(p in field.options for field in all_fields())
    ]
    rare = [replace(p, advanced=True) for p in COLUMNS if p.name not in first]
    return [PARAMETERS["categories"], *usual, *rare]


class PreprocessingPanel(ParameterForm):
    def __init__(self, session: Session, parameters: Sequence[Parameter] = ()) -> None:
        super().__init__(parameters or preprocessing_options())
        self.session = session
        self.edited.connect(self._change)
        self.fix_chosen.connect(session.apply_fix)

    def refresh(self) -> None:
        """The role fields show the roles that the columns have, whoever gave them."""
        table, settings = self.session.table, self.session.settings
        relevant = {
            name for name, field in self.fields.items() if field.parameter.applies(settings)
        }
        if "constant" not in (settings.missing, *settings.column_missing.values()):
            relevant.discard("fill_value")
        if table is None or not any(column.is_category for column in table.columns):
            relevant.discard("categories")
        self.show_settings(settings, table, relevant)
        if table is None:
            return
        for name in ROLES.keys() & self.fields.keys():
            role = ROLES[name]
            names = tuple(column.name for column in table.with_role(role))
            value = names if role == Role.FEATURE else next(iter(names), None)
            self.fields[name].editor.show_value(value, table)

    def _change(self, name: str, value: Any) -> None:
        table, settings = self.session.table, self.session.settings
        if name in BY_COLUMN and value == settings[name]:  # picked again, now for all columns
            self.session.change(**{BY_COLUMN[name]: None})
            return
        if name not in ROLES or table is None:
            self.session.change(**{name: value})
            return
        role, chosen = ROLES[name], value if name == "features" else (value,) if value else ()
        roles = {column.name: fallback_role(column) for column in table.with_role(role)}
        roles |= dict.fromkeys(chosen, role)
        news = {column: str(to) for column, to in roles.items() if table.column(column).role != to}
        self.session.change(roles={**settings.roles, **news})
