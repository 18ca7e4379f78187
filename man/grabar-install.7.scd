grabar-install(7)

# NAME

grabar-install - install grabar from its source, or as a package

# FROM THE SOURCE

```
scripts/deps        # on Debian or Ubuntu; elsewhere it names what is needed
make -j"$(nproc)"
sudo make install   # or, with no root: make install PREFIX=~/.local
```

_PREFIX_ is _/usr/local_ unless you give it, and _DESTDIR_ goes before it, for staging. It gets
the commands, the built-in models and their terms, this manual, completion, and
*libgrabar*(3) with its headers and pkg-config file. The commands find the rest by relative
paths, so the source may be deleted, and the nodes of a cluster may share the folder.

*make uninstall*, with the same _PREFIX_ and _DESTDIR_, removes what
_share/grabar/installed-files_ lists, and nothing else.

Training on several machines is built in if Open MPI is installed before *make*. _scripts/deps_
leaves that to you: install _libopenmpi-dev_. *make MPI=* builds without it. Nothing else uses it,
and a single process never loads it.

# AS A PACKAGE

```
scripts/deps && make -j"$(nproc)" deb
sudo apt install ./build/grabar_*.deb
```

The package has the same files, under _/usr_. It suits the release of Debian or Ubuntu on
which it was made. *sudo apt remove grabar* removes it.

# COMPLETION

A tab completes commands, actions, options, choices, built-in models and objects, and paths.
It works in a new shell after an install in _/usr_ or _/usr/local_: bash needs the
bash-completion package, and zsh *compinit*. For another _PREFIX_, add its line to _~/.bashrc_
or, before *compinit*, to _~/.zshrc_:

```
. PREFIX/share/bash-completion/completions/grabar
fpath+=(PREFIX/share/zsh/site-functions)
```

# SEE ALSO

*grabar*(1), *libgrabar*(3), *grabar-models*(7)
