name: Installers

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  installer:
    strategy:
      fail-fast: false
      matrix:
        # A Linux build runs on systems as new as the one that made it, so that one is old.
        system: [ubuntu-22.04, windows-2022, macos-15]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install the libraries that the build carries
        if: runner.os == 'Linux'
        run: |
          source packaging/environment.sh
          install_system_libraries
      - name: Install OpenMP for LightGBM
        if: runner.os == 'macOS'
        run: brew install libomp
      - run: python -m pip install --constraint constraints.txt --editable ".[packaging]"
      - run: python packaging/bundle.py
      - name: Build the sdist, and the wheel from it
        if: runner.os == 'Linux'
        run: python -m build
      - uses: actions/upload-artifact@v4
        with:
          name: sleepviewer-${{ matrix.system }}
          path: dist/sleepviewer-*
          if-no-files-found: error
