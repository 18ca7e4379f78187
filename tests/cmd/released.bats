#!/usr/bin/env bats
# Files that released versions wrote; see testdata/released/README.md.

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    old=$BATS_TEST_DIRNAME/../../testdata/released/0.2.0
}

# How many pixels differ by more than a level or two.
differences() {
    compare -metric AE -fuzz "${3:-1%}" "$1" "$2" null: 2>&1 || true
}

@test "a stream of 0.2.0 is read whole, and passed on unchanged" {
    grabar-data cat -o copy < <(cat "$old/set.tar")
    diff -r "$old/set" copy
}

# Of the 1,024 pixels, a few turn on rounding, which differs among builds and processors.
@test "models of 0.2.0 predict what they did" {
    tuple=("$old/set.tar" --frames 0 -j1)
    for name in hand-light hand-mobile scene-mobile; do
        gzip -dc "$old/models/$name.safetensors.gz" >$name.safetensors
    done
    for name in hand-light hand-mobile; do
        grabar-infer "${tuple[@]}" -m $name.safetensors --probability --no-refine --median 1 --closing 1 -o $name
        [ "$(differences $name/*.pred-prob.png "$old/models/$name.png")" -le 10 ]
    done
    grabar-infer "${tuple[@]}" -m scene-mobile.safetensors --samples 1 -o scene
    [ "$(differences scene/*.pred-classes.png "$old/models/scene-mobile.png" 0)" -le 10 ]
    jq -e '.pred_class_table | length == 11' scene/*.json
}

@test "an alignment of 0.2.0 puts its frames where they were" {
    grabar-pano -q "$old/pano/row" --alignment "$old/pano/alignment.json" -o out.png --report new.json
    convert "$old/pano/row/a.png" -crop 48x120+0+0 +repage "$old/pano/row/b.png" +append whole.png
    [ "$(differences out.png whole.png)" = 0 ]
    jq -e --slurpfile old "$old/pano/alignment.json" \
        'def kept: [.base, .motion, .camera, (.frames[] | .key, .status, .homography)]; kept == ($old[0] | kept)' new.json
}
