"""Several methods at once: a linear opinion pool, in which each makes its share of the sampled paths."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, Self

import numpy as np
from pydantic import Field

from mklgui.core.arrays import StoredFloats
from mklgui.core.monitor import Monitor
from mklgui.core.spec import Spec, setting
from mklgui.core.thread_pool import thread_map
from mklgui.forecasting.folds import Folds
from mklgui.forecasting.method import AnyMethod, Choice, Method, Predictor
from mklgui.forecasting.methods.linear import Autoregression
from mklgui.forecasting.methods.neighbours import Neighbours
from mklgui.forecasting.record import Record
from mklgui.forecasting.report import Report, Shares, Units
from mklgui.forecasting.rule import AnyRule, Rule
from mklgui.forecasting.start import Runs, Start


class PoolRule(Rule):
    type: Literal["pool"] = "pool"
    members: tuple[AnyRule, ...]
    shares: StoredFloats

    @property
    def label(self) -> str:
        return f"Pool of {len(self.members)} methods"

    @property
    def window(self) -> int:
        return max(member.window for member in self.members)

    @property
    def shortest_window(self) -> int:
        return max(member.shortest_window for member in self.members)

    @property
    def direct_window(self) -> int:
        return max(member.direct_window for member in self.members)

    @property
    def long_window(self) -> int:
        return max(member.long_window for member in self.members)

    @property
    def cost(self) -> int:
        return int(self.shares @ [member.cost for member in self.members])

    def launch(self, start: Start) -> Runs:
        if start.samples:
            return mixed_cloud(self.members, self.shares, start)
        runs = [member.launch(start) for member in self.members]
        paths = np.tensordot(self.shares, [each.paths for each in runs], 1)
        none = np.zeros(paths.shape[:2], bool)
        astray = np.tensordot(self.shares, [none if each.astray is None else each.astray for each in runs], 1)
        return Runs(paths, astray >= 0.5)

    def report(self, units: Units) -> Report:
        parts = tuple(member.report(units) for member in self.members)
        summary = (
            "Each method makes its share of the sampled paths. The central forecast is their weighted mean."
        )
        shares = Shares("Member's share", tuple(part.title for part in parts), tuple(self.shares.tolist()))
        return Report(self.label, summary, shares=shares, parts=parts)


def mixed_cloud(rules: Sequence[Rule], shares: np.typing.ArrayLike, start: Start) -> Runs:
    """The paths of `start`, dealt out among some rules."""
    counts = np.diff(np.round(np.cumsum(shares) * start.samples), prepend=0).astype(int).tolist()
    clouds = [
        rule.launch(replace(start, samples=count)).paths.reshape(len(start.histories), count, start.steps, -1)
        for rule, count in zip(rules, counts, strict=True)
        if count
    ]
    return Runs(np.concatenate(clouds, axis=1).reshape(-1, *clouds[0].shape[2:]))


class PoolMember(Spec):
    method: AnyMethod
    share: float = setting(1.0, "Share", "Its weight in the pool, beside those of the others.", gt=0)


class Pool(Method):
    label = "Pool"
    type: Literal["pool"] = "pool"
    members: tuple[PoolMember, ...] = Field(
        default=(PoolMember(method=Autoregression()), PoolMember(method=Neighbours())), min_length=1
    )

    def choose(self, record: Record, monitor: Monitor) -> Choice:
        framed = self.framing.frame(record)[1]
        members = (m.replace(method=m.method.choose(framed, monitor.child()).method) for m in self.members)
        return Choice(self.replace(members=tuple(members)))

    def learn(self, record: Record, monitor: Monitor) -> Rule:
        return self._pooled(
            thread_map(lambda m: m.method.fit_as_it_is(record, monitor.child()), self.members)
        )

    def folds(self, record: Record) -> Folds:
        """Those of the member with the most blocks, and the longest."""
        if not self._is_unframed:
            return super().folds(record)
        options = (member.method.folds(record) for member in self.members)
        return max(options, key=lambda folds: (len(folds.starts), folds.steps))

    def hold_out(self, record: Record, folds: Folds, monitor: Monitor) -> Rule:
        if not self._is_unframed:
            return super().hold_out(record, folds, monitor)
        return self._pooled(thread_map(lambda m: m.method.hold_out(record, folds, monitor), self.members))

    def seeing(self, kept: tuple[int, ...], count: int) -> Self:
        members = (each.replace(method=each.method.seeing(kept, count)) for each in self.members)
        return self.replace(members=tuple(members))

    @property
    def pooled(self) -> list[tuple[Method, float]]:
        return [(each.method, each.share) for each in self.members] if self._is_unframed else super().pooled

    @property
    def _is_unframed(self) -> bool:
        return self.framing == Pool().framing

    def _pooled(self, rules: Sequence[Rule | Predictor]) -> PoolRule:
        shares = np.array([each.share for each in self.members])
        return PoolRule(members=tuple(rules), shares=shares / shares.sum())
