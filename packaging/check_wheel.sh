#!/usr/bin/env bash
# Build the sdist and the wheel into dist/. Install the wheel, then the last commit by its git URL, and check each.
set -euo pipefail
cd "$(dirname "$0")/.."
source packaging/environment.sh

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
python=$folder/venv/bin/python
install=("$python" -m pip install --quiet --disable-pip-version-check --no-compile --constraint constraints.txt)

if [[ $(uname) == Linux ]]; then
    install_system_libraries
fi
"$(find_python)" -m venv "$folder/venv"
install_cpu_torch "$python" constraints.txt
"${install[@]}" build
"$python" -m build --outdir "$folder/dist"

for source in "$folder"/dist/*.whl "git+file://$PWD@$(git rev-parse HEAD)"; do
    echo "== $source"
    "$python" -m pip uninstall --quiet --yes sleepviewer 2>/dev/null
    "${install[@]}" "$source"
    "$python" packaging/check.py "$folder/venv/bin/sleepviewer"
done
mkdir -p dist
cp "$folder"/dist/* dist
