#!/usr/bin/env bats
# Hand landmarks, in grabar-synth and grabar-label.

bats_require_minimum_version 1.5.0

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# A flat, open hand, in centimetres, after its camera.
open_hand() {
    echo 200 200 64 64
    printf '%s %s 45\n' 0 9 1.8 7 4.7 4 6.6 1.6 8 -0.4 2.6 0.2 3.4 -4 3.9 -6.4 4.3 -8.5 \
        0.5 -0.1 0.6 -4.8 0.7 -7.7 0.8 -9.9 -1.5 0.4 -2.1 -3.9 -2.5 -6.6 -2.8 -8.8 \
        -3.2 1.3 -4.4 -2 -5.1 -3.9 -5.7 -5.7
}

@test "the synthetic hand takes the pose and the side of its landmarks" {
    grabar-synth -n 4 --size 48 --objects rod,can -o captured
    grabar-synth -n 4 --size 48 --seed 2 --joints captured -o posed
    # How far each joint is from the thumb's tip does not depend on the view.
    # shellcheck disable=SC2016
    spans='def spans: .joints | .[4] as $tip
        | map([., $tip] | transpose | map(.[0] - .[1] | . * .) | add | sqrt);'
    for sample in posed/*.json; do
        jq -se "$spans"'.[0].side == .[1].side
            and (map(spans) | transpose | map(.[0] - .[1] | fabs) | max < 0.003)' \
            "$sample" "captured/$(jq -r .posed_from "$sample").json"
    done
    (($(jq -r .posed_from posed/*.json | sort -u | wc -l) >= 3))
}

@test "an open hand holds nothing, unless it is asked to" {
    mkdir photos joints
    open_hand >joints/open.txt
    run -1 grabar-synth -n 1 --size 32 --joints joints -o posed
    [[ $output == *"none could hold an object"* ]]
    convert -size 128x128 'xc:#d0a080' photos/open.png
    run -1 grabar-label photos --joints joints -o skipped
    [[ $output == *"1 holding nothing"* ]]
    [ ! -e skipped/open.mask.png ]
    grabar-label photos --joints joints --open-hands -o rested
    jq -e '.label | .source == "joints" and .hand == "photo" and .object == "placed"' rested/*.json
    run -1 grabar-label photos --joints joints -o rested --force
    [ -e rested/open.mask.png ]
}

@test "placed objects follow the seed, and a given hand is kept" {
    grabar-synth -n 3 --size 96 --objects can --keep image,hand -o photos
    grabar-label photos --joints own -j 1 -o one
    grabar-label photos --joints photos -j 3 -o same
    grabar-label photos --joints own --seed 2 -o other
    diff -r one same
    grabar-data check one
    key=synth-1-0000001
    cmp {photos,one}/$key.hand.png
    run -1 cmp {one,other}/$key.object.png
}

@test "an object without its depth is refused, not replaced" {
    grabar-synth -n 1 --size 48 --keep image,object -o photos
    run -1 grabar-label photos --joints own -o tuples
    [[ $output == *"has no 'object-depth'"* ]]
}

@test "relabelling keeps the earlier record" {
    grabar-synth -n 1 --size 96 --objects can --depth | grabar-label --sensor raw --force |
        grabar-label --joints own --force -o twice
    jq -e '.label | .source == "joints" and .previous.source == "depth"' twice/*.json
}

@test "tracking refuses landmarks that it cannot place" {
    mkdir photos joints
    convert -size 128x128 xc:grey photos/open.png
    open_hand | sed 1d >joints/open.txt
    run -1 grabar-track photos --joints joints -o out.tar
    [[ $output == *"give --camera"* ]]
    grabar-track photos --joints joints --fov 40 -o out.tar
    jq -Rn '{width: 200, height: 100, hand_landmarks: [inputs / " " | map(tonumber / 50)]}' \
        joints/open.txt >wide.json
    run -1 grabar-track photos --joints wide.json --fov 40 -o none.tar
    [[ $output == *"for a frame of 200x100"* ]]
    mv joints/{open,other}.txt
    run -1 grabar-track photos --joints joints --fov 40 -o none.tar
    [[ $output == *"none of the samples"* ]]
}

@test "the grab scene is one clip, whatever the threads" {
    grabar-synth --scene grab -n 4 --size 64x48 -j 1 -o one
    grabar-synth --scene grab -n 4 --size 64x48 -j 3 -o three
    diff -r one three
    [ "$(jq -r '"\(.clip) \(.frame) \(.time) \(.phase)"' one/grab-1/*.json | xargs)" = \
        "grab-1 0 0 reach grab-1 1 1.5 grab grab-1 2 3 move grab-1 3 4.5 press" ]
    run -2 grabar-synth --scene grab --objects can -o never
}
