#!/usr/bin/env bats

bats_require_minimum_version 1.5.0

# A frame of 200x100, and a square of 2 by 2 units that is red above and blue below.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    convert -size 200x100 xc:grey frame.png
    printf 'v %s\n' '-1 0 0 1 0 0' '1 0 0 1 0 0' '1 1 0 1 0 0' '-1 1 0 1 0 0' \
        '-1 -1 0 0 0 1' '1 -1 0 0 0 1' '1 0 0 0 0 1' '-1 0 0 0 0 1' >square.obj
    printf 'f 1 2 3 4\nf 5 6 7 8\n' >>square.obj
    camera=(--camera '100 100 99.5 49.5')
}

covered() {
    convert "$1" -alpha extract -threshold 50% -format '%@' info: 2>/dev/null
}

depth_at() {
    tail -c $((200 * 100 * 4)) "$1" | od -An -tf4 -N4 -j $((((99 - $3) * 200 + $2) * 4)) | xargs printf '%.3f'
}

@test "a mesh stands upright at --at, at its --mesh-size" {
    grabar-render square.obj frame.png "${camera[@]}" --at 1,-0.5,5 --mesh-size 2 -o out
    [ "$(covered out/frame.object.png)" = 40x40+100+20 ]
    [ "$(convert out/frame.object.png -format '%[fx:p{110,25}.r>0.5] %[fx:p{110,55}.b>0.5]' info:)" = '1 1' ]
    [ "$(depth_at out/frame.object-depth.pfm 110 25)" = 5.000 ]
    [ "$(depth_at out/frame.object-depth.pfm 90 25)" = 0.000 ]
    jq -e '.pose == [[1,0,0,1],[0,-1,0,-0.5],[0,0,-1,5],[0,0,0,1]] and .camera.fx == 100' out/frame.json

    grabar-render square.obj out --mesh-size 2 --offset -2,0,0 -o moved
    [ "$(covered moved/frame.object.png)" = 40x40+60+20 ]
}

@test "--at stays fixed in the world while the camera moves, and a lost pose draws nothing" {
    mkdir in
    cp frame.png in/a.image.png
    cp frame.png in/b.image.png
    echo '{"camera_pose": [[0,0,1,-4],[0,1,0,0],[-1,0,0,5],[0,0,0,1]]}' >in/a.json
    echo '{"pose": [[1,0,0,0],[0,1,0,0],[0,0,1,2],[0,0,0,1]]}' >in/b.json
    grabar-render square.obj in "${camera[@]}" --at 0,0,5 --turn 0,-90,0 --mesh-size 2 --frames 0 -o side
    [ "$(covered side/a.object.png)" = 50x50+75+25 ]
    grabar-render square.obj in "${camera[@]}" --mesh-size 1 -o own
    [ "$(convert own/a.object.png -alpha extract -format '%[max]' info:)" = 0 ]
    [ "$(covered own/b.object.png)" = 50x50+75+25 ]
}

@test "a glTF far away keeps its metres, and at hand may be millimetres" {
    # The corners (-20, -20, 0), (20, -20, 0) and (20, 20, 0).
    corners=$(printf '\0\0\xa0\xc1\0\0\xa0\xc1\0\0\0\0\0\0\xa0\x41\0\0\xa0\xc1\0\0\0\0\0\0\xa0\x41\0\0\xa0\x41\0\0\0\0' | base64)
    echo '{"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36, "uri": "data:application/octet-stream;base64,'"$corners"'"}]}' >wall.gltf
    for distance in 100 0.1; do
        grabar-render wall.gltf frame.png "${camera[@]}" --at 0,0,$distance -o "at-$distance"
        [ "$(covered "at-$distance/frame.object.png")" = 40x40+80+30 ]
    done
}

@test "a 360 frame wraps at its seam, and its depth is a range" {
    grabar-render square.obj frame.png --camera 360 --at 0,0,-2 --mesh-size 4 -o out
    [ "$(depth_at out/frame.object-depth.pfm 100 50)" = 0.000 ]
    # Both columns are 29.7 degrees off the seam, and the row 0.9 off the horizon.
    for column in 16 183; do
        jq -ne "$(depth_at out/frame.object-depth.pfm $column 50) - 2.303 | fabs < 0.004"
    done
}

@test "a synthetic sample's mesh is drawn again where it was" {
    grabar-synth -n 1 --size 96 --mesh square.obj --mesh-size 0.09 -o true
    grabar-render square.obj true --mesh-size 0.09 -o again
    compare -channel A -metric AE -fuzz 30% true/*.object.png again/*.object.png null:
}

@test "every built-in object is drawn, and a description draws as its name does" {
    for name in $(grabar-render --list); do
        grabar-render "$name" frame.png --fov 60 --at 0,0,0.5 >/dev/null
    done
    grabar-render --describe phone >mine.json
    grabar-render phone frame.png --fov 60 --at 0,0,0.4 --set fade=1 -o a
    grabar-render mine.json frame.png --fov 60 --at 0,0,0.4 --set fade=1 -o b
    grabar-render phone frame.png --fov 60 --at 0,0,0.4 -o c
    cmp a/frame.object.png b/frame.object.png
    run -1 cmp -s a/frame.object.png c/frame.object.png
}

@test "the manual's example of a description is one" {
    awk '/^```/ { n++; next } n == 1' "$BATS_TEST_DIRNAME/../../man/grabar-object.5.scd" >torch.json
    grabar-render torch.json frame.png --fov 60 --at 0,0,0.4 --set on=1 >/dev/null
}

@test "an object that no frame sees is an error, and leaves no archive" {
    run -1 grabar-render can frame.png --fov 60 --at 0,0,-1 -o out.tar
    [[ $output == *"no frame sees 'can'"* && ! -e out.tar ]]
    run -1 grabar-render can frame.png --fov 60 -o out.tar
    [[ $output == *"no sample has a pose"* ]]
    run -1 grabar-render can frame.png --at 0,0,1 -o out.tar
    [[ $output == *"give --camera"* ]]
    run -1 grabar-render square.obj frame.png --fov 60 --at 0,0,9 -o out.tar
    [[ $output == *"give --mesh-size"* ]]
}

@test "misuse is one line" {
    for arguments in 'phoen' 'can --at 1,2' 'can --at 1,2,3,4' 'can --turn x' 'phone --set fade' \
        'phone --set fade=2' 'phone --set volume=1' 'can --describe'; do
        # shellcheck disable=SC2086
        run -2 grabar-render $arguments frame.png --fov 60 -o out
        [ "${#lines[@]}" -eq 1 ]
    done
}

@test "the prediction for another object is not passed on" {
    grabar-synth -n 1 --size 64 -o set
    grabar-render can set --pred set/*.mask.png -o drawn
    [ "$(echo drawn/*.object.png)" = drawn/synth-1-0000000.object.png ]
    [ ! -e drawn/synth-1-0000000.pred.png ]
}
