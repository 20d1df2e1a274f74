"""Says in one way what a clause's phrases can say in several."""

from dataclasses import replace
from itertools import pairwise, takewhile
from typing import Literal

from postroom.schemas.plan import Plan, Top, layers_of
from postroom.services.extract.grammar.phrases import (
    VERB,
    Against,
    Bound,
    Cue,
    Earlier,
    Group,
    Mentioned,
    Move,
    Named,
    Rank,
    Ref,
    Term,
    When,
)
from postroom.services.extract.meaning.clashes import require_no_clash, require_one_clause
from postroom.services.extract.meaning.clause import Clause, Context, Phrases, Unfit
from postroom.services.extract.vocabulary import Vocabulary

_AND, _OR, _COMMA, _BUT = Cue("and"), Cue("or"), Cue("comma"), Cue("but")
_OPENERS = (_AND, _COMMA, _BUT, Cue("now"), Cue("instead"))
_MEDIAN = Cue("summary", "median")


def tidied(clause: Clause, context: Context) -> Clause:
    clause = _with_same_dates(_with_cues_in_place(clause))
    clause = _with_one_ranking(_without_but(_as_defined(clause)))
    require_no_clash(clause)
    require_one_clause(clause)
    clause = _with_members(_with_standing(clause), context.vocabulary)
    return _with_subject(_with_roles(_with_lists_joined(clause), context))


def without_opening(clause: Clause) -> Clause:
    """Before the question begins a comma joins nothing, and an "and" looks back: "Thanks, and in May?"."""
    opening = list(takewhile(_is_an_opener, clause.phrases))
    if not opening:
        return clause
    kept = [Cue("continues") if each in (_AND, _BUT) else each for each in opening if each != _COMMA]
    return Clause((*kept, *clause.phrases[len(opening) :]))


def _is_an_opener(phrase: object) -> bool:
    return isinstance(phrase, Mentioned) or (isinstance(phrase, Cue) and phrase in _OPENERS)


def _with_cues_in_place(clause: Clause) -> Clause:
    """Some words mean something only in one place, or beside another."""
    phrases = tuple(
        _in_place(phrase, clause.phrases[:at], clause) if isinstance(phrase, Cue) else phrase
        for at, phrase in enumerate(clause.phrases)
    )
    return clause if phrases == clause.phrases else Clause(phrases)


def _in_place(phrase: object, earlier: Phrases, clause: Clause) -> object:
    before = earlier[-1] if earlier else None
    match phrase:
        case Cue("whether") if before != _COMMA and not all(isinstance(each, Cue) for each in earlier):
            return VERB
        case Cue("people") if before == Cue("count") or isinstance(before, Rank):
            return Cue("heads")
        case Cue("gauge") if _counts_things(clause):
            return VERB
        case Cue("summary", "mean") if clause.sense("summary") == "mean" and _MEDIAN in clause.phrases:
            return phrase if clause.cues("and") else VERB  # "A typical one, like the median".
        case Cue("current") if not earlier and clause.has(Named, When):
            return Cue("now")
    return phrase


def _counts_things(clause: Clause) -> bool:
    """Neither "how many orders were worth over 500" nor "how many customers spent anything" asks for money."""
    phrases = clause.without(Cue("distinct"), *clause.all(Named)).phrases
    terms = [(before, term) for before, term in pairwise(phrases) if isinstance(term, Term)]
    is_a_count = any(before == Cue("count") for before, _ in terms)
    is_a_share = any(before == Cue("share") and term.is_plural for before, term in terms)
    counts = is_a_count or (is_a_share and clause.sense("gauge") == "spent")
    counts_what_passes = clause.cues("count") and clause.has(Bound) and not clause.has(Group)
    return (counts and not clause.cues("and")) or counts_what_passes


def _with_same_dates(clause: Clause) -> Clause:
    """The words "the same last year" mean the same dates."""
    if not clause.cues("same"):
        return clause
    for when in clause.all(When):
        if [(span.shift, span.unit) for span in when.spans] == [("last", "year")]:
            clause = clause.swapped(when, Earlier("year", is_same=True))
    return clause


def _as_defined(clause: Clause) -> Clause:
    """In "total loss, which is the sum of A and B", her own definition stands in the term's place."""
    if not clause.cues("defined"):
        return clause
    at = clause.place(Cue("defined"))
    head = Clause(clause.phrases[:at])
    tail = Clause(clause.phrases[at + 1 :]).without(VERB, Cue("total")).phrases
    term = head.first(Term)
    definition = [*tail[:1], *takewhile(lambda each: isinstance(each, Against), tail[1:])]
    is_arithmetic = len(definition) > 1 and isinstance(definition[0], Term)
    if term is None or not is_arithmetic or clause.cues("summary"):
        raise Unfit
    place = head.place(term)
    return Clause((*head.phrases[:place], *definition, *head.phrases[place + 1 :], *tail[len(definition) :]))


def _without_but(clause: Clause) -> Clause:
    """A "but" may mean "except", which is another parse's to say. "After March but before June" is one period."""
    if not clause.cues("but"):
        return clause
    ranks_them_all = clause.groups("all") and clause.has(Rank)
    for before, phrase, after in zip((None, *clause.phrases), clause.phrases, clause.phrases[1:], strict=False):
        if phrase != _BUT or before == Cue("instead"):
            continue
        if isinstance(before, When) and isinstance(after, When) and after.keep:
            return clause.without(_BUT)
        may_be_an_exception = isinstance(after, Named | When) and after.keep
        if may_be_an_exception or ranks_them_all:
            raise Unfit
    return clause.swapped(_BUT, _AND)


def _with_one_ranking(clause: Clause) -> Clause:
    """The "top 2" of "which grew most, top 2" only says how many."""
    ranks = [rank for rank in clause.all(Rank) if not rank.only_sorts]
    if len(ranks) != 2 or clause.place(ranks[0]) + 1 == clause.place(ranks[1]):
        return clause
    plain, counted = sorted(ranks, key=lambda rank: bool(rank.limit))
    if plain.limit or not counted.limit:
        return clause
    is_only_a_number = counted.end in ("high", plain.end) and len(clause.groups("bare", "which")) < 2
    return clause.without(counted).swapped(plain, replace(plain, limit=counted.limit)) if is_only_a_number else clause


def _with_standing(clause: Clause) -> Clause:
    """The question "where does Bath rank?" asks for the ranking of all the stores."""
    if not clause.has(Rank):
        return clause
    where, named = Group("where", role="which"), clause.first(Named)
    if where in clause.phrases and named and any(rank.only_sorts for rank in clause.all(Rank)):
        return clause.without(named).swapped(where, Group(named.axis, True, "which"))
    return clause


def _with_members(clause: Clause, vocabulary: Vocabulary) -> Clause:
    """Where pubs are a customer type, "the top 5 pubs" and "how many pubs" are of customers."""
    if not any(named.is_plural for named in clause.all(Named)):
        return clause
    for before, named in pairwise(clause.without(Cue("distinct")).phrases):
        if not isinstance(named, Named) or not named.is_plural or clause.groups("bare"):
            continue
        is_counted = before == Cue("count")
        is_picked = isinstance(before, Rank) or before == Group("one", role="which")
        if not (is_counted or is_picked):
            continue
        members = [axis for axis in vocabulary.dimensions_of(()) if named.axis.startswith(f"{axis}_")]
        members = [axis for axis in members if is_picked or vocabulary.plays(axis, "who")]
        if members:
            clause = clause.swapped(named, named, Group(members[0], True))
    return clause


def _with_lists_joined(clause: Clause) -> Clause:
    """The words "online or by cheque" are one list of names, and "in May and in June" one of periods."""
    if not clause.cues("and", "or"):
        return clause
    phrases: list[object] = []
    for phrase in clause.phrases:
        match phrases[-2:]:
            case [first, Cue() as link] if link in (_AND, _OR):
                phrases[-2:] = _joined(first, link, phrase)
            case _:
                phrases.append(phrase)
    return Clause(tuple(phrases))


def _joined(first: object, link: Cue, second: object) -> Phrases:
    match first, second:
        case Named() as one, Named() as other if (one.axis, one.keep) == (other.axis, other.keep):
            return (replace(one, values=tuple(dict.fromkeys((*one.values, *other.values))), link=link.kind),)
        case When() as early, When() as late if early.keep == late.keep:
            return (replace(early, spans=(*early.spans, *late.spans)),)
        case Named(keep=False), Named(link="") as other if link == _AND:  # "Except Leeds and tea" leaves out both.
            return first, replace(other, keep=False)
    return first, link, second


def _with_roles(clause: Clause, context: Context) -> Clause:
    """A term after "by" or "on" only ranks if there is a ranking. After "by" it needs rows to be the measure of."""
    if not clause.terms("by", "on"):
        return clause
    is_ranked = clause.has(Rank) or any(group.count for group in clause.all(Group))
    if is_ranked or _reranks(clause, context.last):
        return _recast(_with_listed_terms_shown(clause), ("on",), "by")
    if _has_a_stray_by(clause, context.last):
        raise Unfit
    says_more = clause.terms("shown") or clause.has(Group, When, Named, Move, Ref)
    is_a_swap = context.last and clause.terms("by", "on") and not says_more
    clause = _recast(clause, ("on", "by"), "shown")
    return clause.plus(Cue("instead")) if is_a_swap else clause


def _reranks(clause: Clause, last: Plan) -> bool:
    """As "and by refunds?" does after a ranking."""
    was_ranked = any(isinstance(layer, Top) for show in last for layer in layers_of(show.rows))
    has_its_own_rows = clause.has(When) and clause.has(Group)
    stands_alone = bool(clause.terms("shown")) or has_its_own_rows or clause.cues("whether")
    asks_for_a_change = clause.has(Move) and not (clause.cues("by_change") or clause.terms("by"))
    return was_ranked and not stands_alone and not asks_for_a_change


def _with_listed_terms_shown(clause: Clause) -> Clause:
    """In "the top stores by revenue and refunds", revenue both ranks and is shown."""
    for phrases in zip(clause.phrases, clause.phrases[1:], clause.phrases[2:], strict=False):
        match phrases:
            case Term(role="by") as term, joint, Term(role="shown") if joint == _AND:
                clause = clause.swapped(term, term, replace(term, role="shown"))
    return clause


def _has_a_stray_by(clause: Clause, last: Plan) -> bool:
    """As "revenue by refunds" has."""
    if not clause.terms("by") or clause.has(Move):
        return False
    has_another_figure = bool(clause.terms("shown")) or clause.cues("count")
    has_rows = clause.subjects or clause.groups("all") or last or clause.has(Against) or clause.cues("compare")
    return has_another_figure or not has_rows


def _recast(clause: Clause, old: tuple[str, ...], new: Literal["shown", "by"]) -> Clause:
    for term in clause.terms(*old):
        clause = clause.swapped(term, replace(term, role=new))
    return clause


def _with_subject(clause: Clause) -> Clause:
    """The words "all stores" lift a filter, unless something is asked of each of them."""
    group = next(iter(clause.groups("all")), None)
    if group and not clause.subjects and _asks_of_each(group, clause):
        return clause.swapped(group, replace(group, role="which", is_plural=True))
    return clause


def _asks_of_each(group: Group, clause: Clause) -> bool:
    picks = clause.has(Bound, Rank) and not clause.groups("by", "each", "per")
    compares_every_one = clause.cues("compare") and not group.is_plural
    asks_how_each_moved = clause.has(Move) and (clause.cues("whether") or compares_every_one)
    sets_them_side_by_side = clause.cues("compare", "chart") and not clause.has(When)
    return clause.cues("list", "apart") or picks or asks_how_each_moved or sets_them_side_by_side
