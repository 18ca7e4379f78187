#!/usr/bin/env bats
# The dispatcher, and what the option parser does for every command.

bats_require_minimum_version 1.5.0

commands() {
    for source in "$BATS_TEST_DIRNAME"/../../cmd/grabar-*.c; do
        basename "$source" .c
    done
}

# A command's --help, and that of each of its actions.
whole_help() {
    "$1" --help
    for action in $("$1" --help | sed -n '/^Actions:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
        "$1" "$action" --help
    done
}

help_options() {
    whole_help "$1" | sed -n 's/^  \(-., \|    \)\(--[a-z0-9-]*\).*/\2/p' | sort -u
}

# The options that a page defines, at the start of a line.
page_options() {
    grep -E '^\*\\?-' "$BATS_TEST_DIRNAME/../../man/$1.${2:-1}.scd" | tr -d '\134' |
        grep -oE -- '--[a-z][a-z0-9-]*' | sort -u
}

# And those of the pages that it leaves some to.
shared_options() {
    page_options grabar
    case $1 in grabar-timeline | grabar-pano | grabar-view) page_options grabar-detections 5 ;; esac
    case $1 in grabar-view) page_options grabar-timeline ;; esac
}

@test "--help and the manual list the same options" {
    for command in $(commands); do
        undocumented=$(help_options "$command" | grep -vxFf <(page_options "$command" && shared_options "$command") || true)
        unknown=$(page_options "$command" | grep -vxFf <(help_options "$command") || true)
        [ -z "$undocumented$unknown" ] || wrong+="$command: undocumented: $undocumented; unknown: $unknown"$'\n'
    done
    wrong+=$(page_options grabar | grep -vxFf <(help_options grabar-data) || true)
    echo "$wrong"
    [ -z "$wrong" ]
}

# Each line names a command, and an option that an example gives it.
example_options() {
    sed -E 's/\\//g; s/\+\+$//' | sed -zE 's/\n[ \t]+(-[-a-z])/ \1/g' | sed -E "s/'[^']*'//g" |
        grep -oE 'grabar[- ][a-z]+ [^|;*`)]*' | awk '{ sub(/^grabar /, "grabar-") }
            { for (i = 2; i <= NF; i++) if ($i ~ /^-(-[a-z][a-z0-9-]*|[a-z])$/) print $1, $i }'
}

@test "every example of the README, the manual and --help gives options that exist" {
    cd "$BATS_TEST_TMPDIR"
    for command in $(commands); do
        whole_help "$command" | tee -a helps |
            sed -nE "s/^  (-(.), |    )(--[a-z0-9-]*).*/$command \3\n$command -\2/p"
    done >known
    cat helps "$BATS_TEST_DIRNAME"/../../{README.md,man/*.scd} | example_options |
        grep -wFf <(commands) | sort -u >used
    [ "$(wc -l <used)" -gt 100 ]
    run -1 grep -vxFf known used
}

@test "grabar lists and runs every command" {
    for command in $(commands); do
        grabar --help | grep "^  ${command#grabar-} "
        run -0 grabar "${command#grabar-}" --version
        [ "$output" = "$command $(grabar --version | cut -d' ' -f2)" ]
        grabar help "${command#grabar-}" | grep -A1 '^Examples:' | grep grabar
        run -2 "$command" --no-such-option
    done
}

@test "a mistyped word gets a suggestion" {
    run -2 grabar dtaa
    [[ $output == *"did you mean 'data'?" ]]
    run -2 grabar data shufle
    [[ $output == *"did you mean 'shuffle'?" ]]
    run -2 grabar data ls --frame 1
    [[ $output == *"did you mean '--frames'?" ]]
}

@test "a bad value is misuse, in one line" {
    for arguments in '-j 0' '-j two' '-j1.5' '-j' '--fps=nan' '--seed -1' '--quiet=1' '--frame-from x' \
        '-o --force' '--force --resume -o a' '--resume' '-o a.zip' '--mask-values 1' '--time-offset 1'; do
        # shellcheck disable=SC2086
        run -2 grabar-data shuffle missing $arguments
        [ "${#lines[@]}" -eq 1 ]
    done
}

@test "options may be bundled, attached, and mixed with operands" {
    run -1 grabar-data ls -qj2 missing --frames=0:1 --time-offset -1 --fps 2 -- --help
    [[ $output == *"cannot open 'missing'"* ]]
}

@test "a report that cannot be written is a failure" {
    run -1 sh -c 'grabar-data --help >/dev/full'
    [[ $output == *"No space left"* ]]
}

@test "two outputs cannot be one file under two names" {
    cd "$BATS_TEST_TMPDIR"
    run -2 grabar-odsc --worst a.png --per-sample ./a.png </dev/null
    run -2 grabar-train -o model --log ./model </dev/null
    run -2 grabar-train -o model --log a.png --plot ./a.png </dev/null
    run -2 grabar-timeline --detections boxes.json --export a.json --csv ./a.json </dev/null
    [[ $output == *"two outputs"* ]]
}
