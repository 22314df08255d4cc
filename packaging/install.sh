#!/bin/sh
# Add this folder's Sleepviewer to the user's menu and to ~/.local/bin. The folder stays where it is.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$HOME/.local/bin" "$data/applications" "$data/icons/hicolor/scalable/apps"
ln -sf "$here/sleepviewer" "$HOME/.local/bin/sleepviewer"
cp "$here/_internal/sleepviewer/resources/icons/sleepviewer.svg" "$data/icons/hicolor/scalable/apps/"
# A menu may not have ~/.local/bin on its path.
{
    grep -v '^Exec=' "$here/sleepviewer.desktop"
    printf 'Exec="%s" %%f\n' "$HOME/.local/bin/sleepviewer"
} >"$data/applications/sleepviewer.desktop"
echo "Sleepviewer is in the menu, and its command is $HOME/.local/bin/sleepviewer"
