#!/usr/bin/env bats
# Follows each tutorial in an empty folder, and checks what its text promises. Its fenced blocks are
# run, and not the indented lines, which are for a reader's own files. `.ci/run tutorials` runs this.
# shellcheck disable=SC2016

bats_require_minimum_version 1.5.0

follow() {
    awk '/^```/ { on = !on; next } on' "$BATS_TEST_DIRNAME/../man/$1.7.scd" |
        sed 's/\\\\/\\/g' >"$BATS_TEST_TMPDIR/commands"
    mkdir "$BATS_TEST_TMPDIR/empty"
    cd "$BATS_TEST_TMPDIR/empty" || return
    BASH_ENV=$BATS_TEST_DIRNAME/stand-ins.bash bash -euxo pipefail ../commands >../printed 3>&-
    cat ../printed
}

# Whether the nth row "all" of the printed tables meets a condition in awk.
row_all() {
    awk -v n="$1" '$1 == "all" && ++seen == n { met = '"$2"' } END { exit !met }' ../printed
}

count() {
    grabar-data ls "$@" | wc -l
}

# The mean difference from true.png round the temple, in levels of 255.
error() {
    convert "$1" true.png -compose difference -composite -crop 170x180+400+40 \
        -format '%[fx:round(255 * mean)]' info:
}

# The brightness of the phone's screen in a frame of ar.mp4, from 0 to 255.
screen() {
    grabar-data cat ar.mp4 --frames "$1" -o "screen-$1.png"
    convert "screen-$1.png" -crop 20x20+215+90 -format '%[fx:round(255 * mean)]' info:
}

@test "grabar-ar(7)" {
    follow grabar-ar
    identify synthetic.png my.curves.png worst.png grabbed.png
    [ "$(grabar-data check real --json | jq .layers.mask)" -ge 18 ]
    grep -qi '<canvas' served-by-grabar-label.html
    row_all 1 '$3 > 0.75 && $3 < 0.9 && $5 > 0.35 && $5 < 0.45'
    row_all 3 '$4 > -0.05 && $4 < 0.05'
    [ "$(grep '^{"frame"' ../printed | jq -r '.type' | xargs)" = 'grab press lift press lift' ]
    (($(screen 60) > 80 && $(screen 74) < 30 && $(screen 88) > 80))
    [ "$(head -c 5 marker.pdf)" = %PDF- ]
    grep -E '^ +[0-9]+ seen$' ../printed
    ffprobe -v error -show_entries frame=width -of json shown.ivf |
        jq -e '.frames | length > 0 and all(.width == 480)'
}

@test "grabar-outdoor(7)" {
    follow grabar-outdoor
    [ "$(grabar-data ls seen | grep -c '^drive/.*depth,.*pred-classes,uncertainty')" = 10 ]
    [[ $(count temple.mp4) == 10 && $(count headset.mp4) == 4 && $(count front) == 10 ]]
    (($(error visibility.png) < 2 * $(error over.png) / 3))
    (($(error alpha.png) < 2 * $(error over.png) / 3))
}

@test "grabar-detectors(7)" {
    follow grabar-detectors
    row_all 1 '$10 == 1 && $11 > 0.7 && $11 < 0.8'
    grep -E '^ +1 +30:39 ' ../printed
    identify timeline.png pano.png
    grabar-pano headset.mp4 --frames 20:50:5 --detections found.jsonl --json |
        jq -e '([.frames[] | select(.used)] | length) == 7 and
            (.detections.trails | length == 2 and all(.shift < 3))'
    grep -qi '<canvas' served-by-grabar-view.html
    grep -q 'data-resource="tracks/1"' report.html
    grabar-timeline --detections short.jsonl --truth truth.jsonl --json </dev/null | jq -e '.all.recall > 0.95'
}
