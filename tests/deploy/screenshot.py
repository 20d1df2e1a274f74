"""Draws docs/images/trace.png from a real Jaeger: python -m tests.deploy.screenshot"""

import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.deploy.installation import installed
from tests.deploy.tools import ROOT, program, until
from tests.observe.cast import MIXED
from tests.support.model_server import Says
from tests.support.picks import picks

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def take(postroom):
    with sync_playwright() as playwright:
        postroom.model.script(Says(picks(2, (3, "and"), 1), delay_s=0.05), role="writer")
        # The quickest of several, which leaves out the imports and connections of a first question.
        replies = [postroom.post("/v1/questions", {"text": MIXED}) for _ in range(10)]
        trace = min(replies, key=lambda reply: reply.elapsed).json()["trace_id"]
        until(lambda: len(postroom.collector.trace(trace)) >= 11)
        # Jaeger keeps a warning on any span that is fetched before its parent has arrived.
        time.sleep(2)

        browser = playwright.chromium.launch(executable_path=program("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 1400, "height": 1200})
        page.goto(f"{postroom.jaeger}/trace/{trace}")
        page.add_style_tag(content=".TimelineCollapser {visibility: hidden}")  # This build lacks their icons.
        page.locator(".span-name").last.click()
        page.locator(".AccordianKeyValues--header", has_text="Tags").click()
        grip = page.locator("[class*=Resizer--dragger]").bounding_box()
        page.mouse.move(grip["x"] + grip["width"] / 2, grip["y"] + 100)
        page.mouse.down()
        page.mouse.move(560, grip["y"] + 100, steps=3)
        page.mouse.up()
        page.mouse.move(0, 0)
        top = page.locator(".TracePageHeader--overviewItems").bounding_box()["y"]
        tags = page.locator(".KeyValueTable").bounding_box()
        clip = {"x": 0, "y": top, "width": 1400, "height": tags["y"] + tags["height"] + 8 - top}
        page.screenshot(path=ROOT / "docs/images/trace.png", clip=clip)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, installed(Path(folder)) as installation:
        take(installation)
