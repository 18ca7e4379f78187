# Sets `root`, the folder to install in, and `record`, the list there of what was installed.
# Paths in the list are relative to the root, and those of folders end with a slash.
# shellcheck disable=SC2034

# Only some shells expand the tilde of PREFIX=~/.local.
PREFIX=${PREFIX/#\~\//"$HOME/"}
if [[ $PREFIX != /* ]]; then
    echo "PREFIX must be an absolute path, not '$PREFIX'" >&2
    exit 2
fi
PREFIX=${PREFIX%/}
DESTDIR=${DESTDIR:-}
root=${DESTDIR/#\~\//"$HOME/"}$PREFIX
record=share/grabar/installed-files
