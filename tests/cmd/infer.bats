#!/usr/bin/env bats

bats_require_minimum_version 1.5.0

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

layers() {
    tar tf - | grep -v __ | sed 's/^[^.]*\.//' | sort -u | xargs
}

@test "the built-in model beats hand-in-front on fresh tuples, in frames of any shape" {
    for size in 320 401x263; do
        grabar-synth -n 24 --seed 77 --size $size | grabar-infer | grabar-odsc --json >score.json
        jq -e '.count == 24 and .odsc > 0.75 and .odsc > .hand_in_front + 0.2 and .hand_iou > 0.88' score.json
    done
}

@test "the truth changes nothing unless it is asked for" {
    grabar-synth -n 2 --size 96 -o set
    grabar-infer set --keep pred,pred-hand -o with
    grabar-data cat set --keep image,object | grabar-infer --keep pred,pred-hand -o without
    diff -r with without
    grabar-infer set --use-hand | grabar-odsc --json | jq -e '.hand_iou == 1'
    run -1 bash -c 'grabar-data cat set --keep image | grabar-infer --use-hand -o out'
    [[ $output == *hand* ]]
}

@test "it adds only the layers that it can, and leaves none of an earlier model" {
    grabar-synth -n 1 --size 64 --keep image,object | grabar-infer --probability >both.tar
    [ "$(layers <both.tar)" = "image.png json object.png pred-hand.png pred-prob.png pred.png" ]
    [ "$(grabar-data cat both.tar --keep image,pred,pred-prob | grabar-infer | layers)" = "image.png json pred-hand.png" ]
}

@test "tiny and very long frames work" {
    for size in 1x1 2000x2; do
        ffmpeg -v error -f rawvideo -pix_fmt rgb24 -s $size -i /dev/zero -frames:v 1 $size.png
        grabar-infer $size.png -o $size
        [ "$(ffprobe -v error -show_entries stream=width,height -of csv=p=0:s=x $size/$size.pred-hand.png)" = $size ]
    done
}

@test "a clip flickers half as much when smoothed, on any threads, and after --resume" {
    grabar-synth --scene grab --size 160x120 --frames 60:79 -o clip.tar
    grabar-infer clip.tar --no-smooth | grabar-odsc --no-truth --json >rough.json
    grabar-infer clip.tar -j1 --keep pred,pred-hand -o one
    grabar-odsc one --no-truth --json | jq -e --slurpfile rough rough.json \
        '.count == 20 and $rough[0].flicker > 0 and .flicker < $rough[0].flicker / 2'
    grabar-infer clip.tar -j2 --frames :9 --keep pred,pred-hand -o two
    grabar-infer clip.tar -j2 --keep pred,pred-hand --resume -o two
    diff -r one two
}

@test "smoothing stops at the end of a clip, and leaves photos alone" {
    grabar-synth --scene grab --size 96x72 --frames 60:63 --keep image -o clip
    mkdir photos
    for frame in clip/*/*.image.*; do cp "$frame" "photos/$(basename "${frame%%.*}").png"; done
    grabar-infer photos --probability --keep pred-prob -o smooth
    grabar-infer photos --probability --keep pred-prob --no-smooth -o rough
    diff -r smooth rough
    cp -r photos again
    grabar-infer --clip photos again --probability --keep pred-prob -o clips
    for layer in clips/photos/*.png; do cmp "$layer" "${layer/photos/again}"; done
    run ! cmp clips/photos/000003.pred-prob.png rough/000063.pred-prob.png
}

@test "a missing model is named" {
    run -1 grabar-infer -m nowhere.safetensors </dev/null
    [[ $output == *nowhere.safetensors* ]]
}

@test "a model that was trained without masks says nothing of occlusion" {
    grabar-synth -n 2 --size 64 -o tuples
    train() { grabar-train -q --size 32 --batch 1 --steps 1 -j1 "$@" </dev/null; }
    grabar-data cat tuples --keep image,hand -o hands
    train hands -o first.safetensors
    train hands --init first.safetensors -o only.safetensors
    run -0 grabar-infer tuples -m only.safetensors --keep pred,pred-hand -o found
    [[ ${#lines[@]} == 1 && $output == *"'only.safetensors' finds hands only"* ]]
    [ "$(grabar-data ls found | cut -f2 | uniq)" = pred-hand ]
    run -1 grabar-track tuples --hold phone -m only.safetensors -o held
    [[ $output == *"finds hands only"* ]]
    train tuples --init only.safetensors -o both.safetensors
    train hands --init both.safetensors -o tuned.safetensors
    grabar-infer tuples -m tuned.safetensors --keep pred | grabar-data ls | grep -c 'pred$' | grep -x 2
}
