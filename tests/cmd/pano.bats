#!/usr/bin/env bats

bats_require_minimum_version 1.5.0

# Views of 160x120 that slide along a wall, 50 pixels apart; and a video that slides 8 a frame.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    mkdir row
    convert -seed 1 -size 70x15 xc: +noise Random -scale 800% -blur 0x0.7 -depth 8 -write wall.png \
        \( +clone -crop 160x120+0+0 -write row/a.png +delete \) \
        \( +clone -crop 160x120+50+0 -write row/b.png +delete \) \
        \( +clone -crop 160x120+100+0 -write row/c.png +delete \) \
        \( +clone -crop 260x120+0+0 +repage -write whole.png +delete \) \
        -crop 160x120+400+0 stray.png
    ffmpeg -nostdin -v error -loop 1 -i wall.png -vf crop=160:120:8*n:0 -frames:v 9 -c:v ffv1 pan.mkv
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp -r "$BATS_FILE_TMPDIR"/* .
}

@test "frames become the wall, and the report says where each lies" {
    cp stray.png row/
    run -0 grabar-pano row -o out.png --report out.json
    [[ $output == *"dropped 'stray': it overlaps no other frame"*'3 of 4 frames, planar, 260x120' ]]
    [[ $(compare -metric AE -fuzz 4% out.png whole.png null: 2>&1) == 0 ]]
    jq -e '.base == 2 and [.frames[].used] == [true, true, true, false]
        and (.frames[0] | .key == "row/000000" and .reason == null and (.homography[2] + 100 | fabs) < 0.2)
        and .frames[2].homography == [1, 0, 0, 0, 1, 0, 0, 0, 1] and .frames[3].homography == null' out.json
}

@test "an alignment redraws the same picture, and notices other frames" {
    grabar-pano row/*.png --report out.json -o first.png --base 0
    mv row moved
    cp stray.png moved/0.png
    grabar-pano moved --alignment out.json >second.png
    cmp first.png second.png
    run -1 grabar-pano moved --alignment out.json --report out.json
    [[ $output == *"'out.json' is an input"* ]]
    rm moved/b.png
    run -1 grabar-pano moved --alignment out.json -o third.jpg
    [[ $output == *"lacks the frame 'b'"* && ! -e third.jpg ]]
}

@test "a redraw keeps the detections of frames that are not drawn" {
    echo '3,-1,10,10,40,40,0.9,-1,-1,-1' >det.txt
    grabar-pano row --json | jq '.frames[2].used = false' >edited.json
    grabar-pano row --alignment edited.json --detections det.txt --json |
        jq -e '.canvas.width == 210 and .detections.boxes[0].frame == 2'
}

@test "with nothing to stitch it says why and writes nothing" {
    run -1 grabar-pano row/a.png stray.png -o out.png --report out.json
    [[ $output == *'no two of the 2 frames overlap' && ! -e out.png && ! -e out.json ]]
    run -1 grabar-pano stray.png -o out.png
    [[ $output == *'only one frame' ]]
    convert -size 160x120 xc:grey row/d.png
    run -1 grabar-pano row --base 3 -o out.png
    [[ $output == *"the base frame, 'd', has too little detail to match" ]]
}

@test "a bad clip costs no other, and results are replaced only on request" {
    mkdir other
    cp -r row other/
    run -1 grabar-pano row missing other/row -o out
    [[ $output == *"'missing'"* && $(cd out && echo *) == 'row-2.json row-2.png row.json row.png' ]]
    run -1 grabar-pano row -o out
    [[ $output == *--force* ]]
    rm out/row-2.png
    run -0 grabar-pano row other/row -o out --resume
    [[ $output == 'grabar-pano: row-2: 3 of 3'* && -e out/row-2.png ]]
    run -0 grabar-pano row other/row -o out --resume --json
    [[ -z $output ]]
    grabar-pano -q row -o row/out
    run -0 grabar-pano row -o row/out --resume
    [[ -z $output ]]
}

@test "a broken frame fails its clip, unless --keep-going drops it" {
    head -c 200 stray.png >row/d.png
    run -1 grabar-pano row -o out.png
    [[ $output == *d.png* && ! -e out.png ]]
    run -1 grabar-pano row -o out.png --keep-going --report out.json
    jq -e '[.frames[].status] == ["used", "used", "used", "unreadable"]' out.json
}

@test "the shards of clips and windows together equal one run" {
    grabar-pano -q pan.mkv row --window 4 -o whole
    [[ $(cd whole && echo ./*.png) == './pan-000000.png ./pan-000004.png ./pan-000008.png ./row-000000.png' ]]
    grabar-pano -q pan.mkv row --window 4 -o parts --shard 0/2 -j1
    [[ $(cd parts && echo ./*.png) == './pan-000000.png ./pan-000008.png' ]]
    grabar-pano -q pan.mkv row --window 4 -o parts --shard 1/2 -j3
    diff -r whole parts
}

@test "a shard seeks past the others' windows of a long video" {
    ffmpeg -nostdin -v error -i pan.mkv -vf loop=13:9,setpts=N/30/TB -r 30 -g 20 -preset veryfast long.mp4
    mkdir bin
    printf '#!/bin/sh\necho "$*" >>calls\nexec %s "$@"\n' "$(command -v ffmpeg)" >bin/ffmpeg
    chmod +x bin/ffmpeg
    PATH=$PWD/bin:$PATH grabar-pano -q long.mp4 --window 3 --shard 37/40 -o part
    grep -e ' -ss 3' calls
    grabar-pano -q long.mp4 --window 3 --frames 111:113 -o whole
    diff -r whole part
}

@test "a short last window does without the base and the highlight" {
    grabar-pano -q pan.mkv --window 6 --base 4 --highlight 5 -o out
    [[ $(jq -sc 'map(.base)' out/*.json) == '[4,1]' && -e out/pan-000006.png ]]
    run -2 grabar-pano pan.mkv --window 6 --base 6 -o other
    run -2 grabar-pano pan.mkv --window 6 --highlight 6 -o other
}

@test "a stream's clips give a report each, and no name leaves the folder" {
    mkdir set
    for i in 0 1 2 3; do
        cp "row/$([[ $i == [02] ]] && echo a || echo b).png" "set/$i.image.png"
        echo "{\"clip\": \"../clip$((i / 2))\", \"frame\": $i}" >"set/$i.json"
    done
    [[ $(grabar-data cat set | grabar-pano -q --json --shard 1/2 | jq -r .clip) == ../clip1 ]]
    grabar-pano -q set -o out/
    [[ -e out/_._clip0.png && -e out/_._clip1.json ]]
    run -1 grabar-pano set -o one.png
    [[ $output == *'another clip'* ]]
}

@test "misuse exits 2, and an input is not overwritten" {
    run -2 grabar-pano row pan.mkv -o out.png
    run -2 grabar-pano row --window 2 -o out.png
    run -2 grabar-pano row -o out.mp4
    run -2 grabar-pano row -o out.png --blend median --opacity 0.3
    run -2 grabar-pano row -o out.png --alignment a.json --detector kaze
    run -2 grabar-pano row -o out.png --report ./out.png
    echo '{"width": 160, "height": 120, "fx": 200, "fy": 200, "cx": 80, "cy": 60}' >camera.json
    run -1 grabar-pano row --camera camera.json --report camera.json
    [[ $output == *"'camera.json' is an input"* && $(jq .fx camera.json) == 200 ]]
    run -1 grabar-pano row -o row/a.png
    cmp row/a.png "$BATS_FILE_TMPDIR/row/a.png"
}
