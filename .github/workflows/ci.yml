name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python start.py lint
      - run: pip install uv
      - run: python -m requirements.check

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python start.py test
      # The tests draw off screen, so the window is also opened on the system's own display.
      - if: runner.os == 'Linux'
        run: xvfb-run -a python start.py test tests/gui/window/test_launch.py
        env:
          QT_QPA_PLATFORM: xcb
      - if: runner.os != 'Linux'
        run: python start.py test tests/gui/window/test_launch.py
        env:
          QT_QPA_PLATFORM: ${{ runner.os == 'Windows' && 'windows' || 'cocoa' }}

  bundle:
    strategy:
      fail-fast: false
      matrix:
        # A Linux bundle runs only on systems at least as new as the one that built it.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python start.py bundle
      - uses: actions/upload-artifact@v4
        with:
          name: mklgui-${{ matrix.os }}
          path: dist/mklgui-*
