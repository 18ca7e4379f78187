#!/usr/bin/env bats
# Completion: what the commands answer, and what a tab does in real shells.

bats_require_minimum_version 1.5.0

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    share=$(dirname "$(command -v grabar)")/../share
}

offers() {
    "$1" --complete "${@:2}" | cut -f1 | xargs
}

# Types lines into the shell $1 after the line $2. Each gets a tab, and is then echoed, not run.
expect_completions() {
    mkdir 'my photos' && touch tuned.safetensors
    local typed=(
        'grabar tim' 'grabar timeline'
        'grabar help pa' 'grabar help pano'
        'grabar data shu' 'grabar data shuffle'
        'grabar-model export --ne' 'grabar-model export --net'
        'grabar compose --method tr' 'grabar compose --method transparent'
        'grabar-compose --method=tr' 'grabar-compose --method=transparent'
        'grabar-infer -qm sc' 'grabar-infer -qm scene'
        'grabar-infer -m tu' 'grabar-infer -m tuned.safetensors'
        'grabar-infer --model=tu' 'grabar-infer --model=tuned.safetensors'
        'grabar-infer --frames 0:9 my' 'grabar-infer --frames 0:9 my photos'
        'grabar-infer image=my' 'grabar-infer image=my photos'
        'grabar-track --dictionary 5x5_2' 'grabar-track --dictionary 5x5_250'
        'grabar-infer -j tu' 'grabar-infer -j tu'
        'grabar-infer --keep pred,co' 'grabar-infer --keep pred,composite'
        'grabar-render --at 1,2,3 wal' 'grabar-render --at 1,2,3 walkie-talkie'
    )
    echo "$2" >keys
    for ((i = 0; i < ${#typed[@]}; i += 2)); do
        printf '%s\t\001echo >>got \n' "${typed[i]}" >>keys
        echo "${typed[i + 1]}" >>wanted
    done
    echo exit >>keys
    HOME=$PWD SHELL=/bin/sh TERM=xterm timeout 120 script -qc "$1" /dev/null <keys >log
    sed 's,/$,,' got | diff wanted -
}

@test "a tab completes in bash" {
    expect_completions 'bash --norc -i' \
        ". /usr/share/bash-completion/bash_completion; . '$share/completion.bash'"
}

@test "a tab completes in zsh" {
    mkdir functions && cp "$share/completion.zsh" functions/_grabar
    expect_completions 'zsh -fi' \
        "bindkey -e; fpath=(\$PWD/functions \$fpath); autoload compinit; compinit -uD"
}

@test "every command offers the options of its --help" {
    for command in $(offers grabar '' | cut -d' ' -f2-); do
        actions=$(grabar "$command" --help | sed -n '/^Actions:/,/^$/s/^  \([a-z]*\) .*/\1/p' | xargs)
        [ -z "$actions" ] || [ "$(offers grabar "$command" '')" = "words $actions" ]
        # shellcheck disable=SC2086
        set -- "$command" ${actions%% *}
        options=$(grabar "$@" --help | sed -n 's/^  \(-., \|    \)\(--[a-z0-9-]*\).*/\2/p' | xargs)
        [ "$(offers grabar "$@" -)" = "words $options" ]
    done
}

@test "what is offered depends on the place in the line" {
    [ "$(offers grabar-model info '')" = "files hand scene" ]
    [ "$(offers grabar-track --hold ph)" = "files phone" ]
    [ "$(offers grabar-render phone ph)" = files ]
    [ "$(offers grabar-infer -mhand sc)" = files ]
    [ "$(offers grabar-infer -- --mo)" = files ]
    [ "$(offers grabar-infer -o)" = "words -o" ]
    [ "$(offers grabar-render --at '')" = words ]
    [ "$(offers grabar-synth '')" = words ]
    [ "$(offers grabar-synth --objects all,pis)" = "words all,pistol" ]
    [ "$(offers grabar-label --objects pis)" = "words pistol" ]
    [ "$(offers grabar-infer --no-such=x)" = words ]
}

@test "a tab runs no program of another's" {
    printf '#!/bin/sh\ntouch ran\n' >grabar-other && chmod +x grabar-other
    PATH=$PWD:$PATH grabar --complete other ''
    [ ! -e ran ]
}
