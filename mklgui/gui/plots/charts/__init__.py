"""The charts of data and of runs. Building one needs no display and fits nothing."""
