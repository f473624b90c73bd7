"""The user's own names, units and figure texts. They change how results read, and never what is computed."""

from typing import Any, Literal, Self

from mklgui.core.errors import Refusal
from mklgui.core.spec import Spec
from mklgui.data import Dataset
from mklgui.experiments.experiment import Experiment
from mklgui.experiments.result import Result

_NAMING_COLUMNS = ("columns", "inputs", "target")
"""The fields of a task that hold columns' names."""
Role = Literal["title", "axis", "legend"]


class Quantity(Spec):
    name: str
    unit: str = ""


class Names(Spec):
    """What to call the dataset named `data`, its time, and the columns that `columns` pairs with a name."""

    data: str
    title: str
    time: Quantity
    columns: tuple[tuple[str, Quantity], ...] = ()

    @classmethod
    def of(cls, data: Dataset) -> Self:
        """As the dataset itself has them."""
        columns = tuple((each.name, Quantity(name=each.name, unit=each.unit)) for each in data.columns)
        time = Quantity(name=data.time.name, unit=data.time.unit)
        return cls(data=data.name, title=data.name, time=time, columns=columns)

    def check(self) -> None:
        names = [quantity.name for _, quantity in self.columns]
        if not all([self.title, self.time.name, *names]):
            raise Refusal("A name cannot be empty.")
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise Refusal(f"Two columns cannot both be called {twice}.")


class FigureText(Spec):
    role: Role
    original: str
    text: str


class Wording(Spec):
    names: tuple[Names, ...] = ()
    texts: tuple[FigureText, ...] = ()
    """Each takes the place of its original wherever a figure has that, in that role."""

    def names_of(self, data: Dataset) -> Names:
        """Names that were given to other data of this name are used only if they suit these."""
        own = Names.of(data)
        given = next((each for each in self.names if each.data == data.name), own)
        # A saved session lacks the text columns that nothing used.
        columns = tuple(pair for pair in given.columns if pair[0] in data.names)
        return given.replace(columns=columns) if set(dict(columns)) == set(data.names) else own

    def with_names(self, names: Names) -> Self:
        names.check()
        return self.replace(names=(*(each for each in self.names if each.data != names.data), names))

    def text(self, role: Role, original: str) -> str:
        return next(
            (each.text for each in self.texts if (each.role, each.original) == (role, original)), original
        )

    def with_text(self, role: Role, original: str, text: str) -> Self:
        kept = [each for each in self.texts if (each.role, each.original) != (role, original)]
        new = [FigureText(role=role, original=original, text=text)] if text != original else []
        return self.replace(texts=(*kept, *new))

    def experiment(self, experiment: Experiment) -> Experiment:
        """A copy to show. It is not to be run or saved, since its names are no longer those in the file."""
        data, task = experiment.data, experiment.task
        if not self.names or (names := self.names_of(data)) == Names.of(data):
            return experiment
        called = dict(names.columns)

        def renamed(held: Any) -> Any:
            return called[held].name if isinstance(held, str) else tuple(map(renamed, held))

        time = names.time.model_dump(include={"name"} if data.time.is_date else None)
        changes = {
            "name": names.title,
            "columns": tuple(each.model_copy(update=called[each.name].model_dump()) for each in data.columns),
            "preferred": renamed(data.preferred),
            "time": data.time.model_copy(update=time),
        }
        columns = {field: renamed(getattr(task, field)) for field in _NAMING_COLUMNS if hasattr(task, field)}
        return experiment.model_copy(
            update={"data": data.model_copy(update=changes), "task": task.model_copy(update=columns)}
        )

    def result(self, result: Result) -> Result:
        shown = self.experiment(result.experiment)
        return result if shown is result.experiment else result.model_copy(update={"experiment": shown})
