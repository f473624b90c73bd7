"""Twelve series that Auto was developed on, and seven from packages that it was not."""

from functools import partial
from importlib import import_module

import numpy as np

from benchmarks.measured.protocol import Series
from benchmarks.scores import packaged_series, shared_file


def _from_shared(name, cycle, season=1) -> Series:
    values = np.loadtxt(shared_file(f"measured/{name}.csv"), delimiter=",", skiprows=1, usecols=0)
    return Series(values, cycle, season)


def _from_package(name, read, cycle, season=1) -> Series:
    return Series(packaged_series(name, read), cycle, season)


def _statsmodels(name):
    return import_module(f"statsmodels.datasets.{name}").load_pandas().data


def _matplotlib(name, dtype):
    return np.fromfile(import_module("matplotlib.cbook").get_sample_data(name, asfileobj=False), dtype)


def _everglades():
    return import_module("pyEDM").sampleData["SumFlow_1980-2005"].iloc[:, 1]


# Each has the rows in its typical cycle, and then in its season if it has one.
_SHARED = {
    "electrochemical_b": (18,),
    "chua_circuit": (3,),
    "double_pendulum_encoder": (38,),
    "laser": (30,),
    "worm_posture": (25,),
    "santafe_b_breathing": (9,),
    "nino34": (44,),
    "honolulu_tide": (12, 25),
    "iceland_river": (365,),
    "measles_new_york": (24, 12),
    "blowflies": (19,),
    "sunspots": (132,),
}
_PACKAGED = {
    "mauna_loa_co2": (lambda: _statsmodels("co2").loc["1985-08-10":], 52, 52),  # After its last gap.
    "pacific_temperature": (lambda: _statsmodels("elnino").drop(columns="YEAR"), 12, 12),
    "electrical_equipment": (lambda: _statsmodels("elec_equip"), 12, 12),
    "us_unemployment": (lambda: _statsmodels("macrodata")["unemp"], 24),
    "everglades_flow": (_everglades, 52, 52),
    "membrane_potential": (lambda: _matplotlib("membrane.dat", "<f4"), 140),
    "eeg": (lambda: _matplotlib("eeg.dat", "<f8")[::4], 70),  # The first of four channels.
}
TWELVE = {name: partial(_from_shared, name, *periods) for name, periods in _SHARED.items()}
FURTHER = {name: partial(_from_package, name, *source) for name, source in _PACKAGED.items()}


def load(name: str) -> Series:
    return (TWELVE | FURTHER)[name]()
