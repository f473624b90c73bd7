"""`mklgui forecast`."""


def rerun() -> None:
    raise NotImplementedError
