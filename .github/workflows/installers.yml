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
        include:
          # A Linux build needs a glibc as new as the one that made it, so it is made in Ubuntu 22.04.
          - { system: ubuntu-24.04, container: "buildpack-deps:jammy" }
          - { system: windows-2022 }
          - { system: macos-15 }
    runs-on: ${{ matrix.system }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - name: Keep the runner's own Pythons, which need its newer glibc, out of the container
        if: matrix.container
        run: echo AGENT_TOOLSDIRECTORY=/opt/tools >>"$GITHUB_ENV"
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install the libraries that the build carries, and torch without CUDA
        if: runner.os == 'Linux'
        run: |
          source packaging/environment.sh
          install_system_libraries
          install_cpu_torch python constraints.txt
      - name: Install OpenMP for LightGBM
        if: runner.os == 'macOS'
        run: brew install libomp
      - run: python -m pip install --constraint constraints.txt --editable ".[packaging]"
      - run: python packaging/bundle.py
      - uses: actions/upload-artifact@v4
        with:
          name: sleepviewer-${{ runner.os }}
          path: dist/sleepviewer-*
          if-no-files-found: error

  wheel:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: packaging/check_wheel.sh
      - uses: actions/upload-artifact@v4
        with:
          name: sleepviewer-wheel
          path: dist/sleepviewer-*
          if-no-files-found: error
