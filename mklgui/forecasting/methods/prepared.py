"""Any method, on a series that has been put through the user's own steps first."""

from dataclasses import replace
from typing import Literal

from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.forecasting.framing import Framing
from mklgui.forecasting.method import AnyMethod, Choice, Method
from mklgui.forecasting.record import Record
from mklgui.forecasting.rule import Rule
from mklgui.forecasting.series import check_series


class Prepared(Method):
    label = "Prepared"
    type: Literal["prepared"] = "prepared"
    method: AnyMethod

    def choose(self, record: Record, monitor: Monitor) -> Choice:
        def outer(choice: Choice) -> Choice:
            return replace(choice, method=self.replace(method=choice.method))

        relay = monitor.converting(lambda partial: outer(partial) if isinstance(partial, Choice) else None)
        prepared = self.framing.frame(record)[1]
        try:
            check_series(prepared.values)
        except Refusal as refusal:
            raise Refusal(f"Once it is prepared: {refusal}") from None
        return outer(self.method.choose(prepared, relay))

    def learn(self, record: Record, monitor: Monitor) -> Rule:
        return self.method.fit_as_it_is(record, monitor)

    @property
    def preparation(self) -> Framing:
        return self.framing

    @property
    def for_editor(self) -> Method:
        return self.method
