"""What the user has set on the Explore and Diagnose pages. It is saved with the session."""

from typing import Literal

from pydantic import Field

from mklgui.core.spec import Spec

View = Literal["butterfly", "section", "bifurcation", "horizon", "climate"]


class Exploration(Spec):
    view: View = "butterfly"
    control: str | None = None
    """The parameter or known input that a bifurcation diagram varies. None takes the usual one."""
    span: tuple[float, float] | None = None
    """Its range."""
    axis: int | None = Field(default=None, ge=0, le=2)
    """The coordinate that is constant on the plane of a Poincaré section. None takes the most crossed."""
    level: float | None = None
    """Its value there. None takes its mean."""
    start: float = Field(default=0.5, ge=0, le=1)
    """Where the butterfly effect's cloud starts, as a share of the orbit."""
    fitted_range: tuple[int, int] | None = None
    """The steps of Diagnose's divergence curve that give the exponent. None leaves that to Diagnose."""
    lesson: str = ""
    """Shown over the plots. A session that has one opens on the Explore page."""
    lesson_view: View = "butterfly"
    """The view that it speaks of."""
