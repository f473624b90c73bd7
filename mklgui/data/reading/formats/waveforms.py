"""Sampled signals that carry their own step: WAV, and National Instruments' TDMS."""

import io
import warnings

import numpy as np

from mklgui.core.errors import Refusal
from mklgui.data.reading.formats.arrays import Variable, table_from_variables
from mklgui.data.reading.formats.base import Format
from mklgui.data.reading.formats.groups import in_one_group
from mklgui.data.reading.record import Reading
from mklgui.data.reading.table import Table


class Wav(Format):
    label = "a WAV file"
    suffixes = ("wav",)
    signatures = (b"RIFF", b"RIFX", b"RF64")

    def read(self, raw: bytes, reading: Reading) -> Table:
        from scipy.io import wavfile

        try:
            with warnings.catch_warnings():
                # Recorders add chunks of their own, and leave the length wrong if they are interrupted.
                warnings.simplefilter("ignore", wavfile.WavFileWarning)
                rate, samples = wavfile.read(io.BytesIO(raw))
        except ValueError as error:
            raise Refusal(
                f"{reading.name} is damaged, or is not a plain PCM or floating-point WAV file."
            ) from error
        channels = (samples[:, None] if samples.ndim == 1 else samples).T
        reading.check_size(len(samples), len(channels))
        if samples.dtype.kind in "iu":
            # SciPy puts 24 bits at the top of 32, and 8 bits have their zero at 128.
            full_scale = 2.0 ** (8 * samples.dtype.itemsize - 1)
            channels = channels / full_scale - (samples.dtype.kind == "u")
            reading.note("The samples are given as fractions of full scale.")
        names = [f"channel {number}" for number in range(1, len(channels) + 1)]
        step = (("sample rate", f"{rate} Hz"),)
        return table_from_variables(
            [
                Variable(name, np.asarray(values), "", step)
                for name, values in zip(names, channels, strict=True)
            ],
            reading,
        )


class Tdms(Format):
    label = "a TDMS file"
    suffixes = ("tdms",)
    signatures = (b"TDSm",)

    def read(self, raw: bytes, reading: Reading) -> Table:
        from nptdms import TdmsFile

        variables = []
        for group in TdmsFile.read(io.BytesIO(raw)).groups():
            for channel in group.channels():
                reading.monitor.check()
                given = channel.properties
                step = f"{given.get('wf_increment')} {given.get('wf_xunit_string') or 's'}"
                settings = (("time step", step),) if "wf_increment" in given else ()
                unit = str(given.get("unit_string") or given.get("NI_UnitDescription") or "")
                if len(channel) and channel.dtype.kind in "fiubcM":
                    variables.append((group.name, Variable(channel.name, channel[:], unit, settings)))
        return table_from_variables(in_one_group(variables, reading), reading)
