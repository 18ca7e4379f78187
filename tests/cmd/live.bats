#!/usr/bin/env bats
# A file played by ffmpeg stands in for the webcam.

bats_require_minimum_version 1.5.0

setup_file() {
    ffmpeg -v error -f lavfi -i testsrc=size=160x120:rate=30:duration=3 -c:v mjpeg "$BATS_FILE_TMPDIR/clip.avi"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    clip=$BATS_FILE_TMPDIR/clip.avi
}

webcam() {
    ffmpeg -nostdin -v error "$@" -i "$clip" -c:v rawvideo -f nut -
}

frames() {
    tar xO --wildcards '*.json' | jq -sc 'map(.frame)'
}

await() {
    for _ in {1..600}; do
        [ ! -e "$1" ] || return 0
        sleep 0.1
    done
    return 1
}

@test "a live run that falls behind drops frames, and ends with the newest" {
    { webcam && touch sent; } | grabar-data cat --live | { await sent && frames; } >taken
    jq -e 'length < 60 and last == 89 and . == unique' taken
}

@test "a run on a file drops none, however slow its reader, and refuses --live" {
    grabar-data cat "$clip" | { sleep 0.3 && frames; } | jq -e '. == [range(90)]'
    run -1 grabar-data ls --live "$clip"
    [[ $output == *"would drop its frames"* ]]
    run -1 sh -c "cat '$clip' | grabar-data ls"
    [[ $output == *"--live"* ]]
}

@test "a frame reaches the player while the camera has yet to send the next few" {
    # shellcheck disable=SC2094
    { webcam -t 0.2 && await shown && touch waited; } | grabar-track -q --live --fov 60 |
        grabar-render can --at 0,0,0.5 | grabar-compose --method over --video |
        { head -c 50000 >/dev/null && touch shown && cat >/dev/null; }
    [ -e waited ]
}

@test "closing the player ends a live run, and so does its last frame" {
    run -0 timeout 60 sh -c "ffmpeg -nostdin -v quiet -stream_loop -1 -re -i '$clip' -c:v rawvideo -f nut - |
        grabar-data cat --live | head -c 1 >/dev/null"
    [ -z "$output" ]
    [ "$(webcam -re -stream_loop -1 2>/dev/null | grabar-data cat --live --frames :1 | frames | jq length)" = 2 ]
}
