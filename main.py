"""Runs mklgui from a checkout: `python main.py [FILE]`, or any command."""

from mklgui.cli import main

if __name__ == "__main__":
    main()
