"""One series, in each format that needs a library of its own."""

import gzip
import zipfile
from pathlib import Path

import h5py
from nptdms import ChannelObject, TdmsWriter
from scipy.io import netcdf_file, savemat, wavfile

from mklgui.core.arrays import Floats

RATE = 8


def write_samples(values: Floats, folder: Path) -> list[Path]:
    folder.mkdir()
    wavfile.write(folder / "a.wav", RATE, values)
    savemat(folder / "a.mat", {"x": values, "fs": RATE})
    with h5py.File(folder / "a.h5", "w") as file:
        file.create_dataset("x", data=values, compression="gzip").attrs["fs"] = RATE
    with netcdf_file(folder / "a.nc", "w") as file:
        file.createDimension("row", len(values))
        file.createVariable("x", "d", ("row",))[:] = values
        file.fs = RATE  # type: ignore[attr-defined]
    with TdmsWriter(folder / "a.tdms") as writer:
        writer.write_segment([ChannelObject("rig", "x", values, {"wf_increment": 1 / RATE})])
    (folder / "a.gz").write_bytes(gzip.compress((folder / "a.wav").read_bytes()))
    with zipfile.ZipFile(folder / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(folder / "a.wav", "a.wav")
    return sorted(folder.iterdir())
