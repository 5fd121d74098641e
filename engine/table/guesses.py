"""The reader's guesses at the roles of columns, in words: as notices, and as one short overview."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..core.frozen import Frozen
from ..core.messages import Fix, Notice, Text
from .table import Column, Kind, Reason, Role, Table

_MOST_NAMED = 3


class UnusedColumns(Frozen):
    """Columns that are no features for one and the same reason."""

    columns: tuple[Column, ...]
    why: Text

    @property
    def summary(self) -> Text:
        """Their names or their count, with the reason: "YY, MM (a date)"."""
        names = [column.name[:30] for column in self.columns]
        if len(names) > _MOST_NAMED:
            return Text("{count} columns ({why})", count=len(names), why=self.why)
        return Text("{names} ({why})", names=names, why=self.why)


def group_unused(columns: Sequence[Column]) -> list[UnusedColumns]:
    groups: dict[tuple[Role, Reason], list[Column]] = defaultdict(list)
    for column in columns:
        if column.role != Role.FEATURE:
            reason = column.reason if column.role == Role.IGNORED else Reason.NONE
            groups[column.role, reason].append(column)
    return [UnusedColumns(tuple(c), _why(*cause, len(c) > 1)) for cause, c in groups.items()]


def _why(role: Role, reason: Reason, several: bool) -> Text:
    whys = {
        Role.ID: Text("identifiers") if several else Text("an identifier"),
        Role.LABEL: Text("the label"),
        Role.WEIGHT: Text("the row weight"),
        Role.CATEGORY: Text("categories") if several else Text("a category"),
        Role.UNCERTAINTY: Text("uncertainties") if several else Text("an uncertainty"),
        Reason.DATE: Text("a date or time"),
        Reason.COORDINATE: Text("map coordinates"),
        Reason.SURVEY_RECORD: Text("the survey tool's own records"),
        Reason.MACHINE_RECORD: Text("the machine's own records"),
        Reason.TEXT: Text("text"),
        Reason.EMPTY: Text("no values"),
        Reason.RESULT: Text("earlier results"),
        Reason.CHOSEN: Text("your choice"),
    }
    return whys.get(reason or role, Text("ignored"))


def count_features(columns: Sequence[Column]) -> Text:
    """Counts the features in words: "12 measurements and 2 categories"."""
    categories = sum(column.is_category for column in columns)
    measurements = Text("{count:measurement|measurements}", count=len(columns) - categories)
    if not categories:
        return measurements
    return Text(
        "{measurements} and {count:category|categories}",
        measurements=measurements,
        count=categories,
    )


def alternative_role(column: Column) -> tuple[Role, Text]:
    """What a doubtful column is if it is no measurement, as a role and in words."""
    assert column.rival is not None
    role = column.rival if column.role == Role.FEATURE else column.role
    reason = (column.reason or Reason.DATE) if role == Role.IGNORED else Reason.NONE
    return role, _why(role, reason, several=False)


def _doubt_notice(column: Column) -> Notice:
    other, why = alternative_role(column)
    if column.role == Role.FEATURE:
        message = Text(
            "“{column}” is clustered, but may be {why}.",
            column=column.name,
            why=why,
        )
        fix = Fix(Text("Do not cluster it"), {"roles": {column.name: other.value}})
    else:
        message = Text(
            "“{column}” may be a measurement, not {why}.",
            column=column.name,
            why=why,
        )
        fix = use_as_features([column])
    return Notice("role_doubtful", message, fix=fix)


def use_as_features(columns: Sequence[Column]) -> Fix:
    roles = {column.name: Role.FEATURE.value for column in columns}
    return Fix(Text("Use as a feature"), {"roles": roles})


def role_notices(columns: Sequence[Column]) -> Iterator[Notice]:
    """Notices on the doubtful roles, and on why other columns of numbers or text are not used."""
    yield from (_doubt_notice(column) for column in columns if column.rival)
    sure = (c for c in columns if not c.rival and c.reason not in (Reason.CHOSEN, Reason.RESULT))
    told = [c for c in sure if c.kind == Kind.NUMBER or (c.kind == Kind.TEXT and c.role != Role.ID)]
    for group in group_unused(told):
        first, names = group.columns[0], tuple(column.name for column in group.columns)
        message = Text("Not clustered: {names} ({why}).", names=names, why=group.why)
        numeric = [column for column in group.columns if column.kind == Kind.NUMBER]
        fix = use_as_features(numeric) if numeric else None
        if first.role == Role.LABEL:
            message = Text("“{column}” is taken as the label, not a feature.", column=first.name)
            fix = fix or Fix(Text("Use no label"), {"roles": {first.name: Role.IGNORED.value}})
        if first.reason == Reason.TEXT:
            yield Notice("text_ignored", message)
        else:
            yield Notice("role_guessed", message, fix=fix)


def is_about_roles(notice: Notice) -> bool:
    return notice.code in ("role_guessed", "role_doubtful", "text_ignored")


def notices_for_roles(table: Table, columns: Sequence[Column]) -> tuple[Notice, ...]:
    """The table's notices, once the user has given its columns these roles."""
    pairs = zip(table.columns, columns, strict=True)
    overruled = {old.name for old, new in pairs if old.role != new.role}

    def still_holds(notice: Notice) -> bool:
        offered = notice.fix.changes.get("roles", ()) if notice.fix else ()
        return not is_about_roles(notice) and overruled.isdisjoint(offered)

    guessed = any(map(is_about_roles, table.notices))
    return (*filter(still_holds, table.notices), *(role_notices(columns) if guessed else ()))
