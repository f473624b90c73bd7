"""A system that the user types."""

from functools import lru_cache
from typing import Any, Literal, Self

from pydantic import Field, create_model, field_validator

from mklgui.core.errors import Refusal
from mklgui.core.spec import Spec, setting
from mklgui.data.equations import parse
from mklgui.data.system import Written, integration_setting

MOST_WORK = 2e9
"""Updates times tokens, in one simulation: about a minute."""
EXAMPLE = """\
x' = sigma*(y - x)
y' = x*(rho - z) - y
z' = x*y - beta*z
rho = 28 in [20, 200]
sigma = 10
beta = 8/3
x(0) = 1"""


class Equations(Written):
    """The text is the whole of it: setting a parameter rewrites that parameter's line."""

    type: Literal["equations"] = "equations"
    label = "Custom"
    formula = ""
    usual_step = 0.05
    escaped = 1e30  # Typed equations may be in any units.

    text: str = Field(default=EXAMPLE, title="Equations")
    integration_step: float = integration_setting(0.01)

    @field_validator("text")
    @classmethod
    def _parses(cls, text: str) -> str:
        parse(text)
        return text

    def as_text(self) -> str:
        return self.text

    @property
    def statements(self) -> str:
        """The text on one line, without its comments."""
        return "; ".join(filter(None, (line.partition("#")[0].strip() for line in self.text.splitlines())))

    @property
    def most_updates(self) -> float:
        return MOST_WORK / self.rules.size

    @property
    def parameters(self) -> Spec:
        given = self.rules.parameters
        kind = _declared(tuple((name, each.usual) for name, each in given.items()))
        return kind(**{name: each.value for name, each in given.items()})

    def with_parameters(self, **values: float) -> Self:
        given, text = self.rules.parameters, self.text
        for name in values.keys() - given.keys():
            raise Refusal(f"The equations have no parameter named {name}.", "text")
        for name, (old, usual, (start, end)) in reversed(given.items()):
            if values.get(name, old) != old:
                # The range is written out, or it would follow the value and the slider with it.
                text = (
                    f"{text[:start]}{float(values[name])!r} in [{usual[0]:.12g}, {usual[1]:.12g}]{text[end:]}"
                )
        return self.replace(text=text)

    def replace(self, **changes: Any) -> Self:
        """Also takes `parameters`, so that forms and sweeps treat them as they treat any other part."""
        parameters = changes.pop("parameters", None)
        changed = super().replace(**changes)
        return changed if parameters is None else changed.with_parameters(**dict(parameters))


@lru_cache(maxsize=64)
def _declared(ranges: tuple[tuple[str, tuple[float, float]], ...]) -> type[Spec]:
    fields: dict[str, Any] = {
        name: (float, setting(usual[0], name, f"The parameter {name} of the equations.", usual=usual))
        for name, usual in ranges
    }
    return create_model("Parameters", __base__=Spec, **fields)
