"""What one cell says, in sentences: a figure, a change, a share, a ratio or an average."""

from collections import defaultdict

from postroom.language.describe import period_name
from postroom.language.display import display
from postroom.plans.describe import join
from postroom.plans.evaluate import Result
from postroom.plans.figures import Figure, Series, Table
from postroom.schemas.axes import RecordAxis
from postroom.schemas.plan import Arith, Change, Field, Number, Over, Scope, Share
from postroom.services.writer.changes import against
from postroom.services.writer.conditions import conditions, conditions_in_scope
from postroom.services.writer.shapes import beyond, is_limited, operands_of, tests_of
from postroom.services.writer.words import Words, sentence, shown

_THAN = {">": "above", ">=": "at least", "<": "below", "<=": "at most", "=": "exactly"}


def with_verdict(result: Result, sentences: list[str], words: Words) -> list[str]:
    """Yes or no comes before the figures that show it. A number that the asker gave comes after them."""
    test, holds, table = result.show.whether, result.verdict, result.table
    if test is None or holds is None or result.sides is None:
        return sentences
    verdict, figure = "Yes." if holds else "No.", result.sides[0].found()
    if not (sentences or table.rows):
        return [
            verdict,
            sentence("There is no record of", words.names(table.columns, "or"), words.scope(table.frame.scope)),
        ]
    if isinstance(test.right, Number) and test.right.value and figure:
        subject = "That" if len(sentences) == 1 and not result.sides[0].parts else f"The {words.name(result.sides[0])}"
        bar = display(test.right.value, figure.unit, exact=True)
        return [verdict, *sentences, sentence(subject, "is" if holds else "is not", _THAN[test.comparator], bar)]
    return [verdict, *sentences]


def statements(columns: list[Series], words: Words, opening: str = "", *, with_scope: bool = True) -> list[str]:
    """For columns with no rows. Plain figures of one scope share a sentence."""
    plain: dict[Scope, list[tuple[Series, Figure]]] = defaultdict(list)
    for column in columns:
        if _is_plain(column) and (figure := column.found()):
            plain[column.frame.scope].append((column, figure))
    said = []
    for scope, figures in plain.items():
        if len(figures) == 1 and with_scope and not opening:
            said.append(_figure(*figures[0], words))
        else:
            said.append(_after(join(opening, words.scope(scope) if with_scope else ""), words.clauses(figures)))
    sentences = list(map(sentence, said))
    for column in (column for column in columns if not _is_plain(column)):
        if worked_out := _worked_out(column, words):
            sentences += map(sentence, [_after(opening, worked_out[0]), *worked_out[1:]])
        if isinstance(column.expr, Arith) and not (opening and worked_out):
            sentences += _operands(column, words, is_scope_given=bool(worked_out))
    return list(dict.fromkeys(sentences))


def there_were(count: int, axes: tuple[str, ...], words: Words) -> str:
    return join("there", "was" if count == 1 else "were", f"{count:,}" if count else "no", words.row_kind(axes, count))


def rows_summed(table: Table, figure: Figure, words: Words) -> str:
    """The rows behind a mean, a median or a sum: "the 3 full months with data"."""
    count, absent = len(figure.of), sum(operand.is_absent for operand in figure.of)
    leaves_some_out = table.frame.timeline and count - absent < len(table.keys)
    rows = join(f"{count:,}", "full" if leaves_some_out else "", words.row_kind(table.frame.axes, count))
    if absent:
        return f"{rows}, of which {absent:,} had none"
    return join("the", rows, conditions(table, words) or ("shown" if is_limited(table) else "with data"))


def _is_plain(series: Series) -> bool:
    return not (series.parts or series.table)


def _after(opening: str, clause: str) -> str:
    return f"{opening}, {clause}" if opening else clause


def _figure(series: Series, figure: Figure, words: Words) -> str:
    scope = series.frame.scope
    if isinstance(series.expr, Field) and series.expr.aggregate == "count":
        return join(there_were(int(figure.value), (RecordAxis(series.expr.table).name,), words), words.scope(scope))
    if isinstance(series.expr, Share):
        part = series.parts["part"]
        name = join("the share of", words.name(part), words.filters(part.frame.scope))
        return join(name, "stood at", shown(figure), words.when(scope))
    return words.stated(series, figure, words.when(scope))


def _if_found(series: Series, words: Words) -> list[str]:
    figure = series.found()
    return [_figure(series, figure, words)] if figure else []


def _worked_out(series: Series, words: Words) -> list[str]:
    match series.expr:
        case Change():
            return _change(series, words)
        case Share():
            return _share(series, words)
        case Arith():
            return _arithmetic(series, series.expr, words)
        case Over(summary="count"):
            return _count(series, words)
        case Over(summary="mean" | "median" | "sum"):
            return _summary(series, series.expr, words)
    return _if_found(series, words)


def _change(series: Series, words: Words) -> list[str]:
    new, old, whole = series.parts["new"], series.parts["old"], series.parts.get("whole")
    if not (change := series.parts["amount"].at(())):
        return [*_if_found(new, words), *_if_found(old, words)]
    said = [_figure(new, change.of[0], words) + against(series, (), words)]
    if whole and (figure := whole.found()) and (period := whole.frame.scope.period):
        said.append(f"for the whole of {period_name(period, words.registry)}, {words.clause(whole, figure)}")
    return said


def _share(series: Series, words: Words) -> list[str]:
    part, whole = series.parts["part"], series.parts["whole"]
    if not (share := series.at(())) or part.frame.scope == whole.frame.scope:
        return _if_found(part, words)
    subject = join(words.name(part), words.scope(beyond(part.frame.scope, whole.frame.scope)))
    amount = "none" if share.of[0].is_absent else shown(share.of[0])
    total = join("the total of", shown(share.of[1]), words.scope(whole.frame.scope))
    return [f"{subject} came to {amount}, which is {shown(share)} of {total}"]


def _arithmetic(series: Series, expr: Arith, words: Words) -> list[str]:
    if not (figure := series.at(())):
        return []
    scope = words.scope(series.frame.scope)
    if expr.operator == "%" and figure.unit == "percent":
        return [join(words.name_of(expr.left), "came to", shown(figure), "of", words.name_of(expr.right), scope)]
    return [join(words.name(series), "came to", shown(figure), scope)]


def _operands(series: Series, words: Words, *, is_scope_given: bool) -> list[str]:
    operands = [operand for operand in operands_of(series) if not isinstance(operand.expr, Number)]
    is_one_scope = all(operand.frame.scope == series.frame.scope for operand in operands)
    return statements(operands, words, with_scope=not (is_scope_given and is_one_scope))


def _count(series: Series, words: Words) -> list[str]:
    if not ((count := series.at(())) and (table := series.table)):
        return []
    having = "" if tests_of(table) else f"with data on {words.names(table.columns)}"
    return [join(there_were(int(count.value), table.frame.axes, words), having, conditions_in_scope(table, words))]


def _summary(series: Series, expr: Over, words: Words) -> list[str]:
    if not ((figure := series.at(())) and (table := series.table)):
        return []
    scope, amount, kind = table.frame.scope, shown(figure), words.row_kind(table.frame.axes)
    subject = join(words.name(table.columns[0]), words.filters(scope))
    claims = {
        "mean": f"{subject} averaged {amount} per {kind}",
        "median": f"the median of {subject} was {amount} per {kind}",
        "sum": f"{subject} came to {amount}",
    }
    return [f"{join(claims[expr.summary], words.when(scope))}, over {rows_summed(table, figure, words)}"]
