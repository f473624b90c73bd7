"""The settings of a figure."""

from typing import Literal

from mklgui.core.spec import Spec, setting


class FigureOptions(Spec):
    width: float = setting(
        180.0, "Width (mm)", "One column of a journal is about 85 mm, and two about 180 mm.", ge=30, le=1000
    )
    height: float | None = setting(
        None,
        "Height (mm)",
        "Automatic gives each row of panels a readable height.",
        ge=20,
        le=1000,
        labels=("Automatic",),
    )
    font_size: float = setting(
        8.0,
        "Font size (pt)",
        "The size of all text. Lines grow with it. Journals ask for 7 to 9.",
        ge=4,
        le=40,
    )
    resolution: int = setting(
        300, "Resolution (dpi)", "For PNG and the clipboard. Journals ask for 300 to 1200.", ge=50, le=2400
    )
    columns: int = setting(3, "Panels in a row", "The most to put side by side.", ge=1, le=6)
    wide_series: bool = setting(True, "Wide series", "Give each plot along time a row to itself.")
    colours: Literal["print", "dark"] = setting(
        "print", "Colours", "Print is black on white. Dark suits slides.", labels=("Print", "Dark")
    )
    titles: bool = setting(True, "Titles", "Switch off if the caption names the panels. Their letters stay.")
    grid: bool = setting(False, "Grid", "Faint lines at the ticks.")
