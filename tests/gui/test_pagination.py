from itertools import pairwise

import pytest
from PySide6.QtGui import QTextCursor, QTextDocument

from mklgui.figures.pagination import page_breaks


@pytest.mark.parametrize("height", [230, 277, 340])
def test_pages_break_between_rows_and_never_after_a_heading(height):
    rows = "".join(
        f"<tr><td>{row}</td><td>{'some words ' * (3 + 7 * (row % 4))}</td></tr>" for row in range(25)
    )
    document = QTextDocument()
    document.setHtml(f"<p>{'word ' * 200}</p><h2>Results</h2><table cellpadding=3>{rows}</table>" * 2)
    document.setTextWidth(400)
    breaks = page_breaks(document, height)
    assert len(breaks) > 4
    assert all(0 < bottom - top <= height for top, bottom in pairwise(breaks))
    block, layout = document.begin(), document.documentLayout()
    while block.isValid():
        box = layout.blockBoundingRect(block)
        if QTextCursor(block).currentTable():
            assert not [each for each in breaks if box.top() < each < box.bottom()]
        elif block.text() == "Results":
            following = layout.blockBoundingRect(block.next())
            assert not [each for each in breaks if box.top() < each < following.bottom()]
        block = block.next()
