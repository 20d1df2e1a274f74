"""Files that reach a model as text, and how long a conversation keeps its files."""

import json
from datetime import date
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from openpyxl import Workbook

from postroom.errors import PostroomError
from postroom.files.kinds import MAX_UNPACKED_BYTES
from postroom.files.render import render
from postroom.schemas.paths import Document
from postroom.services.specialists.paths.attachments import MAX_CHARACTERS
from tests.paths.office import chooses
from tests.paths.test_files import PDF, READER, attached, store  # noqa: F401

pytestmark = pytest.mark.system


def workbook(last_cell=0.125):
    book = Workbook()
    book.active.title = "Flour"
    book.active.append(["Day", "Mill", "Discount"])
    book.active.append([date(2025, 5, 2), "Moulin, Lyon", last_cell])
    book.active["C2"].number_format = "0.0%"
    book.create_sheet("Notes").append(["Pay by June"])
    book.create_sheet("Empty")
    hidden = book.create_sheet("Old")
    hidden.append(["Superseded"])
    hidden.sheet_state = "hidden"
    book.save(out := BytesIO())
    return out.getvalue()


def zipped(member, data):
    with ZipFile(out := BytesIO(), "w", ZIP_DEFLATED) as archive:
        archive.writestr(member, data)
    return out.getvalue()


def texts(request):
    return json.loads(request.content).get("attachments")


async def test_word_excel_csv_and_text_reach_the_model_as_text_and_never_the_log(office, server, store):  # noqa: F811
    files = {
        "terms.pdf": render(Document(template="t", title="t", markdown="Net 45 days", format="docx"))[1],
        "mills.xlsx": workbook(),
        "ORDER.CSV": "item;kg\r\nfarine de blé;12,5\r\n".encode("utf-8-sig"),
        "note.txt": b"Call the miller.",
    }
    ids = [(await store.upload("ana", name, data)).id for name, data in files.items()]
    server.script("The discount is 12.5%.")
    async with office({"reader": READER | {"context_tokens": 1000}}) as desk:
        answer = await desk.ask("What is the discount?", path="reader", attachments=ids)
        assert b"Moulin" not in desk.everything
    assert {each["name"]: each["text"].strip() for each in texts(server.requests[0])} == {
        "terms.docx": "Net 45 days",
        "mills.xlsx": 'Sheet Flour:\nDay,Mill,Discount\n2025-05-02,"Moulin, Lyon",0.1250\n'
        "(Column 3 has fractions shown with %.)\nSheet Notes:\nPay by June",
        "ORDER.csv": "item;kg\nfarine de blé;12,5",
        "note.txt": "Call the miller.",
    }
    assert (answer.status, answer.figure_check) == ("answered", "unchecked")


async def test_an_upload_that_cannot_be_read_names_the_cause(store):  # noqa: F811
    for name, data, cause in [
        ("a.csv", "blé".encode("cp1252"), "CSV UTF-8"),
        ("a.txt", "flour".encode("utf-16-le"), "not UTF-8"),
        ("a.txt", b"\xef\xbb\xbf\r\n", "is empty"),
        ("a.doc", b"\xd0\xcf\x11\xe0 old", "password or is in an old format"),
        ("a.xlsx", workbook()[:500], "damaged"),
        ("a.pptx", zipped("ppt/presentation.xml", ""), "not a PDF"),
        ("a.xlsx", zipped("xl/workbook.xml", bytes(MAX_UNPACKED_BYTES + 1)), "unpacks"),
    ]:
        with pytest.raises(PostroomError, match=f"^{name} .*{cause}"):
            await store.upload("ana", name, data)


async def test_a_file_that_cannot_be_read_stops_its_own_question_and_no_later_one(office, server, store):  # noqa: F811
    server.script("Ask your manager.")
    async with office({"reader": READER}) as desk:
        for name, data, cause in [
            ("long.txt", b"a" * (MAX_CHARACTERS + 1), "long.txt is too long"),
            ("broken.docx", zipped("word/document.xml", "<"), "Cannot read broken.docx"),
            ("script.xlsx", workbook("=1+1"), "script.xlsx: the formula in C2 has never been calculated"),
        ]:
            ids = [(await store.upload("ana", name, data)).id]
            answer = await desk.ask("Read it", path="reader", attachments=ids, conversation="c")
            assert answer.text.startswith(cause)
        later = await desk.ask("How do I book holiday?", path="reader", conversation="c")
    assert (later.status, len(server.requests)) == ("answered", 1)
    assert "never been calculated" in texts(server.requests[0])[0]["problem"]


async def test_a_measure_is_answered_beside_a_file_which_stays_until_she_starts_over(office, server, store):  # noqa: F811
    ids = [(await store.upload("ana", "flour.pdf", PDF)).id]
    server.script(chooses("reader"), role="extract")
    server.script("It is a receipt.", role="writer")
    async with office({"reader": READER}) as desk:
        measured = await desk.ask("What was revenue in May?", attachments=ids, conversation="c")
        follow_ups = [await desk.ask("And in April?", conversation="c") for _ in range(9)]
        await desk.ask("Who signed the paper?", conversation="c")
        chooser, reader = server.requests[-2:]
        await desk.ask("Start over", conversation="c")
        await desk.ask("Who signed the paper?", conversation="c")
    assert (measured.status, measured.facts[0].value, follow_ups[0].facts[0].value) == ("answered", 855, 1200)
    assert ["what you attached" in each.text for each in (measured, follow_ups[0])] == [True, False]
    assert (texts(chooser), attached(reader)) == (["flour.pdf"], [("application/pdf", PDF)])
    assert attached(server.requests[-1]) == []
