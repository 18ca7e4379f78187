#!/usr/bin/env bats
# What grabar-view refuses, and its report. tests/browser has the page.

bats_require_minimum_version 1.5.0

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    grabar-synth -n 2 --size 64 -j1 -q --keep image -o clip
    echo '[{"timestamp": "1700000000000-0", "values":
        [{"label": "a", "confidence": 0.5, "xyxyn": [0.1, 0.1, 0.5, 0.5]}]}]' >log.json
    view=(grabar-view --fps 10 --frame-from order --detections log.json -j1)
}

@test "misuse is caught before any work" {
    touch walk.mp4
    run -2 grabar-view walk.mp4
    [[ $output == *--detections* ]]
    for arguments in '-o a.png' '-o a.html --port 8000' '--panoramas 1' --live '--frames x'; do
        # shellcheck disable=SC2086
        run -2 "${view[@]}" missing $arguments
        [ "${#lines[@]}" -eq 1 ]
    done
    cp log.json log.html
    run -1 "${view[@]}" clip --truth log.html -o log.html
    cmp log.json log.html
}

@test "two clips are refused, and leave no report" {
    cp -r clip other
    run -1 "${view[@]}" clip other -o report.html
    [[ $output == *"'clip' and 'other' are two clips"* ]]
    [ -z "$(find . -name '*.html')" ]
}

@test "a report is written from a pipe, though its frames do not join" {
    grabar-data cat clip | "${view[@]}" -o report.html 2>notes
    grep 'no panorama of frames 0 to 1' notes
    [ "$(grep -o 'data-resource="[^"]*' report.html | cut -d'"' -f2 | xargs)" = \
        'session tracks/0 frames/0 frames/1' ]
    sed -n 's,.*"frames/0">\(.*\)</script>,\1,p' report.html | base64 -d | gunzip | head -1 |
        grep -aF '"box":[6.40,6.40,25.60,25.60]'
}

@test "with no --detections, the boxes and the truth are the samples' own" {
    echo '{"frame": 0, "label": "a", "xyxy": [0, 0, 60, 60]}' >truth.json
    grabar-timeline clip --fps 10 --frame-from order --detections log.json --truth truth.json --samples boxed
    grabar-view boxed --panoramas 0 -o own.html
    grabar-view boxed --detections own --truth own --panoramas 0 -o named.html
    cmp own.html named.html
    run -1 grabar-view clip -o none.html
    [[ $output == *--detections* ]]
}

@test "an IoU just too low is not rounded up to a pass" {
    echo '{"frame": 0, "label": "a", "xyxy": [0, 0, 60, 29.8]}' >log.json
    echo '{"frame": 0, "label": "a", "xyxy": [0, 0, 60, 60]}' >truth.json
    "${view[@]}" clip --truth truth.json --panoramas 0 -o report.html
    # The track ends with the cell's IoU in percent, its event's kind, and each frame's flags.
    sed -n 's,.*"tracks/0">\(.*\)</script>,\1,p' report.html | base64 -d | gunzip >track
    [ "$(tail -c 4 track | od -An -tu1 | xargs)" = '49 0 3 3' ]
}
