"""Claims about rows along one timeline."""

from postroom.plans.describe import join
from postroom.plans.evaluate import Evaluation
from postroom.plans.figures import Series, Table
from postroom.schemas.plan import Along, Change, Share
from postroom.services.writer.changes import Comparison
from postroom.services.writer.claims import Claim, Role
from postroom.services.writer.shapes import subject_of
from postroom.services.writer.statements import statements
from postroom.services.writer.words import Words, shown


class Trend:
    def __init__(self, table: Table, evaluation: Evaluation, words: Words) -> None:
        self._table, self._frame, self._evaluation, self._words = table, table.frame, evaluation, words

    def of(self, column: Series) -> list[Claim]:
        if isinstance(column.expr, Along):
            return self._latest(column)
        totals = statements(self._table.totals, self._words)
        role: Role = "detail" if totals else "answer"
        match column.expr:
            case Change():
                return totals
            case Share(across=across) if across:
                return [*totals, *self._range(subject_of(column), role)]
        return [*totals, *self._range(column, role)]

    def _latest(self, column: Series) -> list[Claim]:
        words, inner = self._words, column.parts["of"]
        key = next((key for key in reversed(self._table.keys) if column.at(key)), None)
        if key is None or not (figure := column.at(key)):
            return []
        row, at, scope = words.row(self._frame, key), words.at_row(self._frame, key), self._frame.scope
        if comparison := Comparison.of(column, key, words):
            return [Claim(words.stated(inner, figure.of[0], at) + comparison.against), *self._range(inner, "detail")]
        if figure.kind == "running":
            return [Claim(join("the", words.name(column), words.scope(scope), f"had reached {shown(figure)} by", row))]
        return [Claim(join("the", words.name(column), words.filters(scope), "stood at", shown(figure), at))]

    def _range(self, series: Series, role: Role) -> list[Claim]:
        """A bucket that lacks days would make a false fall, so it is no high or low."""
        words = self._words
        dated = {key: figure for key in self._table.keys if None not in key and (figure := series.found(key))}
        full = {key: figure for key, figure in dated.items() if not self._evaluation.is_short(series, key)}
        if len({figure.value for figure in full.values()}) < 2:
            return []
        ends = (pick(full, key=lambda key: full[key].value) for pick in (min, max))
        low, high = (f"{shown(full[key])} {words.at_row(self._frame, key)}" for key in ends)
        kind = join("full" if len(full) < len(dated) else "", words.row_kind(self._frame.axes))
        name, scope, extent = words.name(series), series.frame.scope, f"ranged from {low} to {high}"
        text = join(join("by", kind, words.when(scope)) + ",", name, words.filters(scope), extent)
        return [Claim(text, role, topic=scope, brief=f"by {kind}, {name} {extent}")]
