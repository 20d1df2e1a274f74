from datetime import date

from postroom.registry.catalog import Catalogs
from postroom.runtime.memory import MemoryTransport
from postroom.runtime.transport import TransportError
from postroom.schemas.registry import Dimension
from postroom.schemas.task import Catalog
from postroom.services.gateway.catalog import catalog_for
from tests.gateway.hosting import as_user, ask, problem


def by_name(entries):
    return {entry["name"]: entry for entry in entries}


def test_it_lists_measures_with_their_dates_and_dimensions_with_their_values(http):
    catalog = http.get("/v1/catalog").json()
    spend = by_name(catalog["measures"])["spend_eur"]
    assert (spend["label"], spend["unit"], spend["owner"]) == ("spend", "EUR", "marketing")
    assert (catalog["today"], spend["last_date"], catalog["absent_teams"]) == ("2026-09-15", "2026-09-14", [])
    assert "Verde" in by_name(catalog["dimensions"])["brand"]["values"]


def test_a_search_can_be_held_to_one_dimension_and_a_number_of_values(http):
    [region] = http.get("/v1/catalog?q=NORD&dimension=region").json()["dimensions"]
    assert (region["values"], region["matches"]) == (["Nordics"], 1)
    [region] = http.get("/v1/catalog?dimension=region&limit=1").json()["dimensions"]
    assert (region["values"], region["matches"]) == (["Asia Pacific"], 4)
    assert "limit" in problem(http.get("/v1/catalog?limit=1001"), 422)


def test_a_team_sees_nothing_that_is_closed_to_it(depot):
    closed, own = (depot.get("/v1/catalog", headers=as_user(user)) for user in ("dana", "pat"))
    for word in ("payroll", "grade", "wage", "employee"):
        assert word in own.text
        assert word not in closed.text
    [parcels] = closed.json()["records"]
    assert (parcels["noun"], parcels["fields"]) == ("parcel", [{"name": "weight", "unit": "kg", "synonyms": []}])


def test_it_needs_a_sign_in(secured):
    problem(secured.get("/v1/catalog"), 401)


def test_the_whole_name_comes_first_then_its_start_and_an_alias_counts(acme):
    registry = acme.model_copy(update={"dimensions": {"region": Dimension(aliases={"Sweden": ["Norden"]})}})
    catalogs = Catalogs(registry)
    regions = ["Côte-Nord", "Nord", "Nordics", "Sweden", "South"]
    catalogs.add("marketing", Catalog(table=registry.measures["spend_eur"].table, values={"region": regions}))

    def found(search):
        return catalog_for(registry, catalogs, "marketing", date(2026, 9, 15), search, "region").dimensions[0].values

    assert found("nord") == ["Nord", "Nordics", "Sweden", "Côte-Nord"]
    assert found("nord cote") == ["Côte-Nord"]


def test_a_gateway_that_may_not_read_the_catalogs_still_answers(site, monkeypatch):
    partitions = MemoryTransport.partitions

    async def without_catalogs(self, topics):
        if any(".catalog." in topic for topic in topics):
            raise TransportError("there is no topic")
        return await partitions(self, topics)

    monkeypatch.setattr(MemoryTransport, "partitions", without_catalogs)
    monkeypatch.setattr("postroom.services.gateway.catalog.CATALOG_WAIT_S", 0)
    assert not any(".catalog." in topic for topic in site.blueprint.graph.topics_of("gateway"))
    with site.gateway() as http:
        assert http.get("/readyz").status_code == 200
        assert ask(http).json()["status"] == "answered"
        assert http.get("/v1/catalog").json()["absent_teams"] == ["marketing", "supply"]
