# PyInstaller's recipe for Linux, Windows and macOS. Run it through build_bundle.py.
import os
import re
import sys
from itertools import chain
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules, copy_metadata

HERE = Path(SPECPATH)
ROOT = HERE.parent
sys.path[:0] = [str(ROOT), str(HERE)]

from licences import write_licences
from mklgui import __version__
from mklgui.publishing.methods import LIBRARIES

ICON = str(ROOT / "resources" / "icons" / "mklgui.png")

# Optional imports of our libraries that mklgui never reaches: other solvers, plotters and test tools.
UNUSED_MODULES = """
    IPython PIL PySide6.QtDBus PySide6.QtNetwork PySide6.QtQml PySide6.QtQuick PySide6.QtUiTools _pytest click
    dask distributed fsspec highspy hypothesis jinja2 joblib matplotlib mypy openpyxl osqp pydantic.mypy
    pyqtgraph.examples pyqtgraph.opengl pytest readline scs setuptools sklearn sparsediffpy sqlite3
    statsmodels tkinter yaml
""".split()
UNUSED_FILES = re.compile(
    r"translations|egldeviceintegrations|xcbglintegrations|wayland-graphics|platformthemes/libqgtk|generic/"
    r"|libq(eglfs|linuxfb|minimalegl|vkkhr|vnc|pdf|tiff|webp)|Qt6(EglF|Network|Pdf|Qml|Quick|VirtualK)|opengl32sw"
    # What only the GTK theme plugin needs, where the build machine has it.
    r"|^lib(atk|atspi|cairo|epoxy|gdk|gio|gmodule|gobject|gtk|pango|pixman)"
)
VISUAL_C = re.compile(r"vcruntime|msvcp|vcomp|concrt", re.IGNORECASE)

# PyInstaller leaves these out, to suit the machine's graphics drivers. mklgui uses no driver, and without
# them Qt would not load on a bare machine, even to draw a figure off screen.
GRAPHICS_LIBRARIES = ("libEGL.so.1", "libGL.so.1", "libGLX.so.0", "libGLdispatch.so.0", "libxcb.so.1")
graphics = []
if sys.platform == "linux":
    from PyInstaller.depend.bindepend import resolve_library_path

    graphics = [(resolve_library_path(name), ".") for name in GRAPHICS_LIBRARIES]

analysis = Analysis(
    [str(HERE / "entry.py")],
    pathex=[str(ROOT)],
    binaries=graphics,
    # Reports name these libraries' versions.
    datas=[(str(ROOT / "resources"), "mklgui/resources"), *chain(*map(copy_metadata, LIBRARIES))],
    # Commands are imported by name, and scipy loads its parts on first use.
    hiddenimports=[
        *collect_submodules("mklgui", filter=lambda name: "__main__" not in name),
        "scipy.linalg",
    ],
    excludes=UNUSED_MODULES,
)
binaries, datas = (
    [entry for entry in entries if not UNUSED_FILES.search(Path(entry[0]).as_posix())]
    for entries in (analysis.binaries, analysis.datas)
)
if sys.platform == "win32":
    # Windows 10 has its own C runtime, and nothing else of the build machine's system belongs here either.
    binaries = [
        (name, source, kind)
        for name, source, kind in binaries
        if not re.match(r"ucrtbase|api-ms-win-", Path(name).name, re.IGNORECASE)
        and (VISUAL_C.match(Path(name).name) or not Path(source).is_relative_to(os.environ["SYSTEMROOT"]))
    ]
write_licences(Path(workpath) / "THIRD-PARTY-LICENCES.txt", [source for _, source, _ in binaries])
modules = PYZ(analysis.pure)


def program(name, console):
    icon = None if sys.platform == "linux" else ICON
    return EXE(modules, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)


# Windows and macOS tell programs with a terminal from those without, so they get one of each.
programs = [program("mklgui", console=True)]
if sys.platform != "linux":
    programs.append(program("mklgui-window", console=False))
folder = COLLECT(*programs, binaries, datas, name="mklgui")

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="mklgui.app",
        icon=ICON,
        version=__version__,
        info_plist={"CFBundleExecutable": "mklgui-window", "NSHighResolutionCapable": True},
    )
