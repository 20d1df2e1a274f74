from hypothesis import given
from hypothesis import strategies as st

from postroom.services.writer.check import headings

PIECES = "in per cent ( ) ' ’ $ € US$ us hk EUR MEUR EURm k m bn 000 000s thousands swiss francs new zealand dollars"
PIECES += " pounds of sterling % pct pence sales _ , & x"


@given(st.lists(st.tuples(st.sampled_from(PIECES.split()), st.sampled_from(["", " ", " ", "  ", "\n"])), max_size=4))
def test_skipping_the_lines_of_plain_words_misses_no_scale_currency_or_percentage(pieces):
    words = "".join(piece + gap for piece, gap in pieces)

    assert headings.read_heading(words) == headings._read(words)
