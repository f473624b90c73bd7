"""Forms that are built from the settings that a specification declares."""

from mklgui.gui.forms.form import SpecForm, VariantForm

__all__ = ["SpecForm", "VariantForm"]
