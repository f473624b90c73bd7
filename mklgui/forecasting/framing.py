"""How a method sees a series: its root or logarithm, thinned, differenced, detrended and scaled."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal, Self

import numpy as np
from pydantic import NonNegativeInt

from mklgui.core.arrays import Floats, Integers, StoredFloats
from mklgui.core.errors import Refusal
from mklgui.core.spec import Spec, setting
from mklgui.forecasting.record import Record
from mklgui.forecasting.report import Units, counted, numbers, scaling_fact
from mklgui.forecasting.start import Runs, Start
from mklgui.models.scaling import Scaler

_SPLINE_MARGIN = 4
_LARGEST_LOGARITHM = 340.0
"""A run that has drifted off must come back small enough to square."""


class Framing(Spec):
    """The steps apply in this order, and each is undone in the forecast."""

    power: Literal["none", "root", "log"] = setting(
        "none",
        "Transform",
        "A root or a logarithm evens out a positive series whose swings grow with its level.",
        labels=("None", "Square root", "Logarithm"),
    )
    offset: float = setting(0.0, "Offset", "Added before the root or logarithm. Raise it if there are zeros.")
    stride: int = setting(
        1,
        "Step by",
        "Models the means of this many rows. Raise it for a finely sampled series.",
        ge=1,
        le=1000,
    )
    difference: int = setting(
        0, "Changes over", "Models the change over this many steps, for a level that drifts. 0 is off.", ge=0
    )
    detrend: bool = setting(False, "Less a line", "Takes away a straight line, and adds it back after.")
    recent: int | None = setting(
        None, "Latest rows", "Learns only from this many rows, at the end.", ge=10, labels=("All",)
    )
    inputs: tuple[NonNegativeInt, ...] | None = None
    """The positions of the known inputs that the method sees. None is all of them."""

    def rows_for(self, count: int) -> int:
        """How many of the series' rows make `count` of the frame's."""
        return (count + self.difference) * self.stride

    def in_domain(self, values: Floats) -> Floats:
        """With a gap for each value that has no logarithm."""
        return np.where(values + self.offset > 0, values, np.nan) if self.power == "log" else values

    def levels(self, values: Floats) -> Floats:
        """Rows are the last axis but one. Any that the stride leaves over are dropped from the start."""
        if self.power != "none":
            shifted = self.in_domain(values) + self.offset
            values = np.log(shifted) if self.power == "log" else np.sqrt(np.maximum(shifted, 0))
        return block_means(values, self.stride)

    def values(self, levels: Floats) -> Floats:
        if self.power == "log":
            return np.asarray(np.exp(levels.clip(-_LARGEST_LOGARITHM, _LARGEST_LOGARITHM)) - self.offset)
        return np.maximum(levels, 0) ** 2 - self.offset if self.power == "root" else levels

    def changes(self, levels: Floats) -> Floats:
        """Shorter by the difference."""
        lag = self.difference
        return levels[..., lag:, :] - levels[..., :-lag, :] if lag else levels

    def seen_inputs(self, inputs: Floats) -> Floats:
        if self.inputs is not None and max(self.inputs, default=-1) >= inputs.shape[-1]:
            raise Refusal(
                f"The method uses known input {max(self.inputs) + 1}, which is not given.", "inputs"
            )
        seen = inputs if self.inputs is None else inputs[..., list(self.inputs)]
        if self.stride > 1 and seen.shape[-1]:
            raise Refusal("With known inputs, a method must step by one row.", "stride")
        return seen

    def frame(self, record: Record, standardised: bool = False) -> tuple["Frame", Record]:
        """The frame that is learned from `record`, and its recent rows in that frame."""
        if self == AS_IT_IS and not standardised:
            return Frame(), record

        def learn() -> tuple[Frame, Record]:
            recent = record.tail(self.recent)
            frame = Frame.learn(self, recent, standardised)
            return frame, frame.apply(recent)

        return record.remember((self, standardised), learn)


AS_IT_IS = Framing()


class Frame(Spec):
    framing: Framing = AS_IT_IS
    trend: StoredFloats | None = None
    """Each channel's value at row 0 and its slope, shaped (2, channels)."""
    scaler: Scaler | None = None
    input_scaler: Scaler | None = None

    @classmethod
    def learn(cls, framing: Framing, record: Record, standardised: bool) -> Self:
        frame = cls(framing=framing)
        framed = frame.apply(record)
        if np.count_nonzero(framed.lengths) < 3:
            raise Refusal("The steps before the method leave too few values to learn from.", "difference")
        if framing.detrend:
            rows = np.flatnonzero(framed.lengths)
            places, values = framed.positions(rows), framed.values[rows]
            centred, level = places - places.mean(), values.mean(axis=0)
            slope = centred @ (values - level) / max(centred @ centred, 1)
            frame = frame.replace(trend=np.array([level - slope * places.mean(), slope]))
            framed = frame.apply(record)
        if not standardised:
            return frame
        known = Scaler.learn(framed.inputs, "standard") if framed.inputs.size else None
        return frame.replace(scaler=Scaler.learn(framed.values, "standard"), input_scaler=known)

    def apply(self, record: Record) -> Record:
        """Rows that are not defined stay, as gaps, so that rows can be counted from the end."""
        framing, stride = self.framing, self.framing.stride
        levels = framing.levels(record.values)
        changes = np.full(levels.shape, np.nan)
        changes[framing.difference :] = framing.changes(levels)
        lasts = np.arange(len(record) % stride + stride - 1, len(record), stride)
        changes[lasts - record.firsts(lasts) + 1 < framing.rows_for(1)] = np.nan
        starts = tuple(np.unique([0, *np.searchsorted(lasts, record.starts)]).tolist())
        inputs = self._inputs(record.inputs)[lasts]
        framed = Record(
            changes, inputs, starts[: np.searchsorted(starts, len(lasts))], record.skipped // stride
        )
        return replace(framed, values=self._scaled(changes, framed.positions(np.arange(len(framed)))))

    def around(self, launch: Callable[[Start], Runs], start: Start) -> Runs:
        """Run in the series' own rows and units, with a `launch` that works in the frame's."""
        framing, stride = self.framing, self.framing.stride
        if framing == AS_IT_IS and self.scaler is None:
            return launch(start)
        # Only a run that is scored can start from a value with no logarithm.
        levels = np.nan_to_num(framing.levels(start.histories))
        changes, positions = framing.changes(levels), start.positions // stride
        steps = start.steps if stride == 1 else -(-start.steps // stride) + _SPLINE_MARGIN
        places = positions[:, None] + np.arange(-changes.shape[1], steps)
        inputs = self._inputs(start.inputs)[:, framing.difference :]
        framed = replace(
            start,
            histories=self._scaled(changes, places[:, :-steps]),
            inputs=inputs if stride == 1 else np.empty((*places.shape, 0)),
            positions=positions,
            steps=steps,
        )
        paths, astray = launch(framed)
        if self.scaler is not None:
            paths = self.scaler.restore(paths)
        if self.trend is not None:
            paths = paths + start.copied(self._trend_at(places[:, -steps:]))
        paths = self._unthinned(self._summed(paths, start.copied(levels)), start.copied(levels))
        astray = None if astray is None else np.repeat(astray, stride, axis=1)[:, : start.steps]
        return Runs(framing.values(paths[:, : start.steps]), astray)

    def units(self, outer: Units) -> Units:
        """What to call things inside the frame."""
        framing = self.framing
        form = "Δ" * bool(framing.difference) + {"none": "{}", "root": "√{}", "log": "ln {}"}[framing.power]
        inputs = outer.inputs if framing.inputs is None else tuple(outer.inputs[i] for i in framing.inputs)
        names, step = tuple(map(form.format, outer.names)), outer.step * framing.stride
        return Units(names, inputs, step, outer.time_unit, self.scaler)

    def facts(self) -> list[tuple[str, str]]:
        framing, facts = self.framing, []
        if framing.power != "none":
            name = "Logarithm" if framing.power == "log" else "Square root"
            facts.append((name, f"of the values{f' plus {framing.offset:.6g}' * bool(framing.offset)}"))
        if framing.stride > 1:
            facts.append(("Each step", f"the mean of {framing.stride} rows"))
        if framing.difference:
            facts.append(("Changes", f"over {counted(framing.difference, 'step')}"))
        if self.trend is not None:
            facts.append(("Less a line", f"from {numbers(self.trend[0])} by {numbers(self.trend[1])} a step"))
        for name, scaler in ("Values", self.scaler), ("Known inputs", self.input_scaler):
            if scaler is not None:
                facts.append(scaling_fact(name, scaler.centre, scaler.spread))
        return facts

    def notes(self) -> list[str]:
        notes = []
        if (stride := self.framing.stride) > 1:
            notes.append(
                f"The series is finely sampled, so the model steps by {stride} rows and interpolates."
            )
        if self.framing.difference:
            notes.append("The level drifts, so the model forecasts the changes and adds them up.")
        return notes

    def _inputs(self, inputs: Floats) -> Floats:
        seen = self.framing.seen_inputs(inputs)
        return seen if self.input_scaler is None else self.input_scaler.apply(seen)

    def _scaled(self, changes: Floats, positions: Integers) -> Floats:
        if self.trend is not None:
            changes = changes - self._trend_at(positions)
        return changes if self.scaler is None else self.scaler.apply(changes)

    def _trend_at(self, positions: Integers) -> Floats:
        assert self.trend is not None
        return np.asarray(self.trend[0] + positions[..., None] * self.trend[1])

    def _summed(self, changes: Floats, known: Floats) -> Floats:
        if not (lag := self.framing.difference):
            return changes
        paths, steps, channels = changes.shape
        cycles = np.pad(changes, ((0, 0), (0, -steps % lag), (0, 0))).reshape(paths, -1, lag, channels)
        np.cumsum(cycles, axis=1, out=cycles)
        cycles += known[:, None, -lag:]
        return cycles.reshape(paths, -1, channels)[:, :steps]

    def _unthinned(self, means: Floats, known: Floats) -> Floats:
        if (stride := self.framing.stride) == 1:
            return means
        from scipy.interpolate import make_interp_spline

        # Running totals are known exactly at the edges of the blocks, so interpolating them undoes the means.
        level, known = known[:, -1:], known[:, -_SPLINE_MARGIN:]
        totals = np.cumsum(np.concatenate([level, known, means], axis=1) - level, axis=1) * stride
        edges = stride * np.arange(-known.shape[1], means.shape[1] + 1)
        spline = make_interp_spline(edges, totals, k=5, axis=1)
        return np.asarray(level + np.diff(spline(np.arange(edges[-1] + 1)), axis=1))


def block_means(values: Floats, stride: int) -> Floats:
    if stride == 1:
        return values
    *leading, rows, channels = values.shape
    return np.asarray(values[..., rows % stride :, :].reshape(*leading, -1, stride, channels).mean(axis=-2))
