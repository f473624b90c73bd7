"""The simulations that the menus offer by name."""

from mklgui.data import delayed, systems
from mklgui.data.dataset import Simulation

_PAPER_LORENZ = systems.Lorenz(sigma=16, rho=45.92, beta=4)

SYSTEM_PRESETS = {
    "Lorenz": Simulation(),
    "Lorenz (Zhang and Hu)": Simulation(system=_PAPER_LORENZ, step=0.02),
    "Hénon": Simulation(system=systems.Henon()),
    "Mackey-Glass, τ = 17": Simulation(system=delayed.MackeyGlass()),
    "Mackey-Glass, τ = 30": Simulation(system=delayed.MackeyGlass(tau=30)),
    "Mackey-Glass map (Zhang and Hu)": Simulation(system=delayed.MackeyGlassMap()),
    "Rössler": Simulation(system=systems.Rossler()),
    "Chua": Simulation(system=systems.Chua()),
    "Ikeda": Simulation(system=systems.Ikeda()),
    "Logistic": Simulation(system=systems.Logistic()),
    "Duffing": Simulation(system=systems.Duffing()),
    "Driven pendulum": Simulation(system=systems.Pendulum()),
    "Lorenz-96": Simulation(system=systems.Lorenz96()),
}
