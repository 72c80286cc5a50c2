"""The `git` that steps find first. With it, `git mv` moves any folder, also on an overlay."""

from pathlib import Path

_SCRIPT = r"""#!/bin/sh
here=${0%/*}:
case $PATH in *"$here"*) PATH=${PATH%%"$here"*}${PATH#*"$here"} ;; esac
# Find the subcommand, and gather the options before it in variables.
options= count=0 takes= start=.
for word; do
    case $takes,$word in
    -C,/*) start=$word takes= ;;
    -C,*) start=$start/$word takes= ;;
    -*,*) takes= ;;
    ,-C | ,-c | ,--git-dir | ,--work-tree | ,--namespace | ,--config-env) takes=$word ;;
    ,-*) ;;
    *) break ;;
    esac
    count=$((count + 1))
    eval "option$count=\$word"
    options="$options \"\$option$count\""
done
[ $# -gt $count ] && [ "$word" = mv ] || exec git "$@"
shift $((count + 1))
move() { eval "git $options mv \"\$@\""; }
if ! move --dry-run "$@" >/dev/null 2>&1; then
    move --sparse --dry-run "$@" >/dev/null 2>&1 || { move "$@"; exit; }
    set -- --sparse "$@"
fi
# An overlay renames only a folder that this command has made, and mv makes one by copying.
folder=
for word; do
    if [ -d "$folder" ] && [ ! -L "$folder" ] && [ ! -e "$folder/.git" ]; then
        mv -- "$folder" "$folder.$$.moving" && mv -- "$folder.$$.moving" "$folder" || exit
    fi
    case $word in -n | --dry-run) break ;; esac
    case $word in /*) folder=${word%/} ;; *) folder=$start/${word%/} ;; esac
done
move "$@"
"""


def install_wrapper(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    (folder / "git").write_text(_SCRIPT)
    (folder / "git").chmod(0o755)
