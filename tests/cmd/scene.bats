#!/usr/bin/env bats
# Scene segmentation: grabar-train, grabar-infer, grabar-odsc and grabar-model.

bats_require_minimum_version 1.5.0

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    grabar-synth --scene street -n 4 --size 96x64 --keep image,classes -o set
    grabar-train --task scene set --size 64 --batch 2 --steps 40 --balance 0.3 --val set \
        --validations 1 -q -o m.safetensors
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    set=$BATS_FILE_TMPDIR/set
    model=$BATS_FILE_TMPDIR/m.safetensors
    small=(--size 32 --batch 2 --steps 2 -q)
}

# ids FILE ID...: a picture of one row.
ids() {
    mkdir -p "$(dirname "$1")"
    printf '%b' "$(printf '\\x%02x' "${@:2}")" |
        ffmpeg -v error -f rawvideo -pix_fmt gray -s $(($# - 1))x1 -i - "$1"
}

# refuses STATUS CAUSE COMMAND...
refuses() {
    run "-$1" "${@:3}"
    [[ $output == *"$2"* ]]
}

info() {
    grabar-model info "$1" --size 32 --json | jq -c "$2"
}

@test "a model learns a street, and validation gives what grabar-infer and grabar-odsc give" {
    grabar-infer "$set" -m "$model" | grabar-odsc --json >score.json
    jq -e '.pixel_accuracy > 0.6 and .classes[0].name == "sky" and .classes[0].iou > 0.5' score.json
    jq -se --slurpfile s score.json '.[-1].val_miou - $s[0].miou | fabs < 1e-3' \
        "$BATS_FILE_TMPDIR/m.log.jsonl"
}

@test "the model carries its categories, and the user can change them" {
    grabar-infer "$set" -m "$model" --frames 0:0 --categories Tree=simple -o out
    jq -e '.pred_class_table | .[0].category == "background" and .[7].category == "complex"
        and .[5] == {name: "tree", category: "simple"}' "$(find out -name '*.json')"
    [[ $(find out -name '*.pred-classes.png' -o -name '*.uncertainty.png' | wc -l) == 2 ]]
    refuses 2 "no class 'lamp'" grabar-infer "$set" -m "$model" --categories lamp=simple -o x
}

@test "training does not depend on the threads, and a fine-tuned model keeps its history" {
    grabar-train "$set" --init "$model" "${small[@]}" -j 1 -o one.safetensors
    grabar-train "$set" --init "$model" "${small[@]}" -j 2 -o two.safetensors
    cmp one.safetensors two.safetensors
    grabar-model export one.safetensors -o copy.safetensors
    cmp one.safetensors copy.safetensors
    [[ $(info one.safetensors '[.task, .recipe.steps, .recipe.init.steps]') == '["scene",2,40]' ]]
}

@test "a stopped run resumes to the same bytes, running statistics and all" {
    train=(grabar-train --task scene "$set" --size 32 --batch 2 --steps 12 -j 1 -q)
    "${train[@]}" -o whole.safetensors
    # A log that takes no line ends the run after its first checkpoint.
    run -1 "${train[@]}" --log /dev/full -o cut.safetensors
    [ -e cut.checkpoint ]
    "${train[@]}" --resume -o cut.safetensors
    cmp whole.safetensors cut.safetensors
}

@test "any ids are classes, weighted by median frequency unless weights are given" {
    ids c/a.png 0 0 0 0 0 0 1 1 7 7
    ids c/b.png 0 0 0 0 0 0 2 2 2 255
    train=(grabar-train --task scene --image c --classes c "${small[@]}" --force -o m)
    # The frequencies are 0.6, 0.2 and 0.3.
    "${train[@]}" --ignore 7
    [[ $(info ./m '.recipe.class_weights | [.[1] / .[0], .[2] / .[0]] | map(. * 1e4 | round)') == '[30000,20000]' ]]
    "${train[@]}" --ignore 7 --class-names 'Sky,wall,reed=complex' --class-weights 1,0,1
    [[ $(info ./m '[.recipe.class_weights, [.classes[].category]]') == '[[1,0,1],["background","simple","complex"]]' ]]
    refuses 1 "'a' holds the class id 7" "${train[@]}" --class-names a,b,c
    refuses 1 "has 2 numbers, but there are 8 classes" "${train[@]}" --class-weights 1,2
    refuses 1 "smaller --batch" "${train[@]}" --arch segnet --size 1024 --crop 1024 --batch 4096
    refuses 2 "--class-weights takes" "${train[@]}" --class-weights 1,-2
}

@test "mIoU comes from one confusion matrix over the set, or over a group" {
    ids t/a1.png 0 0 0 0 1 1 9 255
    ids p/a1.png 0 0 0 1 1 1 2 2
    ids t/b1.png 2 2 2 0
    ids p/b1.png 2 0 0 0
    score=(grabar-odsc --classes t --pred-classes p --ignore 9)
    "${score[@]}" --json --group-by '^.' >score.json
    jq -e '(.miou - (4/7 + 2/3 + 1/3) / 3 | fabs) < 1e-9 and .pixel_accuracy == 0.7
        and .ignored_pixels == 2 and [.classes[].pixels] == [5, 2, 3]
        and (.groups[1].miou - 1/3 | fabs) < 1e-9' score.json
    [[ $("${score[@]}" --per-sample - | tail -1) == b1,,0,0.333333,0.500000 ]]
    run -0 "${score[@]}" --class-names a,b,c,absent
    [[ $output =~ absent\ +0\ +- && $output =~ all\ +2\ +0.5238\ +0.7000 ]]
}

@test "classes in colours are refused, as their numbers would differ from file to file" {
    ffmpeg -v error -f lavfi -i rgbtestsrc=s=8x6 -frames:v 1 -pix_fmt rgb24 a.png
    refuses 1 "colours, not numbers" grabar-odsc --classes a.png --pred-classes a.png
}

@test "SegNet has the paper's parameters and arithmetic, and trains" {
    grabar-train --arch segnet "$set" "${small[@]}" --steps 1 -o segnet.safetensors
    # At 480x360 it is 169 times as much, but for the odd sizes of the deepest layers.
    [[ $(info segnet.safetensors '[(.parameters / 1e4 | round), (.multiply_adds * 169 / 1e9 | round)]') == '[142,59]' ]]
}

@test "a model or an option of the other task is refused" {
    refuses 2 "--use-hand is for hand models" grabar-infer "$set" -m "$model" --use-hand
    refuses 2 "--samples is for scene models" grabar-infer "$set" --samples 2
    refuses 2 "--real is for hand models" grabar-train "$set" --init "$model" --real "$set" -o m
    refuses 2 "--arch segnet is for --task scene" grabar-train "$set" --task hand --arch segnet -o m
    refuses 1 "is a scene model, and this needs a hand model" grabar-train "$set" --task hand --init "$model" -o m
    refuses 1 "is a hand model, and this needs a scene model" grabar-train "$set" --task scene --init hand -o m
    refuses 2 "leave out --net" grabar-model export "$model" --net hand -o m.onnx
}

@test "the built-in model finds the sky and the road of a street that it has never seen" {
    grabar-synth --scene street -n 1 --size 256x128 --keep image,classes | grabar-infer -m scene |
        grabar-odsc --json | jq -e '.classes[0].iou > 0.6 and .classes[3].iou > 0.6'
}
