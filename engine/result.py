"""A partition, with all the analyses that the outputs show of it."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

from msgspec.structs import asdict, replace

from .analysis.agreement import Agreement, agreement_with_labels
from .analysis.categories import CrossTable, cross_tables
from .analysis.description import Description, describe
from .analysis.differences import Difference, compare_clusters
from .analysis.indices import compute_indices, row_silhouettes
from .analysis.profile import ProfileRow
from .analysis.projection import Projection, project_rows
from .analysis.repeated_sites import repeated_column
from .analysis.summary import CountedRows, Summary, summarize
from .clustering.model import Prediction
from .clustering.partition import Partition
from .clustering.styles import Style, cluster_name
from .core.arrays import Floats
from .core.frozen import FrozenDict, freeze
from .core.messages import InputError, Notice, Text, prose
from .core.parameters import Settings
from .core.progress import UNWATCHED, Progress
from .field import Field, all_fields, offers
from .judging.verdict import Verdict, judge
from .options import plain_options
from .reading import table_from
from .selection.answer import Alternative, Decision, LazyAlternatives
from .selection.scan import Scan
from .studies.comparison import Comparison
from .studies.fuzziness import FuzzinessMap
from .studies.noise import NoiseTest
from .studies.stability import Stability, bootstrap
from .table.edits import with_places
from .table.table import Column, Table


class FieldFit(Protocol):
    """What a field adds to a result whose clusters it made itself, from the places on a map."""

    @property
    def areas(self) -> Floats:
        """Each cluster's hectares."""

    def polygons(self) -> Iterator[tuple[int, float, list[Floats]]]:
        """Each patch's cluster, hectares and closed rings (corners × east and north)."""

    def means(self, result: "Result") -> list[ProfileRow]:
        """The clusters' means of each measurement, first those that order the clusters."""

    def as_fitted(self, partition: Partition, progress: Progress) -> Partition:
        """The rows that the centers were found in, for the test of stability."""

    def place(self, new: Prediction, progress: Progress) -> Prediction:
        """Adjust the memberships of new rows to their places."""

    def check(self, rows: int, clusters: int) -> None:
        """Raise ValueError unless it fits a run of this size, as a damaged project may not."""


class WithFieldAttributes:
    """Adds the attributes that the fields of work declare."""

    __slots__ = ()

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *(name for field in all_fields() for name in field.attributes)]

    if not TYPE_CHECKING:  # or else any misspelled name would pass

        def __getattr__(self, name: str) -> Any:
            for field in all_fields():
                if name in field.attributes:
                    return field.attributes[name](self)
            return object.__getattribute__(self, name)


class NewRows(Prediction, WithFieldAttributes):
    """New rows that were placed in the clusters of a result."""

    fitted: "Result"


class Result(Partition, WithFieldAttributes):
    """The outcome of a run. Each analysis of it is computed when it is first asked for."""

    styles: tuple[Style, ...]
    # Studies that were asked for. They go into the workbook, the report and the project.
    scan: Scan | None = None
    fuzziness: FuzzinessMap | None = None
    stability: Stability | None = None
    comparison: Comparison | None = None
    noise_test: NoiseTest | None = None
    field_fit: FieldFit | None = None
    decision: Decision | None = None  # if the program chose more than the fuzzifier

    def __post_init__(self) -> None:
        freeze(self)

    def __repr__(self) -> str:
        return f"<Result of {self.settings.method}: cluster sizes {self.sizes.tolist()}>"

    def having(self, **changes: Any) -> "Result":
        """A copy with other styles or further studies, which keeps what has been computed."""
        result = replace(self, **changes)
        if not changes.keys() & {"prepared", "model", "assignment", "fit_notices", "field_fit"}:
            vars(result).update(vars(self))
        return result

    @property
    def asked(self) -> Settings:
        """The settings as they were given, before the program chose what they left open."""
        return self.decision.asked if self.decision else self.settings

    @property
    def chosen(self) -> dict[str, Any]:
        """The plain options, with a named method, that give these clusters again."""
        options = plain_options(self.settings)
        if self.settings.missing == "similar" and not self.prepared.filled:
            del options["missing"]
        if "clusters" not in self.method.without:
            options["clusters"] = self.clusters
        if self.prepared.aside is not None and not self.field_fit:  # a field finds them anew
            options["set_aside"] = tuple(self.prepared.row_numbers(self.prepared.aside))
        return options

    @property
    def aim(self) -> str:
        """The aim that was followed: "groups" or "classes"."""
        return self.verdict.aim

    @property
    def why(self) -> str:
        given = (Text("The method and its settings were given."),)
        return prose(self.decision.reasons if self.decision else given)

    @property
    def alternatives(self) -> tuple[Alternative, ...]:
        return tuple(self.decision.alternatives) if self.decision else ()

    @property
    def names(self) -> list[str]:
        return [cluster_name(cluster, style) for cluster, style in enumerate(self.styles)]

    @cached_property
    def indices(self) -> Mapping[str, float]:
        return FrozenDict(compute_indices(self))

    @cached_property
    def silhouettes(self) -> Floats:
        """The silhouette width of each used row."""
        return freeze(row_silhouettes(self))

    @cached_property
    def agreement(self) -> Agreement | None:
        """The clusters' agreement with the label column, if there is one."""
        return freeze(agreement_with_labels(self))

    @property
    def accuracy(self) -> float | None:
        return self.agreement.accuracy if self.agreement else None

    @property
    def ari(self) -> float | None:
        return self.agreement.ari if self.agreement else None

    @property
    def counted_rows(self) -> CountedRows:
        return CountedRows(self, on_map=self.field_fit is not None)

    @cached_property
    def summary(self) -> Summary:
        return freeze(summarize(self.counted_rows, self.prepared.columns))

    @cached_property
    def repeated(self) -> Column | None:
        """The column of sites or regions that a field has found to recur."""
        return next(filter(None, (field.repeated(self) for field in all_fields())), None)

    @cached_property
    def dependence(self) -> Text | None:
        """Why the rows are not independent, and no test can give a p. None if they are."""
        if self.field_fit:
            return Text("No p is given, since neighbors on a map are not independent.")
        if column := self.repeated or repeated_column(self.table, self.prepared.rows):
            return Text(
                "No p is given, since rows with the same “{name}” are not independent.",
                name=column.name,
            )
        return None

    @cached_property
    def contrasts(self) -> tuple[Difference, ...]:
        return freeze(compare_clusters(self.counted_rows, independent=not self.dependence))

    @property
    def differences(self) -> Any:
        """The tests of `contrasts`, as a DataFrame with a row for each column."""
        import pandas as pd

        names = ["clustered", "f", "p", "h", "p_kruskal", "eta_squared", "letters"]
        rows = [(test.column.name, *(getattr(test, n) for n in names)) for test in self.contrasts]
        return pd.DataFrame(rows, columns=["feature", *names])

    @cached_property
    def categories(self) -> tuple[CrossTable, ...]:
        return freeze(cross_tables(self))

    @property
    def shares(self) -> Any:
        """A DataFrame with a row for each category, value and cluster."""
        import pandas as pd

        rows = [
            (table.column.name, value, cluster, count, share)
            for table in self.categories
            for value, counts, shares in zip(table.values, table.counts, table.shares, strict=True)
            for cluster, (count, share) in enumerate(zip(counts, shares, strict=True))
        ]
        return pd.DataFrame(rows, columns=["column", "value", "cluster", "count", "share"])

    @cached_property
    def fields(self) -> tuple[Field["Result"], ...]:
        """The fields of work that the table is for."""
        return tuple(field for field in all_fields() if field.suits(self.table, self.settings))

    @property
    def settled_by_fields(self) -> dict[str, Any]:
        return {name: to for field in self.fields for name, to in field.settled(self).items()}

    @cached_property
    def offers(self) -> tuple[Notice, ...]:
        return offers(self.table, self.asked)

    @cached_property
    def field_notices(self) -> tuple[Notice, ...]:
        """The fields' notices, with those of their offers that can be taken up by an option."""
        notices = (notice for field in self.fields for notice in field.notices(self))
        return (*notices, *(offer for offer in self.offers if offer.fix and offer.fix.changes))

    @cached_property
    def description(self) -> Description:
        wordings = [wording for field in self.fields for wording in field.wordings(self)]
        return freeze(describe(self, self.counted_rows, self.summary, self.categories, wordings))

    @property
    def typical(self) -> list[list[int]]:
        """For each cluster, the table's rows (from 0) that are nearest to its center."""
        return [list(portrait.typical) for portrait in self.description.clusters]

    @cached_property
    def projection(self) -> Projection:
        return freeze(project_rows(self.prepared, self.model.prepared_centers))

    @cached_property
    def verdict(self) -> Verdict:
        return self._judged(UNWATCHED)

    def _judged(self, progress: Progress) -> Verdict:
        by_field = next(filter(None, (field.judge(self) for field in all_fields())), None)
        return by_field or judge(self, self.decision, progress)

    def second_opinion(self, progress: Progress = UNWATCHED) -> Verdict:
        """The verdict after the automatic search has looked for better clusters than these."""
        if not self.verdict.lacks_second_opinion:
            return self.verdict
        return judge(self, self.decision, progress, second_opinion=True)

    def keep_verdict(self, verdict: Verdict) -> "Result":
        """Cache a verdict, such as a second opinion, as this result's own."""
        vars(self)["verdict"] = verdict
        return self

    @property
    def notices(self) -> tuple[Notice, ...]:
        """All notices from reading, preparing and judging, warnings first."""
        notices = (*self.verdict.notices, *self.table.notices, *self.prepared.notices)
        notices += self.field_notices
        return tuple(sorted(notices, key=lambda notice: notice.level != "warning"))

    def precompute(self, progress: Progress = UNWATCHED) -> "Result":
        """Compute now what a window shows at once, so that it need not wait later."""
        names = ("indices", "agreement", "description", "projection", "field_notices", "repeated")
        for name, _ in progress.part(0, 0.5).each(names):
            getattr(self, name)
        if self.decision and isinstance(self.decision.alternatives, LazyAlternatives):
            self.decision.alternatives.find(progress)
        if "verdict" not in vars(self):
            self.keep_verdict(self._judged(progress.part(0.5, 1)))
        return self

    def test_stability(self, progress: Progress = UNWATCHED) -> Stability:
        fitted = self.field_fit.as_fitted(self, progress.silent()) if self.field_fit else self
        return bootstrap(fitted, progress)

    def place(self, data: Any, progress: Progress = UNWATCHED) -> NewRows:
        """Place new rows in these clusters. Columns match by name if both sides have names."""
        numbered = all(column.name == str(column.position) for column in self.table.columns)
        if hasattr(data, "iloc") and numbered and not self.table.source.name:
            data = data.to_numpy()  # the clusters were found in an array
        elif hasattr(data, "to_frame") and len(self.model.pipeline.offered) > 1:
            data = data.to_frame().T.infer_objects()  # a Series is one row of a DataFrame
        table = table_from(data)
        if not hasattr(data, "columns"):
            table = self._named_by_position(table)
        return self.place_table(table, progress)

    def place_table(self, table: Table, progress: Progress = UNWATCHED) -> NewRows:
        prediction = self.model.predict(with_places(table, self.settings, required=False), progress)
        if self.field_fit:
            prediction = self.field_fit.place(prediction, progress.silent())
        return NewRows(**asdict(prediction), fitted=self)

    def _named_by_position(self, table: Table) -> Table:
        pipeline = self.model.pipeline
        if len(table.columns) == 1 and len(table) == len(pipeline.offered) > 1:
            table = table_from(table.columns[0].values[None])  # one row, as a flat array
        names = pipeline.offered if len(table.columns) == len(pipeline.offered) else pipeline.names
        if len(table.columns) != len(names):
            message = Text(
                "The new rows have {count:column|columns}, but these are needed: {names}.",
                count=len(table.columns),
                names=names,
            )
            raise InputError(message)
        columns = (replace(c, name=name) for c, name in zip(table.columns, names, strict=True))
        return replace(table, columns=tuple(columns))

    def predict(self, data: Any) -> Floats:
        """The memberships of new rows."""
        return self.place(data).memberships


class NewRowsAsResult(Result, kw_only=True):
    """New rows in the form of a result, so that they get a summary and listings."""

    fitted: Result | None
