#!/usr/bin/env bats
# Installs the last commit, from a clone and as a package, and uses each as an ordinary user.
# It really installs the package for a moment, which is why it is not among scripts/test's suites.
# shellcheck disable=SC2016 # the user's shell expands those

bats_require_minimum_version 1.5.0

setup_file() {
    export place prefix source
    place=$(mktemp -d)
    chmod 755 "$place"
    prefix="$place/it's my prefix"
    git -c advice.detachedHead=false clone -q --depth 1 "file://$(git rev-parse --show-toplevel)" "$place/clone"
    make -C "$place/clone"
    touch "$place/built"
    (umask 077 && make -C "$place/clone" install PREFIX="$prefix")
    # Nothing is left where it was built, and only we may look where it went.
    source=$BATS_FILE_TMPDIR/clone
    mv "$place/clone" "$source"
    # The package is made while the first tests run, and holds this lock until then.
    exec 9>"$place/packing" && flock 9
    make -C "$source" deb >&9 2>&1 3>&- &
    exec 9>&-
}

teardown_file() {
    [ ! -e "$place/packaged" ] || as_root dpkg --purge grabar
    flock "$place/packing" rm -rf "$place"
}

setup() {
    cd "$(mktemp -dp "$place")" && chmod 777 .
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Runs the script $1, with only the variables that follow it.
as_user() {
    local drop=()
    ((EUID != 0)) || drop=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    "${drop[@]}" env -i HOME="$PWD" PATH=/usr/bin:/bin "${@:2}" bash -euo pipefail -c "$1"
}

as_user_of_prefix() {
    as_user "$1" PATH="$prefix/bin:/usr/bin:/bin" PKG_CONFIG_PATH="$prefix/lib/pkgconfig" \
        XDG_DATA_DIRS="$prefix/share"
}

# With eval, the flags may hold a path with spaces.
FLAGS='eval "flags=($(pkg-config --cflags --libs grabar))"'

MAIN_JOB='
    grabar synth -n 8 --seed 77 -o tuples
    grabar infer tuples | grabar odsc --json | jq -e ".odsc > .hand_in_front + 0.1"
    grabar-infer tuples --frames 0 | grabar-compose -o grabbed.png
    grabar-synth -n 4 --size 64 | grabar-train --size 32 --steps 2 --batch 2 -o my.safetensors
    mpirun -n 2 --oversubscribe --mca pml ob1 --mca btl self,vader --timeout 100 \
        grabar-train tuples --size 32 --steps 2 --batch 2 -o ranks.safetensors
    grabar-infer tuples --frames 0 -m my.safetensors | grabar-odsc
    grabar-infer tuples --frames 0 -m scene --samples 1 | grabar-data sheet -o sheet.png
    man -w grabar-infer grabar-sample libgrabar
    grabar-fetch-backbone --help
    grabar-mediapipe-joints --help >joints.txt 2>&1 || grep "pip install" joints.txt
    set +eu
    . /usr/share/bash-completion/bash_completion
    __load_completion grabar-infer && complete -p grabar-infer | grep _grabar'

# The second frame is the first with noise, so the pixels agree only if both ways smooth alike.
EXAMPLE="$FLAGS"'
    cc -std=c11 -Wall -Wextra -Werror grab.c "${flags[@]}" -o grab
    grabar-synth -n 2 --seed 77 --size 640x480 -o pair
    mkdir image object
    images=(pair/*.image.*) objects=(pair/*.object.png)
    convert "${images[0]}" -write image/0.bmp -fill grey -colorize 2 image/1.bmp
    convert "${images[1]}" image/2.bmp
    for i in 0 1 2; do
        cp "${objects[i / 2]}" object/$i.png
        convert image/$i.bmp -depth 8 rgb:- && convert object/$i.png -depth 8 rgba:-
    done | ./grab >got.rgb
    pixels() {
        grabar-infer --image image --object object --clip $1 | grabar-compose $2 -o out --force
        convert out/*/*.composite.png -depth 8 rgb:-
    }
    pixels "" "" | cmp - got.rgb
    if pixels --no-smooth "" | cmp -s - got.rgb; then exit 1; fi'

extract_example() {
    sed -n '/^#include <err.h>/,/^}/p' "$source/man/libgrabar.3.scd" >grab.c
    chmod 644 grab.c
    [ "$(wc -l <grab.c)" -le 20 ]
}

@test "make install builds nothing after make" {
    [ -z "$(find "$source" -newer "$place/built" -type f ! -name '*.deb')" ]
}

@test "from a clone, the main job runs" {
    as_user_of_prefix "$MAIN_JOB"
}

@test "from a clone, the manual's C program gives the commands' pixels" {
    extract_example
    as_user_of_prefix "$EXAMPLE"
}

@test "the headers compile alone and together, and serve C++" {
    as_user_of_prefix "$FLAGS"'
        for header in "${PKG_CONFIG_PATH%/lib/*}"/include/grabar/*.h; do
            echo "#include <grabar/${header##*/}>" | tee -a all.h >"${header##*/}.c"
        done
        cc -std=c11 -Wall -Wextra -pedantic -Werror -fsyntax-only ./*.c all.h "${flags[@]}"
        echo "extern \"C\" {
            #include \"all.h\"
            }
            int main() { gr_error e; return !gr_compositor_new(\"hand\", 1, &e); }" >all.cc
        c++ -Wall -Wextra -Werror all.cc "${flags[@]}" && ./a.out'
}

@test "every *_free of the library takes NULL" {
    as_user_of_prefix "$FLAGS"'
        cd "${PKG_CONFIG_PATH%/lib/*}/include"
        includes=$(printf "#include <%s>\n" grabar/*.h)
        calls=$(grep -ohP "^void \Kgr_\w+_free(?=\()" grabar/*.h | sed "s/$/(NULL);/")
        cd - && [[ $calls == *gr_reel_free* ]]
        echo "$includes
            int main(void) { $calls }" >frees.c
        cc frees.c "${flags[@]}" -o frees && ./frees'
}

@test "make uninstall removes what make install added, and no more" {
    local where=(DESTDIR="$PWD/a stage" PREFIX=/opt/grabar)
    mkdir -p 'a stage'/opt/grabar/{bin,share/man/man7}
    touch 'a stage/opt/grabar/bin/grabar-of-my-own'
    find . | sort >"$BATS_TEST_TMPDIR/before"
    make -C "$source" install "${where[@]}"
    grep -x prefix=/opt/grabar 'a stage/opt/grabar/lib/pkgconfig/grabar.pc'
    # As an upgrade does, this one lacks files of the one before.
    make -C "$source" install "${where[@]}" HELPERS= PAGES=
    make -C "$source" uninstall "${where[@]}"
    find . | sort | diff "$BATS_TEST_TMPDIR/before" -

    make -C "$source" install "${where[@]}" PAGES=
    touch 'a stage/opt/grabar/share/grabar/mine.safetensors'
    make -C "$source" uninstall "${where[@]}"
    [ "$(ls 'a stage/opt/grabar/share/grabar')" = mine.safetensors ]
    run ! make -C "$source" uninstall "${where[@]}"
    run ! make -C "$source" install PREFIX=relative
}

@test "from the package, the main job and the C program run, and removing it leaves nothing" {
    ! dpkg-query -W grabar 2>/dev/null || skip "grabar is installed here, and this would remove it"
    flock "$place/packing" cat "$place/packing"
    touch "$place/packaged"
    as_root dpkg --install "$source"/build/grabar_*.deb
    extract_example
    as_user "$MAIN_JOB"
    as_user "$EXAMPLE"
    as_user 'zsh -fc "autoload +X _grabar"'
    as_root dpkg --purge grabar
    rm "$place/packaged"
    [ -z "$(find /usr/{bin,lib,include,share} -maxdepth 1 -name '*grabar*')" ]
}
