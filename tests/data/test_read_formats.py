"""WAV, archives, HDF5, NetCDF and TDMS, each written here by its own library."""

import gzip
import wave
import zipfile

import h5py
import numpy as np
import pytest
from nptdms import ChannelObject, TdmsWriter
from scipy.io import netcdf_file, savemat

from mklgui.core.errors import Refusal
from mklgui.data import Ambiguous, ReadOptions, read_dataset
from mklgui.data.reading import record

VALUES = np.sin(np.arange(60) / 1.7 + 0.3).round(3)
CSV = ("t,x\n" + "".join(f"{i},{v}\n" for i, v in enumerate(VALUES))).encode()


def check(path, expected, step, unit="", **options):
    data = read_dataset(path, ReadOptions(**options))
    np.testing.assert_allclose(data.column(data.preferred).values, expected, atol=1e-6)
    assert (data.time.step_text, data.column(data.preferred).unit) == (step, unit)
    return data


def zipped(path, **files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_wav_of_each_depth_is_in_fractions_of_full_scale(tmp_path, width):
    scale = 2 ** (8 * width - 1)
    codes = np.rint(np.c_[VALUES[::-1], VALUES] * scale / 2).astype(int)
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((2, width, 8000, 0, "NONE", ""))
        file.writeframes(
            b"".join(
                (c + 128 * (width == 1)).to_bytes(width, "little", signed=width > 1)
                for c in codes.ravel().tolist()
            )
        )
    check(tmp_path / "a.wav", codes[:, 1] / scale, "0.000125 s", column="2")


def test_packed_files_read_like_plain_ones(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(CSV[:100]) + gzip.compress(CSV[100:]))
    check(tmp_path / "a.gz", VALUES, "1")
    savemat(tmp_path / "a.mat", {"x": VALUES, "fs": 4})
    check(
        zipped(
            tmp_path / "a.zip", a=(tmp_path / "a.mat").read_bytes(), **{"README": "1", "__MACOSX/._a": "2"}
        ),
        VALUES,
        "0.25 s",
    )
    with pytest.raises(Ambiguous) as asked:
        read_dataset(path := zipped(tmp_path / "b.zip", one=CSV, two=CSV))
    assert (asked.value.setting, asked.value.choices) == ("member", ("one", "two", "all"))
    assert check(path, np.tile(VALUES, 2), "1", member="all").recordings == ("one", "two")


def test_what_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(record, "MOST_BYTES", 20_000)
    (tmp_path / "a.gz").write_bytes(gzip.compress(CSV * 100))
    (tmp_path / "b.gz").write_bytes(gzip.compress(CSV * 100) + gzip.compress(CSV))
    np.savez_compressed(tmp_path / "a.npz", x=np.zeros(10_000))
    savemat(tmp_path / "a.mat", {"x": np.zeros(10_000)}, do_compression=True)
    zipped(tmp_path / "a.zip", a=CSV * 100)
    for path in tmp_path.iterdir():
        with pytest.raises(Refusal, match="unpacks to more than the limit"):
            read_dataset(path)


def test_a_vast_hdf5_array_is_refused_unread(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("x", (10**11,), "f8", chunks=(1000,))
    with pytest.raises(Refusal, match="more than the limit"):
        read_dataset(tmp_path / "a.h5")


def test_hdf5_groups_are_trials_with_their_step_and_unit(tmp_path):
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        file.attrs["sampling_rate"] = 250.0
        for name, values in ("a", VALUES), ("b", -VALUES):
            file.create_dataset(f"{name}/x", data=values, compression="gzip").attrs["units"] = "mV"
    with pytest.raises(Ambiguous, match="2 groups"):
        read_dataset(path)
    check(path, -VALUES, "0.004 s", "mV", sheet="b")
    assert check(path, np.r_[VALUES, -VALUES], "0.004 s", "mV", sheet="all").starts == (0, 60)


def test_an_hdf5_table_and_links_to_other_files(tmp_path):
    (tmp_path / "other.bin").write_bytes(VALUES.tobytes())
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        file["log"] = np.rec.fromarrays([np.arange(60) / 4, VALUES], names="time,level")
        file.create_dataset("far", (60,), "f8", external=[(tmp_path / "other.bin", 0, 480)])
    assert check(path, VALUES, "0.25").names == ("time", "level")


def test_matlab_7_3(tmp_path):
    def save(**extra):
        with h5py.File(path, "w", userblock_size=512) as file:
            for name, values, kind in (
                ("x", VALUES[None], "double"),
                ("fs", [[4.0]], "double"),
                ("who", np.full((40, 1), 65), "char"),
            ):
                file.create_dataset(name, data=values).attrs["MATLAB_class"] = np.bytes_(kind)
            file["who"].attrs.update(extra)
        path.write_bytes(b"MATLAB 7.3" + path.read_bytes()[10:])

    path = tmp_path / "a.mat"
    save()
    check(path, VALUES, "0.25 s")
    save(MATLAB_class="datetime", MATLAB_object_decode=3)
    with pytest.raises(Refusal, match=r"MATLAB datetime.*writetable"):
        read_dataset(path)


@pytest.mark.parametrize("version", [3, 4])
def test_netcdf_has_dates_gaps_and_packed_values(tmp_path, version):
    packed = np.where(np.arange(60) == 7, -1234, np.rint(VALUES * 1000)).astype("i2").reshape(60, 1)
    variables = {
        "time": (("time",), 6.0 * np.arange(60), {"units": "hours since 2020-01-01 00:00:00"}),
        "lat": (("lat",), np.array([51.5]), {}),
        "air": (
            ("time", "lat"),
            packed,
            {
                "units": "K",
                "_FillValue": np.int16(-1234),
                "scale_factor": np.float64(0.001),
                "add_offset": np.float64(280),
            },
        ),
    }
    with (h5py.File if version == 4 else netcdf_file)(tmp_path / "a.nc", "w") as file:
        for name, (dimensions, values, attributes) in variables.items():
            if version == 4:
                file.create_dataset(name, data=values).attrs.update(attributes)
                continue
            if name in dimensions:
                file.createDimension(name, len(values))
            (variable := file.createVariable(name, values.dtype, dimensions))[:] = values
            for key, value in attributes.items():
                setattr(variable, key, value)
    data = check(tmp_path / "a.nc", np.where(np.arange(60) == 7, np.nan, 280 + VALUES), "6 hours", "K")
    assert data.time.labels([60]) == ["2020-01-16 00:00:00"]


def test_tdms_channels_keep_their_own_step(tmp_path):
    with TdmsWriter(path := tmp_path / "a.tdms") as writer:
        writer.write_segment(
            [
                ChannelObject("rig", "force", VALUES, {"wf_increment": 2e-5, "unit_string": "N"}),
                ChannelObject("rig", "heat", -VALUES, {"wf_increment": 0.5}),
            ]
        )
    with pytest.raises(Ambiguous, match="in step"):
        read_dataset(path)
    check(path, VALUES, "20 µs", "N", column="force")
    check(path, -VALUES, "0.5 s", sheet="heat")


@pytest.mark.parametrize(
    "start", [b"RIFF", b"TDSm", b"\x89HDF\r\n\x1a\n", b"CDF\x01", b"\x1f\x8b", b"MATLAB 5"]
)
def test_a_damaged_file_is_refused(tmp_path, start):
    (tmp_path / "a").write_bytes(start + np.random.default_rng(0).bytes(300))
    with pytest.raises(Refusal):
        read_dataset(tmp_path / "a")
