"""Checks a draft's claims against typed facts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from postroom.language.calendar import Calendar
from postroom.registry.catalog import Catalogs
from postroom.schemas.axes import TIMELINES
from postroom.schemas.query import Fact, Query
from postroom.schemas.registry import Registry
from postroom.services.writer.check.agreement import Setting, contradiction
from postroom.services.writer.check.amounts import Amounts
from postroom.services.writer.check.checked import Checked
from postroom.services.writer.check.claim import Claim
from postroom.services.writer.check.clauses import read_claims
from postroom.services.writer.check.comparisons import false_comparisons
from postroom.services.writer.check.cues import MULTIPLES, Cue
from postroom.services.writer.check.edition import Edition, edition_of
from postroom.services.writer.check.free_text import Grounds
from postroom.services.writer.check.known import Known, spell_out
from postroom.services.writer.check.layout import Sentence, sentences
from postroom.services.writer.check.misses import KINDS, Miss, MissKind
from postroom.services.writer.check.phrases import Subject, cues_in, groups_in
from postroom.services.writer.check.scope import Scope
from postroom.services.writer.check.tokens import Token, Tokenizer

LONGEST_DRAFT = 50_000
LONGEST_SENTENCE = 1_500
"""In characters. Work within a sentence grows faster than its length, so this bound keeps the whole linear."""
_COMPARING = Cue.MOVES | Cue.COMPARES | Cue.EXTREME
_REFERS_BACK = ("it", "its", "that", "this", "they", "their")


def check_draft(
    draft: str,
    queries: Sequence[Query],
    facts: Sequence[Fact],
    texts: Sequence[str],
    registry: Registry,
    catalogs: Catalogs,
    home: str | None,
    today: date,
) -> list[Miss]:
    """Everything in the draft that the facts do not bear out. A figure may also come from one of the `texts`."""
    if len(draft) > LONGEST_DRAFT:
        return [Miss("length", "")]
    edition = edition_of(registry, catalogs, home)
    calendar = Calendar(today, registry.calendar.fiscal_year_starts)
    coverage = {measure: edition.coverage(measure, today) for measure in {fact.measure for fact in facts}}
    known = spell_out(facts, queries, registry, coverage)
    values = _values_in(facts, queries)
    tokenizer = Tokenizer(edition.lexicon(values), calendar, {value for _, value in values})
    return list(dict.fromkeys(_Check(tokenizer, known, queries, texts, edition).misses(draft)))


def _values_in(facts: Sequence[Fact], queries: Sequence[Query]) -> set[tuple[str, str]]:
    scopes = [item for query in queries for item in (*query.filters.items(), *query.exclude.items())]
    rows = {(key, value) for fact in facts for key, value in fact.by.items() if value and key not in TIMELINES}
    return rows | {(key, value) for key, values in scopes for value in values if value}


class _Check:
    def __init__(
        self, tokenizer: Tokenizer, known: list[Known], queries: Sequence[Query], texts: Sequence[str], edition: Edition
    ) -> None:
        self._tokenizer, self._known, self._queries, self._registry = tokenizer, known, queries, edition.registry
        self._tokenized: dict[str, list[Token]] = {}
        self._amounts, self._scope = Amounts(known, edition.units), Scope(queries, known, edition.registry)
        self._grounds = Grounds(texts) if texts else None
        self._measured = {each.fact.measure for each in known}
        self._averaged = {each.fact.measure for each in known if each.fact.kind == "average"}

    def misses(self, draft: str) -> Iterator[Miss]:
        previous: list[Token] = []
        for sentence in sentences(draft, self._is_label):
            if len(sentence.text) > LONGEST_SENTENCE:
                yield Miss("length", "")
                return
            tokens = self._tokens(sentence.text)
            yield from self._misses_in(sentence, tokens, previous)
            previous = tokens

    def _tokens(self, text: str) -> list[Token]:
        """A heading or a table's label is read once, however much stands under it."""
        if text not in self._tokenized:
            self._tokenized[text] = self._tokenizer(text)
        return self._tokenized[text]

    def _is_label(self, text: str) -> bool:
        return len(text) <= LONGEST_SENTENCE and all(token.kind != "figure" for token in self._tokens(text))

    def _misses_in(self, sentence: Sentence, tokens: list[Token], previous: list[Token]) -> list[Miss]:
        """A sentence that can be read in two ways passes if either is true."""
        above = [self._tokens(text) for text in sentence.under]
        refers_back = bool(tokens) and tokens[0].text in _REFERS_BACK
        context: Subject = {}
        for earlier in [*above, *([previous] if refers_back else [])]:
            context |= groups_in(earlier, without_others=refers_back)
        cues = cues_in(token for each in (*above, tokens) for token in each)
        if sentence.is_cell and sum(token.kind == "period" for token in tokens) > 1:
            cues |= Cue.WITHIN
        setting = Setting(
            self._registry,
            self._measured,
            self._averaged,
            cues,
            [token for each in (*above, previous) for token in each],
        )
        tokens, claims = self._without_scope(tokens, context)
        misses = list(self._misses_of(claims, tokens, context, setting))
        if misses and not any(
            self._misses_of(read_claims(tokens, context, in_parallel=True), tokens, context, setting)
        ):
            return []
        return misses

    def _misses_of(
        self, claims: list[Claim], tokens: list[Token], context: Subject, setting: Setting
    ) -> Iterator[Miss]:
        matched: dict[Claim, list[Known]] = {}
        for claim in claims:
            matched[claim], kind = self._match(claim, setting)
            if not (matched[claim] or self._is_quoted(claim.figure)):
                yield Miss(kind, claim.figure.text)
        if setting.cues & Cue.EXCEPT and any(matched.values()):
            yield from self._false_exclusions(tokens)
        if not self._grounds:
            yield from self._strangers(tokens, has_figures=bool(matched) or any(t.text in MULTIPLES for t in tokens))
        yield from false_comparisons(Checked(tokens, context, matched, self._known))

    def _is_quoted(self, figure: Token) -> bool:
        return any(self._grounds.hold(each, figure.hedge) for each in figure.meanings) if self._grounds else False

    def _without_scope(self, tokens: list[Token], context: Subject) -> tuple[list[Token], list[Claim]]:
        """A rank or a count of rows becomes a mere word, so that it takes no names away from the figures."""
        claims = read_claims(tokens, context)
        mere = {claim.figure for claim in claims if self._scope.explains(claim, self._amounts.unit_after(claim))}
        if not mere:
            return tokens, claims
        tokens = [replace(token, kind="word", cue=Cue.LINK | Cue.TAIL) if token in mere else token for token in tokens]
        return tokens, read_claims(tokens, context)

    def _strangers(self, tokens: list[Token], has_figures: bool) -> Iterator[Miss]:
        """A sentence that states or compares figures may not be about a name or a period that no fact touches."""
        cues = cues_in(tokens)
        if not self._known or cues & (Cue.NOT | Cue.EXCEPT) or not (has_figures or cues & _COMPARING):
            return
        for before, token in zip([None, *tokens], tokens, strict=False):
            if not token.slot or token.text.lower() == "today" or any(known.bears_on(token) for known in self._known):
                continue
            if token.kind == "value" and not token.text.islower():
                yield Miss("name", token.text)
            elif token.kind == "period" and not any(_overlap(token, query) for query in self._queries):
                yield Miss("period", token.text)
            elif token.kind == "measure" and before and (before.has(_COMPARING) or before.meanings):
                asked = {name for query in self._queries for name in query.needed_measures}
                yield from [] if any(name.key in asked for name in token.names) else [Miss("measure", token.text)]

    def _match(self, claim: Claim, setting: Setting) -> tuple[list[Known], MissKind]:
        """The facts that bear the claim out and, for when there is none, the nearest miss."""
        agreeing: dict[Known, None] = {}
        kinds: list[MissKind] = ["value"]
        for known, unit_miss in self._amounts.matching(claim, setting.cues):
            if kind := unit_miss or contradiction(claim, known, setting):
                kinds.append(kind)
            else:
                agreeing[known] = None
        if not agreeing and self._amounts.has_at_another_scale(claim.figure.meanings[0]):
            kinds.append("scale")
        return list(agreeing), max(kinds, key=KINDS.index)

    def _false_exclusions(self, tokens: list[Token]) -> Iterator[Miss]:
        """To give sales "excluding Tea" needs a query that left Tea out. Among rows the word may only pick some."""
        if any(each.fact.by for each in self._known):
            return
        excluded = {(key, value) for query in self._queries for key in query.exclude for value in query.exclude[key]}
        for index, token in enumerate(tokens):
            name = next((each for each in tokens[index + 1 : index + 3] if each.kind == "value"), None)
            if token.has(Cue.EXCEPT) and name and not any(each[1:] in excluded for each in name.names):
                yield Miss("name", name.text)


def _overlap(token: Token, query: Query) -> bool:
    said = token.when and token.when.period
    return bool(said and query.period and said.start < query.period.end and query.period.start < said.end)
