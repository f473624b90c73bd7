#!/bin/sh
# Adds this copy of mklgui to your applications menu. Run it again if you move the folder.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
menu="${XDG_DATA_HOME:-$HOME/.local/share}/applications"
mkdir -p "$menu"
{
    grep -v -e '^Exec=' -e '^Icon=' "$here/mklgui.desktop"
    printf 'Exec="%s/mklgui" %%f\nIcon=%s/mklgui.png\n' "$here" "$here"
} > "$menu/mklgui.desktop"
echo "Added $menu/mklgui.desktop"
