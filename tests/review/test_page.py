"""The Review view in headless Chromium."""

import pytest

from tests.gateway.hosting import CTR, ask, open_site
from tests.gateway.test_browser import browser as browser
from tests.gateway.test_browser import expect
from tests.gateway.test_browser import visit as visit

pytestmark = pytest.mark.system


def test_an_owner_goes_from_the_page_to_a_fix(acme, visit):
    with open_site(acme) as site, site.gateway() as http:
        ask(http, id="q")
        http.post("/v1/questions/q/feedback", json={"rating": "down", "comment": "<b>Too low</b>"})
        ask(http, "spend by territory")
        ask(http, "OTIF in Norden")
        page = visit(http)

        page.get_by_role("link", name="Review").click()
        feedback, unanswered = (page.get_by_role("region", name=name) for name in ("Feedback", "Unanswered"))
        expect(feedback.locator("h3, blockquote")).to_have_text([CTR, "<b>Too low</b>"])
        expect(unanswered.locator("h3")).to_have_text(['"territory"'])
        for means, shown in (("regoin", "Did you mean region?"), ("region", "synonyms: [territory]")):
            unanswered.get_by_label("It means").fill(means)
            unanswered.get_by_role("button", name="Show the change").click()
            expect(unanswered).to_contain_text(shown)
        unanswered.get_by_role("button", name="Copy").click()
        expect(unanswered).to_contain_text("Copied.")
        assert page.evaluate("navigator.clipboard.readText()") == "dimensions:\n  region:\n    synonyms: [territory]\n"

        page.get_by_role("link", name="Ask a question").click()
        page.get_by_label("Ask as").select_option("sam")
        expect(page.get_by_role("link", name="Review")).to_have_attribute("href", f"{http.process.url}/review?user=sam")
        page.get_by_role("link", name="Review").click()
        page.reload()
        expect(page.locator("h3")).to_have_text(['"Norden"'])
        page.get_by_role("link", name="Ask a question").click()
        expect(page.get_by_label("Ask as")).to_have_value("sam")
