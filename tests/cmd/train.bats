#!/usr/bin/env bats

bats_require_minimum_version 1.5.0

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    grabar-synth -n 12 --size 48 -o set
    grabar-synth -n 4 --size 70x50 --seed 2 --keep image,hand -o hands
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    set=$BATS_FILE_TMPDIR/set
    hands=$BATS_FILE_TMPDIR/hands
    small=(--size 32 --batch 2 -j 2 -q)
}

recipe() {
    grabar-model info "$1" --json | jq -c ".recipe | $2"
}

@test "a pipe and a folder train the same model, and the loss falls" {
    grabar-train "$set" "${small[@]}" --steps 30 -o folder.safetensors
    grabar-data cat "$set" | grabar-train "${small[@]}" --steps 30 -o pipe.safetensors
    cmp folder.safetensors pipe.safetensors
    [ ! -e pipe.checkpoint ]
    [ "$(head -c 4 pipe.curves.png | tail -c 3)" = PNG ]
    jq -se 'map(.stage) | unique == ["joint", "segmenter"]' pipe.log.jsonl
    jq -se 'map(select(.stage == "joint").loss) | (.[-5:] | add) < (.[:5] | add)' pipe.log.jsonl
}

@test "epochs count passes over the input, with real samples on top" {
    grabar-train "$set" "${small[@]}" --epochs 1 -o plain
    grabar-train "$set" "${small[@]}" --epochs 1 --real "$hands" --real "$hands" --real-share 0.5 -o mixed
    [ "$(recipe plain .steps)" = 6 ]
    [ "$(recipe mixed '[.steps, .samples, .real_samples]')" = '[12,12,8]' ]
}

@test "validation gives what grabar-infer and grabar-odsc give" {
    grabar-train "$set" "${small[@]}" -j 1 --steps 20 --val "$set" --validations 2 -o m
    score=$(grabar-infer "$set" -m ./m -j 1 | grabar-odsc --json)
    jq -se --argjson s "$score" '.[-1] | (.val_odsc - $s.odsc | fabs) < 1e-4 and (.val_hand_iou - $s.hand_iou | fabs) < 1e-4' m.log.jsonl
}

@test "hands alone fine-tune the segmenter and leave the occlusion net" {
    grabar-train "$set" "${small[@]}" --steps 3 -o first
    grabar-train --real "$hands" --init ./first "${small[@]}" --steps 3 -o tuned </dev/null
    [ "$(recipe tuned '[.segmenter_steps, .init.steps]')" = '[3,3]' ]
    for model in first tuned; do
        grabar-infer "$set" -m ./$model --use-hand --probability -o $model.known.tar
        grabar-infer "$set" -m ./$model --probability -o $model.tar
    done
    [ "$(tar xOf first.known.tar --exclude=\*.json | cksum)" = "$(tar xOf tuned.known.tar --exclude=\*.json | cksum)" ]
    [ "$(tar xOf first.tar --exclude=\*.json | cksum)" != "$(tar xOf tuned.tar --exclude=\*.json | cksum)" ]
}

@test "the paper's recipe runs" {
    grabar-train "$set" "${small[@]}" --arch paper --steps 2 --segmenter-steps 1 -o paper
    [ "$(recipe paper '[.optimiser, .augment, .weight_decay]')" = '["sgd","paper",0.0005]' ]
    jq -se '.[-1] | .hand > 0 and .deep > 0 and .focus > 0 and .smooth > 0' paper.log.jsonl
}

interrupt() {
    grabar-train "${@:2}" --checkpoint-every 0 3>&- &
    until [ "$(wc -l 2>/dev/null <cut.log.jsonl)" -ge 12 ] 2>/dev/null; do
        kill -0 $!
        sleep 0.01
    done
    kill "-$1" $!
    wait $! || true
    [ -e cut.checkpoint ] && [ ! -e cut ]
}

@test "a killed or stopped run resumes to the same bytes" {
    options=("$set" "${small[@]}" --steps 40 --real "$hands")
    grabar-train "${options[@]}" -o whole
    for signal in KILL TERM; do
        rm -f cut cut.*
        interrupt $signal "${options[@]}" -o cut
        run -1 grabar-train "${options[@]}" -o cut
        [[ $output == *--resume* ]]
        run -1 grabar-train "${options[@]}" --rate 0.1 --resume -o cut
        [[ $output == *"its rate is 0.005, not 0.1"* ]]
        run -1 grabar-train "${options[@]}" --dice-loss 0 --resume -o cut
        [[ $output == *"its dice_loss is 0.3, not unset"* ]]
        grabar-train "${options[@]}" --resume -o cut
        cmp whole cut
        jq -se 'map(.step) == [range(1; 41)]' cut.log.jsonl
    done
}

@test "a loss that is not finite ends the run and keeps the checkpoint" {
    run -1 grabar-train "$set" "${small[@]}" --steps 50 --optimiser sgd --rate 1e20 -o m
    [[ $output == *"not finite"*"m.checkpoint"* ]]
    [ -s m.checkpoint ] && [ ! -e m ]
}

@test "no model or input is replaced by accident" {
    grabar-train "$set" "${small[@]}" --steps 1 -o m
    cp m before
    run -1 grabar-train "$set" "${small[@]}" --steps 2 -o m
    [[ $output == *--force* ]]
    run -1 grabar-train "$set" "${small[@]}" --steps 2 --init ./m --force -o m
    grabar-train "$set" "${small[@]}" --steps 1 --resume -o m
    cmp m before
    grabar-train "$set" "${small[@]}" --steps 2 --force -o m
    run -1 cmp m before
}

@test "no side file replaces a dataset, but all may lie in its folder" {
    cp -r "$set" own
    grabar-data cat own -o own.tar
    cp own.tar before.tar
    for option in --real --val --backgrounds; do
        run -1 grabar-train "$set" "${small[@]}" --steps 1 "$option" own.tar --log own.tar -o m
        [[ $output == *"is an input"* ]]
        run -1 grabar-train "$set" "${small[@]}" --steps 1 "$option" own.tar --force -o own.tar
    done
    run -1 grabar-train own "${small[@]}" --steps 1 --plot own/synth-1-0000000.image.png -o m
    cmp own.tar before.tar
    diff -r own "$set"
    for _ in 1 2; do grabar-train own "${small[@]}" --steps 1 --force -o own/m.safetensors; done
}

@test "a model that never saw a mask is said to find hands only" {
    run -0 grabar-train "$hands" --size 32 --batch 2 --steps 1 -o hands
    [[ $output == *"hands only"* ]]
    run -0 grabar-train "$set" --size 32 --batch 2 --steps 1 -o both
    [ -z "$output" ]
}

@test "mistakes are named before any training" {
    run -2 grabar-train "$set"
    run -2 grabar-train "$set" --steps 1 --epochs 1 -o m
    run -2 grabar-train "$set" -o m.onnx
    for wrong in --plot=m.jpg --log=m --log=- --real-share=0.5 --validations=2; do
        run -2 grabar-train "$set" "$wrong" -o m
    done
    run -1 grabar-train "$set" -o missing/m
    [[ $output == *missing/m* ]]
    grabar-data cat "$set" --keep image -o bare
    run -1 grabar-train bare -o m
    [[ $output == *"has no hand layer"* ]]
}

@test "--real takes a pipe of samples, however slow, and leaves any other alone" {
    options=(--real "$hands" "${small[@]}" --steps 1)
    mkfifo silent
    exec 7<>silent
    timeout 20 grabar-train "${options[@]}" -o idle <&7 3>&- &
    { sleep 2.5 && grabar-data cat "$set"; } | grabar-train "${options[@]}" -o slow
    wait $!
    printf '%s\n' first last | while read -r name; do grabar-train "${options[@]}" -o "$name"; done
    [ "$(for m in idle slow first last; do recipe $m .samples; done | paste -sd' ')" = "0 12 0 0" ]
    after_failure() { false | grabar-train "${options[@]}" -o failed; }
    run -1 after_failure
    [[ $output == *"no samples came"*"</dev/null"* ]]
}

@test "samples that come after training began on --real alone end it" {
    mkfifo late
    exec 7<>late
    timeout 60 grabar-train --real "$hands" "${small[@]}" --steps 100000 -o m <&7 2>errors 3>&- &
    until [ -e m.log.jsonl ]; do
        kill -0 $!
        sleep 0.05
    done
    grabar-data cat "$hands" --frames 0 >&7
    wait $! || grep "name - as the input" errors
    [ ! -e m ]
}
