"""The pages, in the order of their tabs. Each is imported and built when it is first shown."""

from pkgutil import resolve_name
from typing import NamedTuple

from mklgui.gui.pages.page import Page, Workspace


class PageEntry(NamedTuple):
    help: str
    home: str
    """The page's class, as "module:name"."""

    def build(self, workspace: Workspace) -> Page:
        page: Page = resolve_name(self.home)(workspace)
        return page


PAGES = {
    "Forecast": PageEntry(
        "What comes next, and how far can it be trusted?", "mklgui.gui.pages.forecast:ForecastPage"
    ),
    "Model": PageEntry("What did the model learn?", "mklgui.gui.pages.model:ModelPage"),
    "Diagnose": PageEntry(
        "Is it chaotic? Which dimension and delay suit it?", "mklgui.gui.diagnosis.page:DiagnosisPage"
    ),
    "Explore": PageEntry("Experiment on the system and on its model.", "mklgui.gui.explore.page:ExplorePage"),
    "Apply": PageEntry(
        "Use the model on other data, from any row, with other inputs, or on a file that grows.",
        "mklgui.gui.live.page:ApplyPage",
    ),
}
