from datetime import date

import pytest

from postroom.registry.catalog import Catalogs, listed_dimensions
from postroom.schemas.registry import Registry, Team
from postroom.schemas.task import Catalog


def test_an_edition_is_used_only_once_it_is_whole(acme):
    def chunk(edition, index, brand):
        return Catalog(table="media", edition=edition, chunk=index, chunks=2, values={"brand": [brand]})

    catalogs, seen = Catalogs(acme), []
    for each in [chunk("old", 1, "B"), chunk("old", 0, "A"), chunk("new", 0, "C"), chunk("new", 1, "D")]:
        catalogs.add("marketing", each)
        seen.append((listing := catalogs.of_measure("clicks")) and listing.values["brand"])
    assert seen == [None, ["A", "B"], ["A", "B"], ["C", "D"]]


def test_a_team_speaks_only_for_its_own_tables(acme):
    catalogs = Catalogs(acme)
    catalogs.add("supply", Catalog(table="media", values={"brand": ["Stray"]}))
    assert catalogs.visible_to("marketing") == []


def test_a_team_that_promises_a_catalog_is_absent_until_it_arrives(acme):
    own = {"legal": Team(specialist="python", catalog="values.json"), "tax": Team(specialist="python")}
    catalogs = Catalogs(acme.model_copy(update={"teams": acme.teams | own}))
    assert catalogs.absent_teams() == ["legal", "marketing", "supply"]
    catalogs.add("legal", Catalog())
    assert catalogs.absent_teams() == ["marketing", "supply"]


def test_aliases_give_the_values_that_a_teams_own_specialist_does_not_list():
    registry = Registry(
        version=1,
        name="Shop",
        teams={"people": {"specialist": "external"}},
        dimensions={"site": {"aliases": {"Porto": ["Oporto"]}}},
        measures={"headcount": {"owner": "people", "dimensions": ["site"], "visible_to": []}},
    )
    catalogs = Catalogs(registry)
    assert ([each.values for each in catalogs.visible_to("people")], catalogs.visible_to(None)) == (
        [{"site": ["Porto"]}],
        [],
    )
    catalogs.add("people", Catalog(values={"site": ["Gdansk"]}))
    assert [each.values for each in catalogs.visible_to("people")] == [{"site": ["Gdansk"]}]


class Copies:
    """Copies of marketing's specialist that publish to one reader, each of which lists one brand."""

    def __init__(self, registry):
        self.catalogs, self._dimensions = Catalogs(registry), listed_dimensions(registry, "media")

    def send(self, at, brand, *, is_reminder=False, under="brand"):
        """Gives the brand that the reader then knows."""
        values = {name: [] for name in self._dimensions if name != "brand"} | {under: [brand]}
        self.catalogs.add(
            "marketing", Catalog(table="media", edition=brand, values=values, is_reminder=is_reminder), at
        )
        return "".join(self.catalogs.of_measure("clicks").values.get("brand", []))


@pytest.mark.parametrize("phase", [1, 10, 19])
def test_two_live_editions_never_take_turns_and_a_stopped_copy_s_is_gone_within_a_minute(acme, phase):
    copies = Copies(acme)
    assert [copies.send(0, "old"), copies.send(phase, "new")] == ["old", "new"]
    for at in range(20, 200, 20):
        assert copies.send(at, "old", is_reminder=True) == copies.send(at + phase, "new", is_reminder=True) == "new"
    stopped = 180 + phase
    assert "old" in [copies.send(at, "old", is_reminder=True) for at in range(200, stopped + 60, 20)]


def test_an_edition_with_a_renamed_dimension_does_not_displace_a_live_one(acme):
    copies = Copies(acme)
    assert [copies.send(0, "old"), copies.send(5, "new", under="label")] == ["old", "old"]


def test_a_reader_that_finds_only_the_renamed_edition_doubts_it_until_the_next_reminder(acme):
    copies = Copies(acme)
    copies.send(0, "new", under="label")
    assert copies.catalogs.is_incomplete("brand", "marketing")
    assert copies.send(1, "old", is_reminder=True) == "old"
    assert not copies.catalogs.is_incomplete("brand", "marketing")


def test_reminders_of_the_edition_in_use_rebuild_no_index(acme):
    copies = Copies(acme)
    for at in range(0, 200, 20):
        copies.send(at, "only", is_reminder=at > 0)
    assert copies.catalogs.revision == 1


def test_a_measures_dates_follow_the_edition_in_use(acme):
    catalogs, first = Catalogs(acme), date(2024, 1, 1)
    assert catalogs.span("clicks") is None
    for last in (date(2024, 5, 1), date(2024, 5, 2)):
        catalogs.add("marketing", Catalog(table="media", edition=str(last), first_date=first, last_date=last))
        assert catalogs.span("clicks") == (first, last)
