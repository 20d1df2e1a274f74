"""What one cell says, as claims: a figure, a change, a share, a ratio or an average."""

from collections import defaultdict
from dataclasses import replace

from postroom.language.describe import period_name
from postroom.language.display import listing
from postroom.plans.describe import join
from postroom.plans.figures import Figure, Series, Table
from postroom.schemas.plan import Arith, Change, Leaf, Number, Over, Scope, Share
from postroom.services.writer.changes import Comparison, or_none
from postroom.services.writer.claims import Claim
from postroom.services.writer.conditions import conditions, conditions_in_scope
from postroom.services.writer.shapes import beyond, is_limited, operands_of, tests_of
from postroom.services.writer.words import Words, sentence, shown

# More names than this would push the figure to the end of its sentence.
_MOST_NAMES_FIRST = 4


def statements(columns: list[Series], words: Words) -> list[Claim]:
    """The answers, for columns with no rows."""
    claims = _plain([column for column in columns if _is_plain(column)], words)
    claims += [claim for column in columns if not _is_plain(column) for claim in _worked_out(column, words)]
    if sum(claim.move is not None for claim in claims) > 1:
        # Each names its own measure and filters, so they need give the two periods only once.
        claims = [replace(claim, topic=claim.move.periods) if claim.move else claim for claim in claims]
    return list(dict.fromkeys(claims))


def totals(columns: list[Series], words: Words, opening: str, axes: tuple[str, ...] = ()) -> list[Claim]:
    """The same as details, to follow a claim about rows on these axes."""
    claims = _plain([column for column in columns if _is_plain(column)], words, as_totals_of=axes)
    claims += [claim for column in columns if not _is_plain(column) for claim in _worked_out(column, words)]
    return [
        replace(
            claim,
            role="detail",
            link="none" if claim.link == "and" else claim.link,
            text=_after(opening, claim.text),
            brief=claim.brief and _after(opening, claim.brief),
        )
        for claim in dict.fromkeys(claims)
    ]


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


def _plain(columns: list[Series], words: Words, as_totals_of: tuple[str, ...] | None = None) -> list[Claim]:
    """Figures of one scope share a claim. As answers each team's have their own, so that they can be put in order."""
    groups: dict[tuple[Scope, str, str | None], list[tuple[Series, Figure]]] = defaultdict(list)
    for column in columns:
        if figure := column.found():
            team = figure.team if as_totals_of is None else None
            groups[column.frame.scope, words.dates(column), team].append((column, figure))
    claims: list[Claim] = []
    for (scope, when, _), figures in groups.items():
        filters = words.filters(scope)
        if as_totals_of is not None:
            text, brief = (
                _figures(figures, words, filters, when),
                _figures(figures, words, words.filters(scope.without(*as_totals_of)), ""),
            )
            claims.append(Claim(text, topic=scope, brief=brief))
        elif len(figures) == 1 and sum(other[:2] == (scope, when) for other in groups) == 1:
            claims.append(Claim(_figures(figures, words, filters, when), topic=scope))
        else:
            follows = bool(claims) and claims[-1].topic == (scope, when)
            text, brief = _after(join(filters, when), words.clauses(figures)), words.clauses(figures)
            claims.append(Claim(text, link="and" if follows else "none", topic=(scope, when), brief=brief))
    return claims


def _figures(figures: list[tuple[Series, Figure]], words: Words, filters: str, when: str) -> str:
    if len(figures) == 1:
        return join(words.clause(*figures[0], filters), when)
    return _after(join(filters, when), words.clauses(figures))


def _figure(series: Series, figure: Figure, words: Words, when: str) -> str:
    if isinstance(series.expr, Share):
        part = series.parts["part"]
        return join("the share of", words.name(part), words.filters(part.frame.scope), "stood at", shown(figure), when)
    return words.stated(series, figure, when)


def _if_found(series: Series, words: Words) -> list[Claim]:
    figure = series.found()
    return [Claim(_figure(series, figure, words, words.dates(series)), topic=series.frame.scope)] if figure else []


def _worked_out(series: Series, words: Words) -> list[Claim]:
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


def _change(series: Series, words: Words) -> list[Claim]:
    new, whole = series.parts["new"], series.parts.get("whole")
    if not (comparison := Comparison.of(series, (), words)):
        return [*_if_found(new, words), *_if_found(series.parts["old"], words)]
    level, sequel = comparison.change.of[0], ""
    if whole and (figure := whole.found()) and (period := whole.frame.scope.period):
        sequel = sentence(f"for the whole of {period_name(period, words.registry)},", words.stated(whole, figure, ""))
    text = _figure(new, level, words, words.dates(new)) + comparison.against
    brief = ""
    if comparison.is_over_time:
        brief = f"{_figure(new, level, words, '')}, {comparison.movement} from {or_none(comparison.change.of[1])}"
    return [Claim(text, move=comparison.move, link="but", topic=comparison.topic, brief=brief, sequel=sequel)]


def _share(series: Series, words: Words) -> list[Claim]:
    part, whole = series.parts["part"], series.parts["whole"]
    if not (share := series.at(())) or part.frame.scope == whole.frame.scope:
        return [replace(claim, topic=series.frame.scope) for claim in _plain([part], words, as_totals_of=())]
    own, sequel = beyond(part.frame.scope, whole.frame.scope), ""
    which = words.scope(own)
    if len(own.keep) == 1 and own == Scope(own.keep) and len((names := own.keep[0]).values) > _MOST_NAMES_FIRST:
        which = f"for these {len(names.values):,} {words.row_kind((names.axis,), 2)}"
        sequel = sentence("they are", words.values(names.axis, list(names.values)))
    claim = join(words.name(part), which, "made up", shown(share), "of the total", words.filters(whole.frame.scope))
    own_figure = "none" if share.of[0].is_absent else words.figure(part, share.of[0])
    figures = f"({own_figure} of {words.figure(whole, share.of[1])})"
    text = join(claim, words.dates(whole), figures)
    return [Claim(text, topic=series.frame.scope, brief=join(claim, figures), sequel=sequel)]


def _arithmetic(series: Series, expr: Arith, words: Words) -> list[Claim]:
    """With the figures that it comes from, or with those alone if it cannot be worked out."""
    operands = [operand for operand in operands_of(series) if not isinstance(operand.expr, Number)]
    if not (figure := series.at(())):
        return statements(operands, words)
    scope, filters = series.frame.scope, words.filters(series.frame.scope)
    is_a_percentage = expr.operator == "%" and figure.unit == "percent"
    if is_a_percentage:
        brief = join(words.name_of(expr.left), "came to", shown(figure), "of", words.name_of(expr.right), filters)
    else:
        brief = words.clause(series, figure, filters)
    claim = Claim(join(brief, words.dates(series)), topic=scope, brief=brief)
    sources = [(operand, each) for operand in operands if (each := operand.counted(()))]
    if not all(isinstance(operand.expr, Leaf) and operand.frame.scope == scope for operand in operands):
        return [claim, *(replace(each, role="detail") for each in statements(operands, words))]
    if expr.operator == "-" and figure.team is None and len(sources) == 2:
        # She may have asked for two teams' figures side by side, or for one net of the other.
        return [replace(claim, topic=(scope, words.dates(series))), *statements(operands, words)]
    if is_a_percentage and len(sources) == len(operands_of(series)) == 2:
        return [replace(claim, text=f"{claim.text} ({or_none(sources[0][1])} of {shown(sources[1][1])})")]
    return [replace(claim, text=f"{claim.text}, with {listing([words.quantity(*source) for source in sources])}")]


def _count(series: Series, words: Words) -> list[Claim]:
    if not ((count := series.at(())) and (table := series.table)):
        return []
    having = words.counted(table.columns[0].expr) or f"data on {words.names(table.columns)}"
    rows = there_were(int(count.value), table.frame.axes, words)
    text = join(rows, "" if tests_of(table) else f"with {having}", conditions_in_scope(table, words))
    return [Claim(text, topic=table.frame.scope)]


def _summary(series: Series, expr: Over, words: Words) -> list[Claim]:
    if not ((figure := series.at(())) and (table := series.table)):
        return []
    scope, amount, kind = table.frame.scope, shown(figure), words.row_kind(table.frame.axes)
    subject = join(words.name(table.columns[0]), words.filters(scope))
    claims = {
        "mean": f"{subject} averaged {amount} per {kind}",
        "median": f"the median of {subject} was {amount} per {kind}",
        "sum": f"{subject} came to {amount}",
    }
    is_dated = table.columns[0].frame.scope == scope and (scope.period or not table.frame.timeline)
    when = words.dates(table.columns[0]) if is_dated else words.when(scope)
    return [Claim(f"{join(claims[expr.summary], when)}, over {rows_summed(table, figure, words)}", topic=scope)]
