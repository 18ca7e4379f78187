#!/usr/bin/env bats

bats_require_minimum_version 1.5.0
load strips

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    grabar-synth --scene street --camera 360 --size 256x128 -n 90 --frames 86: -o round.tar
}

# A black object 20 m away covers sky, a near car, a far car and a near tree.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    round=$BATS_FILE_TMPDIR/round.tar
    strips set/a.image.tga 200 200 200 200 200
    strips set/a.object.tga 255 255 255 255 0
    strips set/a.classes.tga 0 8 8 5 0
    strips depth.tga 0 5 50 5 0
    strips object-depth.tga 20 20 20 20 0
    echo '{"class_table": ["sky", "a", "b", "c", "d", "tree", "e", "f", "car"]}' >set/a.json
}

with_depths() {
    ffmpeg -nostdin -v error -i depth.tga -i object-depth.tga \
        -map 0 set/a.depth.png -map 1 set/a.object-depth.png
}

composed() {
    rm -f out.png
    grabar-compose set --depth-scale 1 --color 000000 --smoothing 0 -o out.png "$@" </dev/null
    colours out.png
}

@test "classes and depth choose the visibility blend, in which only foliage is see-through" {
    with_depths
    grabar-compose set --depth-scale 1 -o chosen.png
    grabar-compose set --depth-scale 1 --method visibility -o named.png
    cmp chosen.png named.png
    [[ $(composed) == '000000 c8c8c8 000000 '[9a-c][!8]????' c8c8c8' ]]
    [[ $(composed --method alpha) == '000000 c8c8c8 000000 c8c8c8 c8c8c8' ]]
}

@test "the table and the visibilities can be changed" {
    with_depths
    [[ $(composed --categories Tree=simple,8=background) == '000000 000000 000000 c8c8c8 c8c8c8' ]]
    [[ $(composed --visibility complex=0,0,4,4) == '000000 c8c8c8 000000 c8c8c8 c8c8c8' ]]
    [[ $(composed --class-names paper --prior simple=1) == 'c8c8c8 000000 000000 000000 c8c8c8' ]]
}

@test "a prediction comes before the truth, and with neither, depth alone decides" {
    with_depths
    strips set/a.pred-classes.tga 0 0 0 8 0
    [[ $(composed --class-names camvid) == '000000 000000 000000 c8c8c8 c8c8c8' ]]
    [[ $(composed --truth --method alpha) == '000000 c8c8c8 000000 c8c8c8 c8c8c8' ]]
    run -1 grabar-compose set --depth-scale 1 -o failed.png
    [[ $output == *"'pred-classes'"*--class-names* ]]
    rm set/*classes.tga
    [[ $(composed) == '000000 c8c8c8 000000 c8c8c8 c8c8c8' ]]
}

@test "what is missing or misused is named" {
    run -1 grabar-compose set -o out.png
    [[ $output == *grabar-depth* ]]
    run -1 grabar-compose set --method over --view 0,0,90 -o out.png
    [[ $output == *"needs a 360 frame"* ]]
    run -1 grabar-compose set --view missing.csv -o out.png
    for misuse in '--view 10' '--view 0,0,200' '--view-size 64' '--visibility simple=1,2' \
        '--prior leafy=1' '--categories car=solid' '--method over --spread 1'; do
        # shellcheck disable=SC2086
        run -2 grabar-compose set -o out.png $misuse
    done
    run -2 grabar-synth --camera 360 -o out
}

@test "a clip comes out the same with any threads, and when it is resumed" {
    grabar-compose -j1 "$round" --keep composite -o one
    grabar-compose -j3 "$round" --keep composite --frames :1 -o three
    grabar-compose -j3 "$round" --keep composite --resume -o three
    diff -r one three
}

@test "grabar-render draws the street's temple, and its range, on 360 frames" {
    grabar-data cat "$round" --keep image | grabar-render temple --at 17.1,1.65,44 -o drawn
    tar -xf "$round"
    compare -metric AE -fuzz 2% {drawn/,}street-1/000089.object.png null:
    compare -metric AE -fuzz 2% {drawn/,}street-1/000089.object-depth.pfm null:
}

@test "a view is a whole pinhole sample, which the temple can be drawn into again" {
    printf 'frame,yaw,pitch,roll,fov\n0,150,10,20,70\n100,150,10,20,70\n' >head.csv
    for method in over visibility; do
        grabar-compose "$round" --frames 3 --method $method --view head.csv -o $method
        grabar-data check $method
    done
    [[ $(jq -c '.camera | [.width, .height, .model]' visibility/*/*.json) == '[128,96,null]' ]]
    grabar-render temple visibility | grabar-compose --method over -o again.png
    differing=$(compare -metric AE -fuzz 30% again.png over/*/*.composite.png null: 2>&1) || true
    covered=$(compare -metric AE -fuzz 30% again.png over/*/*.image.png null: 2>&1) || true
    ((4 * differing < covered))
}

@test "loose frames keep their own head poses under a selection" {
    grabar-data cat "$round" --keep image,object -o loose
    rm loose/*/*.json
    printf '%s,0,90\n' 0 90 180 270 >head.csv
    view=(grabar-compose loose --method over --view head.csv --keep composite)
    "${view[@]}" -o all
    "${view[@]}" --frames 1: --shard 1/2 -o third
    cmp {all,third}/street-1/000088.composite.png
    run ! cmp all/street-1/00008{6,8}.composite.png
    grabar-data cat loose --keep image -o bare
    rm -f bare/*/*.json
    grabar-data cat bare --frames 2:2 | grabar-data cat - --object loose/*/000088.object.png |
        grabar-compose --method over --view head.csv --keep composite -o piped
    cmp {all,piped}/street-1/000088.composite.png
}

@test "the frame before is mixed in only along flow that leads to it" {
    for step in 1 2; do
        for share in 0 0.9; do
            grabar-compose "$round" --frames ::$step --steadiness $share --keep foreground-prob \
                -o $step-$share
        done
    done
    run ! diff -r 1-0 1-0.9
    diff -r 2-0 2-0.9
}
