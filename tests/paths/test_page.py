"""Attachments, documents and search in headless Chromium."""

import pytest

from tests.gateway.test_browser import ask, browser, expect, visit  # noqa: F401
from tests.paths.office import chooses
from tests.paths.test_files import PDF, attached, text_of
from tests.paths.test_gateway import WRITING, http  # noqa: F401
from tests.paths.test_panel_and_search import GROUNDED
from tests.support.model_server import Raw

pytestmark = pytest.mark.system


def test_attach_download_and_search(visit, http, server):  # noqa: F811
    server.script(chooses("reader"), chooses("memo"), role="extract")
    server.script("It is a receipt.", *WRITING, Raw(GROUNDED), role="writer")
    page = visit(http)
    for name, data in [("notes.pdf", b"plain text"), ("<b>flour.pdf", PDF)]:
        with page.expect_file_chooser() as picking:
            page.get_by_role("button", name="Attach").click()
        picking.value.set_files({"name": name, "mimeType": "application/pdf", "buffer": data})
        if data != PDF:
            expect(page.locator("#composer .problem")).to_contain_text("notes.pdf is not a PDF")
            expect(page.locator("#composer .problem")).to_be_in_viewport()
    page.locator("#picker").set_input_files({"name": "order.csv", "mimeType": "text/csv", "buffer": b"flour,12"})
    expect(page.locator("#tray li")).to_have_text(["<b>flour.pdf", "order.csv"])
    expect(ask(page, "What is this paper?").get_by_label("Attachments")).to_contain_text("<b>flour.pdf")
    assert "flour,12" in server.requests[1].content
    assert attached(server.requests[1]) == [("application/pdf", PDF)]

    memo = ask(page, "Write the memo")
    page.route("**/v1/files/*", lambda route: route.abort(), times=1)
    memo.get_by_role("button", name="Café-memo.docx").click()
    expect(memo.locator(".problem")).to_have_text("The server cannot be reached.")
    with page.expect_download() as saving:
        memo.get_by_role("button", name="Café-memo.docx").click()
    assert "EUR 2,055" in text_of("docx", saving.value.path().read_bytes())

    server.script("Not JSON.", chooses("web"), role="extract")
    failed = ask(page, "Who grows wheat?")
    expect(failed).to_contain_text("is unavailable")
    failed.get_by_role("button", name="Ask again").click()
    chip = page.get_by_role("link", name="wheat price")
    expect(chip).to_have_attribute("href", "https://search.example/?q=a&b")
    expect(chip).to_have_css("color", "rgb(255, 0, 0)")
