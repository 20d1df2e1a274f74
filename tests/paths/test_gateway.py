import pytest

from postroom.files.store import MAX_ATTACHMENT_BYTES
from postroom.registry.load import load_registry
from postroom.services.gateway.page.search import Tag, suggestion_tree
from tests.gateway.hosting import as_user, ask, open_site, problem
from tests.paths.office import REVENUE, calls, write_registry
from tests.paths.test_files import DRAFTER, MEMO, PDF, READER, attached, text_of
from tests.paths.test_panel_and_search import WEB

pytestmark = pytest.mark.system

WRITING = (
    REVENUE,
    calls("write_document", template="memo.md", title="Café memo", markdown=MEMO),
    "Here is the memo.",
)


@pytest.fixture
def http(server, tmp_path):
    registry = load_registry(write_registry(tmp_path, {"reader": READER, "memo": DRAFTER, "web": WEB}))
    with open_site(registry) as site, site.gateway() as http:
        yield http


def test_files_go_up_and_come_down_for_their_user_alone(http, server):
    large = PDF + bytes(200_000)
    uploaded = http.post("/v1/files", params={"name": "flour.pdf"}, content=large)
    assert (uploaded.status_code, uploaded.json()["name"]) == (201, "flour.pdf")
    server.script("It is a receipt.", *WRITING)
    question = {"path": "reader", "attachments": [uploaded.json()["id"]]}
    assert ask(http, "What is it?", as_user("ben"), **question).json()["status"] == "failed"
    assert ask(http, "What is it?", **question).json()["status"] == "answered"
    assert attached(server.requests[0]) == [("application/pdf", large)]

    [file] = ask(http, "Write the memo", path="memo").json()["files"]
    download = http.get(f"/v1/files/{file['id']}")
    assert "EUR 2,055" in text_of("docx", download.content)
    assert download.headers["content-disposition"] == "attachment; filename*=UTF-8''Caf%C3%A9-memo.docx"
    assert problem(http.get(f"/v1/files/{file['id']}", headers=as_user("ben")), 404)
    assert problem(http.get("/v1/files/..%2F..%2Fsemantic.yaml"), 404)
    assert "not a PDF" in problem(http.post("/v1/files", content=b"<html>"), 422)
    assert "--data-binary" in problem(http.post("/v1/files", files={"file": PDF}), 415)
    assert "10,485,760" in problem(http.post("/v1/files", content=PDF + bytes(MAX_ATTACHMENT_BYTES)), 413)
    assert "/v1/files" in http.get("/openapi.json").json()["paths"]


def test_the_agent_card_offers_the_paths_and_names_them_only_with_no_sign_in(server, tmp_path):
    with open_site(load_registry(write_registry(tmp_path, {"reader": READER})), services=["front"]) as site:
        for sign_in in ({}, {"proxy_user_header": "X-User"}):
            with site.gateway(**sign_in) as http:
                _, other = http.get("/.well-known/agent-card.json").json()["skills"]
                assert ("Staff rules." in other["description"]) == (not sign_in)


def test_suggestions_keep_their_look_and_nothing_that_runs():
    html = '<svg viewBox="0 0 1 1" onload="x()"><path d="M0"/></svg><script>x()</script><a href="javascript:x()">q</a>'
    assert suggestion_tree(html) == [
        Tag(name="svg", attributes={"viewBox": "0 0 1 1"}, children=[Tag(name="path", attributes={"d": "M0"})]),
        Tag(name="a", children=["q"]),
    ]
