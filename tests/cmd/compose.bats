#!/usr/bin/env bats

bats_require_minimum_version 1.5.0
load strips

# The frame is grey c8, and the object, a silhouette, covers strips 1 to 3.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    strips set/a.image.tga 200 200 200 200 200
    strips set/a.object.tga 0 255 255 255 0
    strips set/a.hand.tga 255 255 255 0 0
    strips set/a.mask.tga 2 2 1 1 0
    strips set/a.pred.tga 2 1 2 1 0
    strips set/a.pred-hand.tga 0 0 255 255 0
}

composed() {
    rm -f out.png
    grabar-compose set -o out.png "$@" </dev/null
    colours out.png
}

@test "the prediction decides, or the truth on request" {
    [[ $(composed) == 'c8c8c8 2474dc c8c8c8 2474dc c8c8c8' ]]
    [[ $(composed --truth --color '#00ff00') == 'c8c8c8 c8c8c8 00ff00 00ff00 c8c8c8' ]]
}

@test "a probability layer comes first, unless --pred is given" {
    strips set/a.pred-prob.tga 0 10 30 240 0
    [[ $(composed --color 000000) == 'c8c8c8 000000 000000 c8c8c8 c8c8c8' ]]
    strips theirs/a.tga 2 2 2 1 0
    [[ $(composed --color 000000 --pred theirs) == 'c8c8c8 c8c8c8 c8c8c8 000000 c8c8c8' ]]
}

@test "over, under and transparent" {
    [[ $(composed --color 000000 --method over) == 'c8c8c8 000000 000000 000000 c8c8c8' ]]
    [[ $(composed --color 000000 --method under) == 'c8c8c8 000000 c8c8c8 c8c8c8 c8c8c8' ]]
    [[ $(composed --color 000000 --method transparent --opacity 0.2 --truth) == 'c8c8c8 a0a0a0 a0a0a0 000000 c8c8c8' ]]
}

@test "depth shows what is nearer, and the object where the scene is unknown" {
    strips scene.tga 9 10 30 0 9
    strips object.tga 0 20 20 20 0
    ffmpeg -nostdin -v error -i scene.tga -i object.tga -map 0 set/a.depth.png -map 1 set/a.object-depth.png
    [[ $(composed --color 000000 --method depth --depth-scale 0.01) == 'c8c8c8 c8c8c8 000000 000000 c8c8c8' ]]
}

@test "in a pipe it adds a layer and passes on the rest" {
    grabar-compose set | tar -x --one-top-level=out
    cmp set/a.mask.tga out/a.mask.tga
    [[ $(colours out/a.composite.png) == "$(composed)" ]]
}

@test "a missing prediction names the cure" {
    rm set/a.pred.tga
    run -1 grabar-compose set -o out.png
    [[ $output == *"no 'pred' layer"*--truth* && ! -e out.png ]]
}

@test "misuse exits 2" {
    run -2 grabar-compose set --method sideways -o out.png
    run -2 grabar-compose set --color red -o out.png
    run -2 grabar-compose set --opacity 0.3 -o out.png
}

@test "an object on a solid ground is refused, but one may fill the view" {
    draw() { ffmpeg -v error -y -f lavfi -i "$1" -frames:v 1 -pix_fmt "$2" "$3"; }
    over() { grabar-compose --method over --image photo.png --object "$1" -o out.png; }
    draw testsrc=s=32x32 rgb24 photo.png
    draw testsrc=s=16x16,format=rgb24,pad=32:32:8:0:gray rgba flattened.png
    draw color=black:s=16x16,format=rgb24,pad=32:32:8:8:white rgb24 dark.png
    for object in flattened.png dark.png; do
        run -1 over $object
        [[ $output == *"$object"*"solid ground"* ]]
    done
    draw testsrc=s=32x32 rgba close.png
    draw color=red:s=32x32 rgba plain.png
    over close.png
    over plain.png
    echo '{"pose": []}' >photo.json
    mkdir posed
    cp photo.png photo.json posed
    grabar-compose posed --method over --object flattened.png -o out.png
}
