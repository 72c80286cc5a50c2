"""The `git` that steps find first. With it, `git mv` moves any folder, also on an overlay."""

from pathlib import Path

_SCRIPT = """#!/bin/sh
here=${0%/*}:
case $PATH in *"$here"*) PATH=${PATH%%"$here"*}${PATH#*"$here"} ;; esac
[ "$1" = mv ] || exec git "$@"
shift
if ! git mv --dry-run "$@" >/dev/null 2>&1; then
    git mv --sparse --dry-run "$@" >/dev/null 2>&1 || exec git mv "$@"
    set -- --sparse "$@"
fi
# An overlay renames only a folder that this command has made, and mv makes one by copying.
folder=
for word; do
    if [ -d "$folder" ] && [ ! -L "$folder" ] && [ ! -e "$folder/.git" ]; then
        mv -- "$folder" "$folder.$$.moving" && mv -- "$folder.$$.moving" "$folder" || exit
    fi
    case $word in -n | --dry-run) break ;; esac
    folder=${word%/}
done
exec git mv "$@"
"""


def install_wrapper(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    (folder / "git").write_text(_SCRIPT)
    (folder / "git").chmod(0o755)
