"""Whether what a clause says of a figure contradicts a fact that has the figure's value."""

from itertools import pairwise, takewhile
from typing import NamedTuple

from postroom.language.display import is_currency
from postroom.language.words import plain_words
from postroom.schemas.registry import Registry
from postroom.services.writer.check.claim import Claim
from postroom.services.writer.check.cues import ANY_CHANGE, Cue, Cues
from postroom.services.writer.check.dates import period_agrees
from postroom.services.writer.check.direction import direction_miss
from postroom.services.writer.check.known import CHANGES, Known
from postroom.services.writer.check.misses import MissKind
from postroom.services.writer.check.phrases import Group, cues_in, is_of_amount
from postroom.services.writer.check.tokens import Token


class Setting(NamedTuple):
    """What surrounds a claim."""

    registry: Registry
    measured: set[str]
    """The measures that the facts hold."""
    averaged: set[str]
    """Those of which they hold an average."""
    cues: Cues
    """Of the whole sentence and of the headings above it."""
    nearby: list[Token]
    """The sentence before and the headings above."""


def contradiction(claim: Claim, known: Known, setting: Setting) -> MissKind | None:
    sentence = setting.cues
    if not (_measure_agrees(claim, known, setting) and _kind_agrees(claim, known, setting)):
        return "measure"
    if not _names_agree(claim, known, bool(sentence & Cue.WHOLE)) or _passes_for_the_total(claim, known, setting):
        return "name"
    if not period_agrees(claim, known, sentence):
        return "period"
    if known.fact.kind in CHANGES:
        return direction_miss(claim, known)
    sign, value = claim.figure.meanings[0].sign, known.fact.value
    is_negative = sign == "-" or (not sign and value < 0 and bool(sentence & Cue.LOSS))
    return "sign" if value and is_negative != (value < 0) else None


def _measure_agrees(claim: Claim, known: Known, setting: Setting) -> bool:
    named = [token for group in claim.subject.get("measure", []) for token in group]
    outer = [token for group in claim.outer.get("measure", []) for token in group]
    if known.fact.kind == "count" or not named:
        return True
    if known.fact.kind == "ratio" and outer and not any(map(known.is_measure, outer)):
        return bool(setting.cues & Cue.PER) and any(map(known.is_measure, named))
    sides = (known,) if known.is_level else (known, *known.sides)
    if any(side.is_measure(token) for side in sides for token in named):
        return True
    if known.fact.unit in ("ratio", "percent") and known.is_level and any(map(known.is_measure, outer)):
        return True  # "Returns were 5% of orders."

    # In "the outages led to EUR 5 in refunds", a measure that cannot be in euros may be only part of the story.
    keys = {name.key for token in named for name in token.names}
    units = {setting.registry.measure(key).unit for key in keys}
    if "measure" not in claim.own:
        has_noun = any(token.text == known.fact.unit for token in claim.after[:1])
        is_other_kind = claim.follows_a_figure and not any(_could_be(claim, unit) for unit in units)
        return bool(keys & setting.measured) and (claim.has_other_words or has_noun or is_other_kind)
    is_related = any(known.is_described_by(token) for token in named)
    if any(_could_be(claim, unit) for unit in units):
        return is_related and known.fact.unit == "ratio" and bool(setting.cues & Cue.PER)
    if "measure" in claim.linked:
        is_base = known.fact.unit == "percent" and known.is_level and claim.tail[:1] and claim.tail[0].text == "of"
        return bool(is_base or (is_related and named[0] in claim.tail[1:]))
    return is_related or bool(keys & setting.measured) or any(map(known.is_measure, outer))


def _could_be(claim: Claim, unit: str) -> bool:
    figure = claim.figure.meanings[0]
    if figure.currencies:
        return is_currency(unit)
    if figure.unit in ("percent", "points"):
        return unit == "percent" or claim.is_change
    if figure.unit == "times":
        return unit == "ratio"
    return not (claim.after and claim.after[0].text == "units" and unit != "units")


def _kind_agrees(claim: Claim, known: Known, setting: Setting) -> bool:
    """A level is no change, a change or an average is no level, and one row is not the total."""
    last, sentence = claim.before[-1].text if claim.before else "", setting.cues
    if known.fact.kind in CHANGES:
        if claim.is_change or claim.figure.meanings[0].sign or claim.cues & Cue.CHANGE:
            return True
        if any(word.has(Cue.COMPARES) and is_of_amount(word) for word in claim.next_words):
            return True  # "5 below May's 6", whose direction is that of the two levels.
        if last in ("by", "to") or claim.baseline:
            return last == "by"
        return bool(claim.direction or ("measure" not in claim.linked and sentence & ANY_CHANGE))
    if known.fact.kind == "average":
        return bool(Cue.AVERAGE & (claim.cues if claim.cues & Cue.WHOLE else sentence))
    if last == "averaged" and known.fact.kind == "total" and known.fact.measure in setting.averaged:
        return False
    is_a_gap = last == "of" and claim.before[-2:][0].text in ("difference", "gap", "change", "delta")
    return not (claim.is_change or (is_a_gap and known.is_level))


def _passes_for_the_total(claim: Claim, known: Known, setting: Setting) -> bool:
    """A row's figure with no word of its row reads as the figure for all of them."""
    if known.fact.kind not in ("value", "share") or (known.query.total_rows or 0) < 2:
        return False
    clause = list(takewhile(lambda token: not token.has(Cue.STOP), claim.after))
    named = [token for groups in claim.subject.values() for group in groups for token in group]
    tokens = [*claim.before, *clause, *named, *([] if claim.cues & Cue.WHOLE else setting.nearby)]
    is_picked = bool(setting.cues & (Cue.EXTREME | Cue.RUNNER_UP))
    if known.is_bucket and not any(token.kind == "period" for token in tokens):
        is_total = any(token.text.startswith("total") for token in claim.before[-2:])
        if is_total or not (is_picked or setting.cues & (Cue.MOVES | Cue.WITHIN)):
            return True
    row = {key: value for key, value in known.fact.by.items() if key in known.names and value}
    if not row or any(known.bears_on(t) if t.kind == "value" else _resembles(t, [*row.values()]) for t in tokens):
        return False
    if any(name.key in row for token in clause if token.kind == "value" for name in token.names):
        return True
    return not (is_picked or cues_in(tokens) & Cue.WITHIN or any(token.kind == "dimension" for token in tokens))


def _resembles(token: Token, names: list[str]) -> bool:
    """As "German" does Germany, and "UK" the United Kingdom."""
    spelled = [plain_words(name) for name in names]
    initials = ("".join(word[0] for word in words) for words in spelled)
    return token.text in initials or any(token.text[:4] == word[:4] for words in spelled for word in words)


def _names_agree(claim: Claim, known: Known, says_all: bool) -> bool:
    def fits(group: Group, sides: tuple[Known, ...]) -> bool:
        if any(side.is_named(group) for side in sides):
            return True
        return len(sides) > 1 and all(any(side.is_named((token,)) for side in sides) for token in group)

    if known.is_level and says_all and _is_for_all_values(claim, known):
        return False
    sides = known.sides
    for slot, groups in claim.own.items():
        # "Tea was 40% of Drinks": the part leads, and the whole may follow.
        meant = sides[:1] if known.fact.kind == "share" and slot not in claim.outer else sides
        if slot.startswith("value") and not any(fits(group, meant) or _is_among(group, known) for group in groups):
            return False
    for slot, groups in claim.inherited.items():
        if slot.startswith("value") and (known.has_dimension(groups[0][0]) or (_is_bound(claim) and known.is_level)):
            spread = [*groups, *((token,) for group in groups for token in group)]
            if not any(fits(group, sides) for group in spread) and not _is_joint(known, groups):
                return False
    if len(sides) == 1 or known.is_level:
        return True
    outer = [groups for slot, groups in claim.outer.items() if slot.startswith("value")]
    others = [token for token in claim.against if token.kind == "value" and known.fact.kind in CHANGES]
    first = sides[:1] if known.fact.kind == "share" else sides
    return all(any(fits(g, first) for g in groups) for groups in outer) and all(fits((t,), sides) for t in others)


def _is_bound(claim: Claim) -> bool:
    """In "Tea rose 5% to 6" and "Tea sold 5 at a margin of 6%" the second figure can only be Tea's too."""
    if claim.baseline or claim.is_whole or claim.cues & Cue.WHOLE or claim.has_other_words:
        return False
    if not claim.own:
        return all(token.text != "for" for token in claim.before)
    is_same_phrase = claim.follows_a_figure and not cues_in(claim.before) & (Cue.PAUSE | Cue.STOP)
    return is_same_phrase and claim.own.keys() == {"measure"} and "measure" in claim.linked


def _is_for_all_values(claim: Claim, known: Known) -> bool:
    """One product's figure, given as that of "all products"."""
    pairs = pairwise((*claim.before, *claim.after[:3]))
    keys = {name.key for word, kind in pairs if word.text == "all" and kind.kind == "dimension" for name in kind.names}
    unnamed = (key for key in keys if f"value {key}" not in claim.subject)
    return not claim.cues & Cue.EXTREME and any(len(known.names.get(key, ())) == 1 for key in unnamed)


def _is_among(group: Group, known: Known) -> bool:
    """In "of Tea and Coffee, the higher was 5" the list is the query's filter, and the figure one of its rows."""
    dimension = group[0].names[0].key
    said = {name.value for token in group for name in token.names}
    is_scope = len(group) > 1 and set(known.query.filters.get(dimension, [None])) <= said
    return is_scope and known.fact.kind != "value"


def _is_joint(known: Known, groups: list[Group]) -> bool:
    """After "Tea sold 5 and Coffee 6", a figure for both is no contradiction."""
    names = [name for group in groups for token in group for name in token.names]
    return any(len(values := known.names.get(name.key, ())) > 1 and name.value in values for name in names)
