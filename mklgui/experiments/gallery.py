"""The example sessions that come with the app, by title."""

from mklgui.core.resources import resource

GALLERY = {
    title: resource("examples", f"{name}.json")
    for name, title in {
        "lorenz": "Why Lorenz cannot be forecast for ever",
        "butterfly": "Lesson: the butterfly effect",
        "route": "Lesson: the route to chaos",
        "learned-route": "Lesson: the route to chaos, learned from five recordings",
        "henon-kernels": "Four kernel sets on the Hénon map",
        "noisy-rossler": "Rössler with noise, against the baselines",
        "sunspots": "Yearly sunspots: the next cycles",
        "co2": "Mauna Loa CO2: a trend and a season",
        "small-table": "Chebyshev kernels on a table of 16 rows",
    }.items()
}
