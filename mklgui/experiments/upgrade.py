"""Turns the JSON of a session in format 1 or 2, which only adds to 1, into that of format 3."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.data import Dataset
from mklgui.experiments.experiment import SeriesTask
from mklgui.forecasting import Framing, Model, Predictor
from mklgui.forecasting.arguments import record_of
from mklgui.forecasting.framing import Frame
from mklgui.forecasting.horizon import TYPICAL_DEVIATIONS
from mklgui.forecasting.methods.prepared import Prepared
from mklgui.kernels import AnyRadialKernel

Part = dict[str, Any]

_FIRST_WARM_UP = 40
_LEVEL_OF_NINE_IN_TEN = 5
"""Its place among the quantiles that `half_widths` held."""


def upgrade_datasets(datasets: list[Part]) -> None:
    for data in datasets:
        if (options := (data.get("origin") or {}).get("options")) is None:
            continue
        # "auto" could not be stored, and "all" used to mean that the groups were ignored.
        if options.get("blank_lines") == "skip" and not any(
            "blank" in note for note in data.get("notes", ())
        ):
            options["blank_lines"] = "auto"
        if options.get("group") == "all":
            options.update(group="none", spacing="rows")


def upgrade_session(session: Part, datasets: Sequence[Dataset], version: int) -> None:
    for result in (run["result"] for run in session.get("runs", ())):
        if result["type"] == "series":
            # So that running it again gives the same model.
            result["experiment"]["follow_trend"] = False
            chosen = result["predictor"].get("chosen", {})
            if version == 1 and "ensemble" in chosen:
                chosen["ensemble"]["warm_up"] = _FIRST_WARM_UP
            _upgrade_result(result, datasets[result["experiment"]["data"]])


def _upgrade_result(result: Part, data: Dataset) -> None:
    old, experiment = result.pop("predictor"), result["experiment"]
    errors, persistence = result.pop("errors", None), result.pop("persistence_errors", None)
    predictor = Predictor.model_validate(_predictor(old.get("chosen", old), experiment))

    task = SeriesTask.model_validate(experiment["task"])
    if experiment["method"] == "persistence":
        task = task.for_persistence()
    series = task.preparation.select(data)
    training = record_of(series, task.columns).head(task.split(len(series)))
    if task.framing != Framing():
        method = Prepared(framing=task.framing, method=predictor.method)
        predictor = Predictor(method=method, frame=Frame.learn(task.framing, training, False), rule=predictor)

    model = dict(Model.of(predictor, training))
    if errors is not None and persistence is not None:
        model["skill"] = {"errors": _errors(errors), "persistence": _errors(persistence)}
    if old["type"] == "auto":
        result["held_out"] = _errors(old["errors"])
    if pair := old.get("runner_up"):
        model["kernel_set"] = {"type": "kernels", "embedding": pair[0], "machine": pair[1]}
    result["model"] = model


def _errors(old: Part) -> Part:
    typical = _array(old["half_widths"])[_LEVEL_OF_NINE_IN_TEN] / TYPICAL_DEVIATIONS
    return {name: part for name, part in old.items() if name != "half_widths"} | {"typical": typical}


def _predictor(old: Part, experiment: Part) -> Part:
    kind = old["type"]
    if kind == "kernels":
        settings, count = old["machines"][0]["settings"], len(_array(old["rows"]))
        pairs = experiment["pairs"] if experiment["method"] == "kernels" else {"count": max(count, 2)}
        method = {"embedding": old["embedding"], "pairs": pairs, "machine": settings, "follow_trend": False}
        rule = {name.replace("machines", "solved"): part for name, part in old.items()}
        return {"method": method | {"type": kind}, "rule": rule}
    if kind == "neighbours":
        settings = {"type": kind, "dimension": old["embedding"]["dimension"], "count": old["count"]}
        return {"method": settings, "rule": settings | {"library": old["library"]}}
    if kind == "linear":
        return _linear(old)
    framing = {"stride": old["frame"]["stride"], "difference": int(old["frame"]["differenced"])}
    method, rule = _ensemble(old["ensemble"]) if kind == "ensemble" else ({"type": "equations"}, old["flow"])
    frame = {"framing": framing, "scaler": old["frame"]["scaler"]}
    return {"method": method | {"framing": framing}, "frame": frame, "rule": rule | {"type": kind}}


def _linear(old: Part) -> Part:
    name = old["name"]
    if "ersistence" not in name:
        season = int(name.rpartition(" ")[2]) if "season" in name else None
        return {"method": {"type": "autoregression", "season": season}, "rule": old}
    seasonal = {"type": "seasonal", "period": int(name.rpartition(" ")[2])} if "period" in name else None
    return {"method": seasonal or {"type": "persistence"}, "rule": old | {"largest_step": None}}


def _ensemble(old: Part) -> tuple[Part, Part]:
    """How the series was cleaned was not stored, so the method fits its machines to the series itself."""
    machines, members = zip(*map(_member, old["members"]), strict=True)
    noise = None if old.get("noise") is None else {"noise": np.sqrt(_array(old["noise"])).tolist()}
    method = {"type": "ensemble", "members": machines, "combination": old["combination"], "filter": noise}
    return method, old | {"members": members}


def _member(old: Part) -> tuple[Part, Part]:
    channels = len(_array(old["least_variance"]))
    if old["type"] == "chebyshev":
        size = {"lags": len(_array(old["middle"])) // channels}
        machine = {
            "type": "chebyshev",
            "features": max(old["orders"]["shape"][0], 2),
            "ratio": old["dividing"] > 0,
        }
        return machine | size, size | {"centre": np.zeros(channels), "regression": old, "changes": True}
    design = old["design"]
    metric, centre = _array(design["metric"]), _array(design["centre"])
    shape: Any = TypeAdapter(AnyRadialKernel).validate_python(design["shape"])
    kernel = shape.with_metric(metric).replace(mirrored=design["mirrored"])
    prior, size = (
        {"kernel": kernel, "linear": design["linear"], "ridge": design["ridge"]},
        {"lags": len(metric) // channels},
    )
    regression = {name: old[name] for name in ("points", "dual", "primal", "least_variance")}
    kind = {"type": "gaussian-process"}
    machine = kind | size | prior | {"centre": centre.tolist() if design["mirrored"] else None}
    return machine, size | {"centre": centre, "regression": kind | regression | {"prior": prior}}


def _array(stored: Part) -> Floats:
    array: Floats = TypeAdapter(StoredFloats).validate_python(stored)
    return array
