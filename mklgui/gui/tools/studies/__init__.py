"""The Reproduce dialogs, and the choice between the two kinds of Chebyshev kernel."""

from mklgui.gui.tools.studies.kinds import KindsDialog
from mklgui.gui.tools.studies.papers import ChebyshevStudyDialog, MklStudyDialog

__all__ = ["ChebyshevStudyDialog", "KindsDialog", "MklStudyDialog"]
