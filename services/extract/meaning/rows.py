"""Picks the plan's rows: those that pass its tests, and then those that its ranking keeps."""

from dataclasses import replace

from postroom.schemas.axes import TIMELINES
from postroom.schemas.plan import All, Change, Expr, Number, Over, Show, Test, Top, Where, layered, layers_of, leaves_of
from postroom.services.extract.grammar.phrases import Group, Move, Rank, Ref, Term
from postroom.services.extract.meaning.clause import Clause, Context, Doubt, Unfit
from postroom.services.extract.meaning.grouping import timeline_in
from postroom.services.extract.meaning.ranking import Ranking, moved_figure, way_of

Layers = list[Where | Top]


def select(show: Show, clause: Clause, tests: list[Test], ranking: Expr | None, context: Context) -> Show:
    """Tests come before the ranking, unless they are put to rows that were ranked already."""
    layers, ranks, move = _layers_kept(show, clause), clause.all(Rank), clause.first(Move)
    if move and not tests and _asks_which_moved(show, clause):
        if _wants_the_largest_move(show, clause, move):
            ranks = ranks[:1] or [Rank("high")]
        else:
            tests = [Test(show.columns[0], way_of(move, show, context), Number(0))]
            layers = [layer for layer in layers if _is_a_cut_by_level(layer)]
            if not ranks and not timeline_in(show.axes):
                ranks = [Rank("high", only_sorts=True)]
    elif not ranks and _implies_a_ranking(clause, tests):
        ranks = [Rank("high")]
    if not show.axes:
        if ranks:
            raise Doubt("Which rows should I rank?", _ways_to_group(show, clause, context))
        return show
    if not (tests or ranks or layers_of(show.rows)):
        return show
    if tests:
        layers = _tested(layers, tests, show, clause)
    before = layers[-1] if layers and isinstance(layers[-1], Top) else None
    drops_moves = move is not None and not tests
    layers = _ranked(layers, ranks, Ranking(show, clause, context, ranking, before), drops_moves=drops_moves)
    return replace(show, rows=layered(show.axes, layers))


def _layers_kept(show: Show, clause: Clause) -> Layers:
    """Asking for "all stores" lifts the last question's tests and limits, and keeps its order."""
    layers = layers_of(show.rows)
    if clause.cues("all_rows") or any(each.axis in show.axes for each in clause.groups("all")):
        return [replace(layer, limit=None, skip=0, per=None) for layer in layers if isinstance(layer, Top)]
    return layers


def _asks_which_moved(show: Show, clause: Clause) -> bool:
    """As in "which stores grew", where no word ranks them."""
    has_rows = bool(clause.subjects and show.axes)
    return has_rows and all(rank.only_sorts for rank in clause.all(Rank)) and moved_figure(show) is not None


def _wants_the_largest_move(show: Show, clause: Clause, move: Move) -> bool:
    """Whether it is "which store grew", and not "which stores grew"."""
    subject = clause.subjects[0]
    is_one = not subject.is_plural and not clause.cues("count", "whether")
    was_cut = isinstance(show.rows, Top) and bool(show.rows.limit)
    continues_a_cut = was_cut and clause.cues("continues") and not clause.cues("verb")
    return bool(subject.count) or is_one or continues_a_cut or clause.cues("drives") or move.direction == "any"


def _is_a_cut_by_level(layer: Where | Top) -> bool:
    return isinstance(layer, Top) and bool(layer.limit) and not isinstance(layer.by, Change)


def _implies_a_ranking(clause: Clause, tests: list[Test]) -> bool:
    """As "which 3 stores" and "which store drives revenue" do."""
    subjects = clause.groups("which")
    if not subjects:
        return False
    return bool(subjects[0].count) or (clause.cues("drives") and not tests)


def _tested(layers: Layers, tests: list[Test], show: Show, clause: Clause) -> Layers:
    kept = [layer for layer in layers if not any(_replaces(test, layer) for test in tests)]
    is_of_ranked_rows = clause.has(Ref) or bool(clause.subjects)
    tops = [] if is_of_ranked_rows else [layer for layer in kept if isinstance(layer, Top)]
    return [*(layer for layer in kept if layer not in tops), *(Where(All(show.axes), test) for test in tests), *tops]


def _replaces(new: Test, layer: Where | Top) -> bool:
    """A test takes the place of the last on the same figure, unless the two make a range."""
    if not isinstance(layer, Where) or new.left != layer.test.left:
        return False
    old = layer.test
    is_the_same_way = new.comparator[0] == old.comparator[0]
    is_exact = "=" in (new.comparator, old.comparator)
    return is_the_same_way or is_exact or isinstance(old.right, Over) or new.right == old.right


def _ranked(layers: Layers, ranks: list[Rank], ranking: Ranking, *, drops_moves: bool) -> Layers:
    clause, before = ranking.clause, ranking.before
    if len({(rank.end, rank.limit) for rank in ranks if not rank.only_sorts}) > 1:
        raise Unfit
    only_changes_unit = not ranks and clause.cues("absolute", "share")
    if before and isinstance(before.by, Change) and only_changes_unit:
        layers = [*layers[:-1], replace(before, by=replace(before.by, relative=not clause.cues("absolute")))]
    has_a_new_figure = bool(ranking.figure and before)
    if not (ranks or has_a_new_figure):
        return layers
    rank = min(ranks, key=_vagueness, default=None)
    top = ranking.top(rank)
    if before and not _is_among(before, top, rank, clause):
        layers = [layer for layer in layers if layer is not before]
    if drops_moves:
        layers = [layer for layer in layers if not _tests_a_change(layer)]
    return [*layers, top]


def _vagueness(rank: Rank) -> int:
    """A word that picks rows says more than one that sorts them, and that more than one that gives no direction."""
    if not rank.only_sorts:
        return 0
    return 2 if rank.gauge == "unsaid" else 1


def _tests_a_change(layer: Where | Top) -> bool:
    return isinstance(layer, Where) and isinstance(layer.test.left, Change)


def _is_among(before: Top, top: Top, rank: Rank | None, clause: Clause) -> bool:
    """Whether the new ranking is of the rows that the last one kept, as "which is lowest" is after a top five."""
    if not before.limit:
        return False
    only_sorts_them = rank is not None and rank.only_sorts and not top.limit and top != before
    only_asks_which = bool(clause.groups("which")) and not clause.has(Term, Move) and not clause.cues("continues")
    is_their_other_end = top.by == before.by and top.end != before.end and top.limit == 1 < before.limit
    points_at_them = any(ref.axis not in TIMELINES for ref in clause.all(Ref))
    return points_at_them or only_sorts_them or (only_asks_which and is_their_other_end)


def _ways_to_group(show: Show, clause: Clause, context: Context) -> list[tuple[str, Clause]]:
    vocabulary = context.vocabulary
    axes = [*vocabulary.dimensions_of(leaf.name for leaf in leaves_of(show.columns))[:5], "month", "day"]
    return [
        (vocabulary.registry.dimension_label(axis), clause.plus(Group(axis, role="which")))
        for axis in axes
        if not show.scope.kept(axis)
    ]
