#!/usr/bin/env bats
# Detections on panoramas, and distances through an alignment.

bats_require_minimum_version 1.5.0

# Three views slide along a wall by 50 pixels. A cup stays at (120, 40) of it. Two hands start at
# (110, 70) and (140, 100), and one of them moves 30 right in each frame.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    mkdir row
    convert -seed 1 -size 40x15 xc: +noise Random -colorspace gray -scale 800% -blur 0x0.7 -depth 8 \
        \( +clone -crop 160x120+0+0 -write row/a.png +delete \) \
        \( +clone -crop 160x120+50+0 -write row/b.png +delete \) -crop 160x120+100+0 row/c.png
    jq -cn 'def box($n; $name; $score; $x; $y): {label: $name, $score, cx: ($x - 50 * $n), cy: $y, w: 20, h: 20};
        range(3) | {frame: ., detections: [box(.; "cup"; 0.9; 120; 40),
            box(.; "hand"; 0.5; 110; 70), box(.; "hand"; 0.4 + . % 2 / 5; 140 + 30 * .; 100)]}' >row.jsonl
    grabar-pano -q row --detector orb --report row.json
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp -r "$BATS_FILE_TMPDIR"/* .
}

draw() {
    grabar-pano -q row --alignment row.json --blend feather --detections row.jsonl -o out.png --report out.json "$@"
}

# For each X,Y: c for the cup's colour, h for the hand's, w for white, and . for the wall.
seen() {
    local format='' point
    for point; do format+="%[hex:p{$point}] "; done
    convert out.png -alpha off -format "$format" info: |
        sed -E 's/F[0-9A-F]0[0-9A-F]F[0-9A-F] /c/g; s/0[0-9A-F]F[0-9A-F]0[0-9A-F] /h/g; s/FFFFFF /w/g; s/[0-9A-F]{6} /./g'
}

@test "the report has each box where it lies, and duplicates keep to their own trails" {
    draw
    jq -e '.detections | [.trails[] | [.label, .boxes, (.distance | round)]] == [["cup", 3, 0], ["hand", 3, 0], ["hand", 3, 60]]
        and ([.boxes[] | select(.label == "cup") | .corners | flatten | map(round)] | unique) == [[110, 30, 130, 30, 130, 50, 110, 50]]' out.json
    draw --min-confidence 0.5 --label hand
    jq -e '.detections | [.trails[].boxes] == [3, 1] and .labels == [{name: "hand", color: "#00ff00"}]' out.json
}

@test "each style marks its own places" {
    draw --no-legend
    [ "$(seen 120,30 120,40 155,100)" = 'c..' ]
    draw --no-legend --style centroids
    [ "$(seen 120,30 120,40 155,100 170,100)" = '.c.h' ]
    draw --no-legend --style arrows --highlight 1
    [ "$(seen 120,30 155,100 50,60 100,60)" = '.hw.' ]
    mv out.png bare.png
    draw --style arrows --highlight 1
    run -1 cmp bare.png out.png
    run -1 draw --highlight 3
    [[ $output == *'past the last of its 3 frames'* ]]
    run -2 grabar-pano row --style arrows -o out.png
}

@test "the legend hides no mark, and moves no point" {
    draw --no-legend --style centroids --label cup
    size=$(identify -format %wx%h out.png)
    draw --style centroids --label cup
    [ "$(identify -format %wx%h out.png)" = "$size" ]
    jq -cn 'range(3) | {frame: ., detections: [range(9) | {label: "n\(.)", xyxy: [18 * ., 12, 18 * . + 9, 108]}]}' >row.jsonl
    draw --no-legend
    mv out.png bare.png
    draw
    [ "$(identify -format %h out.png)" -gt "${size#*x}" ]
    compare -metric AE bare.png "out.png[$size+0+0]" null:
}

@test "a timeline's distances leave out the camera's motion" {
    for frames in row ''; do
        grabar-timeline $frames --detections row.jsonl --alignment row.json --json </dev/null |
            jq -e '[.labels[].distance | round] == [0, 60] and (.frames[2].labels.hand.distance | round) == 30'
    done
}

@test "each clip of a batch gets its own file" {
    cp -r row other
    mkdir logs
    cp row.jsonl logs/
    head -1 row.jsonl >logs/other.jsonl
    grabar-pano -q row other --detector orb --detections logs --json | jq -es '[.[].detections.boxes | length] == [9, 3]'
    run -1 grabar-pano row other --detector orb --detections row.jsonl --json
    [[ $output == *'give a folder'* ]]
}
