"""The light and dark colours, of charts and of the window around them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Theme:
    dark: bool
    window: str
    surface: str
    """Behind plots, tables and fields."""
    text: str
    muted: str
    border: str
    hover: str
    accent: str
    on_accent: str
    selection: str
    problem: str
    warning: str
    observed: str
    """The data itself, which stays neutral so that the runs stand out."""
    runs: tuple[str, ...]
    """After Okabe and Ito's palette for colour-blind readers, shaded to show on `surface`."""

    def run_colour(self, position: int) -> str:
        return self.runs[position % len(self.runs)]


LIGHT = Theme(
    dark=False,
    window="#f3f4f6",
    surface="#ffffff",
    text="#1c2128",
    muted="#5d6673",
    border="#d5d9df",
    hover="#e6e9ed",
    accent="#0067a5",
    on_accent="#ffffff",
    selection="#d9eaf7",
    problem="#b3261e",
    warning="#8a5a00",
    observed="#59616c",
    runs=("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#5d3a9b", "#8f8a00"),
)
DARK = Theme(
    dark=True,
    window="#1b1e23",
    surface="#23272e",
    text="#e4e7eb",
    muted="#9ba4b0",
    border="#3a404a",
    hover="#30353e",
    accent="#56b4e9",
    on_accent="#0e1a22",
    selection="#27435a",
    problem="#ff9088",
    warning="#f0bd5a",
    observed="#aab2bd",
    runs=("#56b4e9", "#f0803c", "#2fc79b", "#e094bf", "#f2b632", "#4a86e8", "#b19cf0", "#f0e442"),
)
