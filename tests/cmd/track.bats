#!/usr/bin/env bats
# shellcheck disable=SC2016 # the $ are jq's

bats_require_minimum_version 1.5.0

# Six seconds at 10 frames a second: the grab is at frame 15, and the presses at 43 and 52.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    grabar-synth --scene grab -n 60 --size 400x300 >true.tar
    json <true.tar >true.json
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    clip=$BATS_FILE_TMPDIR/true.tar
}

json() {
    tar xO --wildcards '*.json' | jq -s .
}

track() {
    grabar-track --keep json "$@" | json
}

# Checks the samples on standard input; $true has those of the clip.
check() {
    jq -e --slurpfile all "$BATS_FILE_TMPDIR/true.json" '$all[0] as $true |
        def gap(a; b): [range(3) as $i | a[$i][3] - b[$i][3] | . * .] | add | sqrt;
        def events: map({frame} + .events[]);
        def near(a; b; most): a - b | fabs <= most;'"$1"
}

@test "a printed marker is found, at its distance" {
    grabar-track --print 7 --dictionary 4x4_50 -o marker.png
    convert marker.png -trim +repage -sample 60x60 -bordercolor white -border 30 photo.png
    track photo.png --dictionary DICT_4X4_50 --camera '600 600 59.5 59.5' --marker-size 0.1 |
        check '.[0] | .markers[0].id == 7 and near(.markers[0].corners[0][0]; 29.5; 0.2) and
            near(.pose[2][3]; 1; 0.01)'
    track photo.png --dictionary 4x4_50 | check '.[0] | (.markers | length) == 1 and .pose == null'
    run -1 grabar-track photo.png --marker-size 0.1 -o out.tar
    [[ $output == *"give --camera"* ]]
}

@test "the marker's pose is followed, the same on any number of threads" {
    track "$clip" -j1 >one
    track "$clip" -j3 | cmp - one
    check '.[15:] | all(.tracking == "seen" and gap(.pose; $true[.frame].marker_pose) < 0.01)' <one
}

@test "on the true layers, the object follows from a given frame and its button is pressed" {
    track "$clip" --hold phone --truth --grab 15 --release 58 >held
    # A touch takes two frames, and the thumb still hovers over the button for a while after it lifts.
    check 'events as $found | ($true | events) as $made | $found[-1] == {frame: 58, type: "release"} and
        ($found[:-1] | map(del(.frame))) == ($made | map(del(.frame))) and
        all(range(5); $found[.].frame - $made[.].frame | . >= 0 and . <= 2)' <held
    check '.[:58] | all(gap(.pose; $true[.frame].pose) < 0.012)' <held
}

@test "the grab is detected, with a marker or with landmarks" {
    for source in --id=0 --joints=own; do
        track "$clip" --hold phone --truth "$source" |
            check 'events | map(.type) == ["grab", "press", "lift", "press", "lift"] and near(.[0].frame; 15; 1)'
    done
}

@test "with the model, the whole chain makes a video of a grab" {
    grabar-data cat "$clip" --keep image | grabar-track --hold phone | tee held.tar | grabar-compose -o ar.avi
    [ "$(ffprobe -v error -show_entries stream=nb_frames -of csv=p=0 ar.avi)" = 60 ]
    json <held.tar >held
    check 'events | .[0].type == "grab" and near(.[0].frame; 15; 3) and all(.[1:][]; .frame >= 40)' <held
    check '.[:40] | all(gap(.pose; $true[.frame].pose) < 0.02)' <held
    check 'events | map(select(.type == "press")) | length == 2 and near(.[0].frame; 43; 3)' <held
}

@test "nothing passes from one clip to the next, and --resume changes nothing" {
    grabar-synth --scene grab -n 8 --size 240x180 --seed 2 >other.tar
    options=(--hold phone --truth --grab 2 --frames)
    track other.tar "${options[@]}" : >alone
    track "$clip" other.tar "${options[@]}" 50: | jq '.[10:]' | cmp - alone
    grabar-track other.tar "${options[@]}" :4 -o parts
    grabar-track other.tar "${options[@]}" : -o parts --resume
    jq -s . parts/*/*.json | cmp - alone
}

@test "Enter on the terminal grabs" {
    echo | script -qec "sleep 0.2; grabar-track '$clip' --frames :9 --hold phone --truth --grab key -o out.tar" /dev/null
    json <out.tar | check 'events | map(.type) == ["grab"]'
}

@test "misuse is one line" {
    for arguments in '--dictionary 8x8_50' '--id 250' '--print 1' '--grab 3' '--hold phoen' \
        '--hold phone --grab soon' '--hold phone --release 1,,2' '--joints own --id 1' \
        '--marker-size 50'; do
        # shellcheck disable=SC2086
        run -2 grabar-track "$clip" $arguments -o out
        [ "${#lines[@]}" -eq 1 ]
    done
}
