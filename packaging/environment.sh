# shellcheck shell=bash
# The set-up that ./demo and ./test share. Source it in the project's folder. Each step skips what is already done.

# What Qt and LightGBM load from the system: the library, its Debian and Ubuntu package, and its Fedora package.
SYSTEM_LIBRARIES="
libEGL.so.1             libegl1             mesa-libEGL
libGL.so.1              libgl1              mesa-libGL
libX11-xcb.so.1         libx11-xcb1         libX11-xcb
libdbus-1.so.3          libdbus-1-3         dbus-libs
libfontconfig.so.1      libfontconfig1      fontconfig
libglib-2.0.so.0        libglib2.0-0        glib2
libgomp.so.1            libgomp1            libgomp
libxcb-cursor.so.0      libxcb-cursor0      xcb-util-cursor
libxcb-icccm.so.4       libxcb-icccm4       xcb-util-wm
libxcb-keysyms.so.1     libxcb-keysyms1     xcb-util-keysyms
libxcb-randr.so.0       libxcb-randr0       libxcb
libxcb-shape.so.0       libxcb-shape0       libxcb
libxcb-sync.so.1        libxcb-sync1        libxcb
libxcb-xfixes.so.0      libxcb-xfixes0      libxcb
libxkbcommon-x11.so.0   libxkbcommon-x11-0  libxkbcommon-x11
"

# set_up [EXTRA]: leave the project installed in .venv, with that extra of pyproject.toml.
set_up() {
    if [[ $(uname) == Linux ]]; then
        install_system_libraries
    fi
    make_environment
    install_packages "${1:-}"
}

install_system_libraries() {
    local present library debian fedora missing_debian=() missing_fedora=()
    present=$(PATH="$PATH:/sbin:/usr/sbin" ldconfig -p 2>/dev/null) || return 0
    while read -r library debian fedora; do
        if [[ $present != *"$library"* ]]; then
            missing_debian+=("$debian")
            missing_fedora+=("$fedora")
        fi
    done <<<"$SYSTEM_LIBRARIES"
    if [[ -z $(find /usr/share/fonts -name '*.[ot]t[fc]' -print -quit 2>/dev/null) ]]; then
        missing_debian+=(fonts-dejavu-core)
        missing_fedora+=(dejavu-sans-fonts)
    fi
    if ((${#missing_debian[@]})); then
        install_system_packages "${missing_debian[*]}" "${missing_fedora[*]}" ||
            echo "Until then, the window and PDF reports may not work." >&2
    fi
}

# install_system_packages DEBIAN_NAMES FEDORA_NAMES: install them if that needs no password, or else say how.
install_system_packages() {
    local line
    if command -v apt-get >/dev/null; then
        line="apt-get update -q; DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends $1"
    elif command -v dnf >/dev/null; then
        line="dnf install -y $2"
    else
        echo "Install what Debian calls: $1" >&2
        return 1
    fi
    if ((EUID == 0)); then
        sh -c "$line" && return
    elif sudo -n true 2>/dev/null; then
        sudo -n sh -c "$line" && return
    fi
    printf "System packages are missing. Install them with:\n\n    sudo sh -c '%s'\n\n" "$line" >&2
    return 1
}

find_python() {
    local python
    for python in ${PYTHON:+"$PYTHON"} python3.11 python3 python3.12 python3.13 python3.14 python; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    return 1
}

make_environment() {
    # A first attempt that failed leaves a Python without pip, and an upgrade of the system a dead link.
    [[ -x .venv/bin/python && -x .venv/bin/pip ]] && return
    local python
    if ! find_python >/dev/null && [[ $(uname) == Linux ]]; then
        install_system_packages "python3 python3-venv" python3 || true
    fi
    if ! python=$(find_python); then
        echo "Sleepviewer needs Python 3.11 or newer. Install it, or name it: PYTHON=/path/to/python $0" >&2
        return 1
    fi
    if ! "$python" -c 'import ensurepip' 2>/dev/null; then
        install_system_packages "$("$python" -c 'import sys; print("python3.%d-venv" % sys.version_info[1])')" python3-pip
    fi
    echo "Making .venv with $("$python" --version)"
    [[ -x .venv/bin/python ]] || rm -rf .venv
    "$python" -m venv .venv
}

install_packages() {
    local extra=$1 wanted
    # The installed commands hold the folder's path, so a move calls for a new install too.
    wanted=$({ pwd -P && cat pyproject.toml constraints.txt; } | cksum)
    if ! grep -qs "^$wanted $extra" .venv/installed; then
        echo "Installing Sleepviewer and its packages into .venv. The first time takes a few minutes."
        install_cpu_torch .venv/bin/python constraints.txt
        .venv/bin/python -m pip install --quiet --disable-pip-version-check \
            --constraint constraints.txt --editable ".${extra:+[$extra]}"
        # pip compiles what it installs, but not a checkout, whose first start would then be slow.
        .venv/bin/python -m compileall -q sleepviewer
        echo "$wanted $extra" >.venv/installed
    fi
}

# install_cpu_torch PYTHON PINS_FILE: on Linux, PyPI's torch brings gigabytes of CUDA that nothing here uses.
install_cpu_torch() {
    [[ $(uname) == Linux ]] || return 0
    local install=("$1" -m pip install --quiet --disable-pip-version-check --no-deps)
    local index=${TORCH_CPU_INDEX:-https://download.pytorch.org/whl/cpu} torch
    torch=$(grep '^torch==' "$2")
    # What is installed will do, then pip's own sources, and then PyTorch's index if it answers soon.
    "${install[@]}" --no-index "$torch" 2>/dev/null ||
        "${install[@]}" "$torch+cpu" 2>/dev/null ||
        "${install[@]}" --index-url "$index" --retries 0 --timeout 10 "$torch+cpu" 2>/dev/null ||
        echo "No CPU build of torch was found at $index, so PyPI's is installed, with several gigabytes of CUDA." >&2
}
