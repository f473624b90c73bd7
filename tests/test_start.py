import subprocess
import sys

import pytest

import start


@pytest.mark.parametrize(
    ("machine", "message"),
    [
        (("3.10", "macOS", "arm64", "15.1"), "Python 3.11 to 3.14, and this is 3.10"),
        (("3.15", "Windows", "amd64", "10.0.22631"), "this is 3.15"),
        (("3.14t", "macOS", "arm64", "15.1"), "this is 3.14t"),
        (("3.12", "Windows", "arm64", "10.0.22631"), "Python for 64-bit Intel"),
        (("3.12", "macOS", "x86_64", "12.7.6"), "macOS 13 or later"),
        (("3.12", "Linux with glibc", "x86_64", "2.4"), "glibc 2.34 or later"),
        (("3.12", "Linux with musl", "x86_64", "1.2"), "not built for Linux with musl"),
    ],
)
def test_a_system_with_no_wheels_is_told_so(machine, message):
    assert message in start.obstacle(*machine)


def test_this_system_and_an_old_intel_mac_are_accepted():
    assert start.obstacle("3.11", *start.this_system()) is None
    assert start.obstacle("3.14", "macOS", "x86_64", "13.0") is None


@pytest.mark.parametrize("fault", ["removed", "upgraded"])
def test_an_environment_that_has_lost_its_python_is_made_anew(tmp_path, monkeypatch, fault):
    environment = tmp_path / "environment"
    python = environment / start.PYTHON.relative_to(start.ENVIRONMENT)
    # An upgraded Python looks for packages in a folder of another name, and so finds none.
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    commands = []
    monkeypatch.setattr(start, "ENVIRONMENT", environment)
    monkeypatch.setattr(start, "PYTHON", python)
    monkeypatch.setattr(start, "install_system_packages", lambda _: None)
    monkeypatch.setattr(start, "call", lambda *command: commands.append(command[2:4]))
    with monkeypatch.context() as patch:
        patch.setattr(start, "environment_works", lambda: True)
        start.prepare("app", {})
        start.prepare("app", {})
    if fault == "removed":
        python.unlink()
    start.prepare("app", {})
    assert commands == [("pip", "install"), ("venv", "--clear"), ("pip", "install")]
