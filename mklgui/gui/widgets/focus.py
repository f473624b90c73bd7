"""The order in which Tab moves. Qt's own is that in which widgets were made, and many are made late."""

from collections.abc import Iterator
from functools import cmp_to_key

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget


def move_focus(window: QWidget, forward: bool) -> bool:
    stops = list(_stops(window))
    if not stops:
        return False
    focus: QWidget | None = window.focusWidget()
    # A slider takes the focus from a click alone, and stands beside its field.
    while focus is not None and not any(focus is stop or focus.isAncestorOf(stop) for stop in stops):
        focus = focus.parentWidget()
    here = next(
        (i for i, stop in enumerate(stops) if focus and (focus is stop or focus.isAncestorOf(stop))), -1
    )
    reason = Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason
    stops[(here + (1 if forward else -1)) % len(stops)].setFocus(reason)
    return True


def _stops(widget: QWidget) -> Iterator[QWidget]:
    children = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    shown = [each for each in children if each.isVisible() and each.isEnabled() and not each.isWindow()]
    for child in sorted(shown, key=cmp_to_key(_reading_order)):
        if child.focusPolicy() & Qt.FocusPolicy.TabFocus and child.focusProxy() is None:
            yield child
        else:
            yield from _stops(child)


def _reading_order(one: QWidget, other: QWidget) -> int:
    first, second = one.geometry(), other.geometry()
    side_by_side = first.top() < second.bottom() and second.top() < first.bottom()
    return first.left() - second.left() if side_by_side else first.top() - second.top()
