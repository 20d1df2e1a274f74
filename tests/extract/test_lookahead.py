"""Looking ahead only spares the parser work: it finds the same parses as one that tries every rule."""

from copy import copy
from itertools import islice

import pytest

from postroom.language.calendar import Calendar
from postroom.services.extract.grammar.chart import Chart
from postroom.services.extract.grammar.lookahead import Lookahead
from postroom.services.extract.grammar.notation import english
from postroom.services.extract.lattice.lattice import lattice_of
from tests.extract.domain import DOMAINS, Domain

MANY = 100


class Blind(Lookahead):
    def _predict(self, classes):
        prediction = super()._predict(classes)
        rules = {symbol: [(~0, 0, rule) for rule in self._rules[symbol]] for symbol in prediction.rules}
        return prediction._replace(rules=rules)


def parses(grammar, lattice):
    """Ties may come in any order, so of very many only the costs are compared."""
    found = [(parse.cost, parse.values) for parse in islice(Chart(grammar, lattice.by_position()).parses(), MANY)]
    return set(found) if len(found) < MANY else [cost for cost, _ in found]


@pytest.mark.parametrize("path", sorted(DOMAINS.glob("*.yaml")), ids=lambda path: path.stem)
def test_no_parse_is_lost(path):
    domain, blind = Domain.load(path), copy(english())
    blind.lookahead = Blind(blind.rules)
    vocabulary, calendar = domain.vocabulary(), Calendar(domain.registry.calendar.today)
    for line in domain.lines[::3]:
        lattice = lattice_of(line.split(" => ")[0].removeprefix("> "), vocabulary, calendar)
        assert parses(english(), lattice) == parses(blind, lattice), line
