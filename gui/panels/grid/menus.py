"""The menu of a column: its role, and what is set for it alone."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtWidgets import QMenu

from engine.core.messages import Text, tr
from engine.core.parameters import AUTO, Choice
from engine.options import PARAMETERS
from engine.preparation.steps.gaps import MISSING
from engine.preparation.steps.transform import TRANSFORM
from engine.table.table import ROLE_LABELS, Column, Kind, Role
from gui.state.session import Session
from gui.widgets import add_item, escape_mnemonic

ROLE_HELP = {
    Role.FEATURE: Text("The clusters are found from this column."),
    Role.ID: PARAMETERS["id"].help,
    Role.LABEL: PARAMETERS["label"].help,
    Role.WEIGHT: PARAMETERS["weight"].help,
    Role.CATEGORY: Text("Text or codes with few values. It describes the clusters."),
    Role.UNCERTAINTY: Text("The error or precision of another column. It is not clustered."),
    Role.IGNORED: Text("Kept in the table and the export, but not used."),
}


def add_column_choices(menu: QMenu, session: Session, columns: Sequence[Column]) -> None:
    """Add the roles and the rules to a menu. Each choice applies to all these columns."""
    if len(columns) > 1:
        heading = menu.addAction(tr("For the {count} selected columns:", count=len(columns)))
        heading.setEnabled(False)
    numeric = all(np.isfinite(column.values).any() for column in columns)
    usable = all(c.kind in (Kind.NUMBER, Kind.TEXT) for c in columns)
    for role in Role:
        checked = all(column.role == role for column in columns)
        choose = partial(_set_role, session, columns, role)
        item = add_item(menu, ROLE_LABELS[role], choose, checked, ROLE_HELP[role])
        single = len(columns) == 1 or role not in (Role.LABEL, Role.WEIGHT)
        item.setEnabled(single and {Role.FEATURE: usable, Role.WEIGHT: numeric}.get(role, True))
    if any(column.role != Role.FEATURE or column.is_category for column in columns):
        return
    names = [column.name for column in columns]
    menu.addSeparator()
    for option in (MISSING, TRANSFORM):
        _add_rules(menu.addMenu(escape_mnemonic(option.label)), session, names, option)
    parameter, lower = PARAMETERS["lower_is_better"], session.settings.lower_is_better
    checked = set(names) <= set(lower)
    toggled = [name for name in lower if name not in names] + ([] if checked else names)
    toggle = partial(session.change, lower_is_better=toggled)
    add_item(menu, parameter.label, toggle, checked, parameter.help)


def _set_role(session: Session, columns: Sequence[Column], role: Role) -> None:
    # The latest choice comes last, since the last label or weight is the one that counts.
    chosen = {column.name: role.value for column in columns}
    earlier = {name: old for name, old in session.settings.roles.items() if name not in chosen}
    session.change(roles=earlier | chosen)


def _add_rules(menu: QMenu, session: Session, names: list[str], option: Choice) -> None:
    setting = f"column_{option.name}"
    by_column = session.settings[setting]
    others = {name: rule for name, rule in by_column.items() if name not in names}
    usual = Text("As the table: {rule}", rule=option.choices[session.settings[option.name]])
    for rule, text in [(None, usual), *((k, v) for k, v in option.choices.items() if k != AUTO)]:
        rules = others | (dict.fromkeys(names, rule) if rule else {})
        checked = all(by_column.get(name) == rule for name in names)
        add_item(menu, text, partial(session.change, **{setting: rules}), checked)
        if rule is None:
            menu.addSeparator()
