"""Where pages break. Left to itself, Qt cuts through table rows and parts captions from their figures."""

from collections.abc import Iterator

from PySide6.QtGui import QTextBlock, QTextCursor, QTextDocument

_IMAGE = "\ufffc"
"""What stands for an image in a document's text."""
_CELL_PADDING = 3.0


def is_image(block: QTextBlock) -> bool:
    return block.text() == _IMAGE and block.begin().fragment().charFormat().isImageFormat()


def page_breaks(document: QTextDocument, height: float) -> list[float]:
    """The top of each page, then the end of the last, for a document that is laid out as one long page."""
    end = document.size().height()
    allowed, breaks = sorted(set(_allowed_breaks(document, height))), [0.0]
    while (foot := breaks[-1] + height) < end:
        # Only a row that is taller than a page has to be cut.
        breaks.append(max((top for top in allowed if breaks[-1] < top <= foot), default=foot))
    return [*breaks, end]


def _allowed_breaks(document: QTextDocument, height: float) -> Iterator[float]:
    """Headings keep what follows them, figures their captions, and short tables all their rows."""
    layout, block, held = document.documentLayout(), document.begin(), False
    while block.isValid():
        top, table = layout.blockBoundingRect(block).top(), QTextCursor(block).currentTable()
        if table is not None:
            cell = table.cellAt(block.position())
            starts_row = cell.column() == 0 and cell.firstPosition() == block.position()
            long = layout.frameBoundingRect(table).height() > height / 3
            if starts_row and not held and (cell.row() == 0 or (long and cell.row() > 1)):
                yield top - _CELL_PADDING
            held = False
        elif block.text():
            lines = block.layout()
            if not held:
                yield top
            if not (block.previous().isValid() and is_image(block.previous())):
                yield from (top + lines.lineAt(line).y() for line in range(2, lines.lineCount() - 1))
            held = is_image(block) or block.blockFormat().headingLevel() > 0
        block = block.next()
