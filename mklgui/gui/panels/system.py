"""A simulated system: its equations, its parameters, and how it is sampled."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mklgui.core.spec import Spec
from mklgui.data import Equations, Simulation
from mklgui.data.system import BuiltIn, System
from mklgui.gui.forms import SpecForm, VariantForm
from mklgui.gui.forms.equations import EquationsEditor
from mklgui.gui.forms.fold import unusual
from mklgui.gui.widgets import Note, layouts, push_button


class SystemEditor(QWidget):
    edited = Signal(object, bool)
    """The new simulation, and False while a slider is still moving."""

    def __init__(self) -> None:
        super().__init__()
        self.formula, self.equations = Note(), EquationsEditor()
        self.type = push_button("Edit the equations", "Start your own from these.", self._type)
        self.parameters, self.system, self.sampling = VariantForm(), VariantForm(), SpecForm(Simulation())
        layout = layouts.column(self, spacing=4)
        for widget in (self.formula, self.type, self.equations, self.parameters, self.system, self.sampling):
            layout.addWidget(widget)
        self.equations.edited.connect(self._retype)
        for form, slot in (
            (self.parameters, self._set),
            (self.system, self._use),
            (self.sampling, self.edited.emit),
        ):
            form.changed.connect(lambda spec, slot=slot: slot(spec, True))
            form.dragged.connect(lambda spec, slot=slot: slot(spec, False))

    @property
    def simulation(self) -> Simulation:
        simulation: Simulation = self.sampling.spec
        return simulation

    @property
    def is_typed(self) -> bool:
        return isinstance(self.simulation.system, Equations)

    @property
    def summary(self) -> list[str]:
        assert self.system.form
        return unusual(self.system.form, self.sampling)

    def show_simulation(self, simulation: Simulation) -> None:
        system = simulation.system
        self.formula.say(system.formula.replace(",  ", "\n"))
        self.system.set_spec(system)
        self.sampling.set_spec(simulation)
        self.type.setVisible(isinstance(system, BuiltIn))
        self.equations.setVisible(isinstance(system, Equations))
        if isinstance(system, Equations):
            self.equations.show_text(system.text)
            self.parameters.set_spec(system.parameters)
            assert self.system.form
            self.system.form.set_row_visible("integration_step", system.is_flow)
        self.parameters.setVisible(isinstance(system, Equations) and bool(system.controls))

    def _use(self, system: System, finished: bool = True) -> None:
        # A flow's step means nothing to a map, nor the other way round.
        step = self.simulation.step if system.is_flow == self.simulation.system.is_flow else None
        self.equations.problem.say("")
        self.sampling.set_spec(self.simulation.replace(system=system, step=step))
        self.edited.emit(self.simulation, finished)

    def _set(self, parameters: Spec, finished: bool) -> None:
        self._use(self.simulation.system.replace(parameters=parameters), finished)

    def _retype(self, text: str) -> None:
        self._use(self.simulation.system.replace(text=text))

    def _type(self) -> None:
        simulation, system = self.simulation, self.simulation.system
        assert isinstance(system, BuiltIn)
        typed = Equations(
            text=system.as_text(), integration_step=system.longest_update if system.is_flow else 0.01
        )
        self.edited.emit(simulation.replace(system=typed, step=simulation.sampling_step), True)
