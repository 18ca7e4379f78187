#!/usr/bin/env bats

bats_require_minimum_version 1.5.0

# A cup stands still for 40 frames. The detector loses it on 20 to 29, and sees two keys on frame 5.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    jq -cn 'range(40) | {frame: ., detections: [{label: "cup", xyxy: [0, 0, 10, 10]}]}' >truth.jsonl
    jq -cn 'range(40) | {frame: ., detections: [
        (select(. < 20 or . > 29) | {label: "cup", score: 0.9, xyxy: [0, 0, 10, 8]}),
        (select(. == 5) | {label: "key", score: (0.2, 0.4), xyxy: [50, 50, 60, 60]})]}' >found.jsonl
}

timeline() {
    grabar-timeline --detections found.jsonl "$@" </dev/null
}

@test "the table sums each label, and ranks the stretches" {
    run -0 timeline --truth truth.jsonl
    tr -s ' ' <<<"$output" | diff - <(
        cat <<'EOF_TABLE'
label frames boxes confidence IoU TP FP FN TN precision recall AP new duplicate missing
cup 30 30 0.900 0.600 30 0 10 0 1.000 0.750 0.527 1 0 1
key 1 2 0.400 0.000 0 2 0 39 0.000 - - 1 1 1
all 30 32 0.884 0.585 30 2 10 39 0.938 0.750 0.527 2 1 2

 AP AP50 AP75 APsmall APmedium APlarge AR1 AR10 AR100 ARsmall ARmedium ARlarge
0.527 0.752 0.752 0.527 - - 0.525 0.525 0.525 0.525 - -

worst --frames FP FN mostly
 1 20:29 0 10 cup
 2 4:5 2 0 key
EOF_TABLE
    )
}

@test "JSON and CSV have each frame and label" {
    timeline --truth truth.jsonl --json --csv rows.csv | jq -e '
        [.events[] | [.frame, .kind, .label]] == [[0, "new", "cup"], [5, "new", "key"],
            [5, "duplicate", "key"], [15, "missing", "key"], [29, "missing", "cup"]]
        and .frames[5].labels.cup == {detections: 1, confidence: 0.9, iou: 0.8, truths: 1, tp: 1, fp: 0, fn: 0}
        and (.frames[25] | [.tp, .fp, .fn, .tn]) == [0, 0, 1, 1] and .stretches[0].frames == "20:29"'
    grep -x 'found/000005,5,,1,key,2,0.4,0,0,0,2,0,0,,new duplicate' rows.csv
    grep -x 'found/000015,15,,1,key,0,,,0,0,0,0,1,,missing' rows.csv
    [ "$(wc -l <rows.csv)" = 81 ]
}

@test "without truth it gives what needs none" {
    timeline --json --missing-after 3 | jq -e '.coco == null and .all.tp == null and .all.detections == 32
        and .frames[5].labels.key == {detections: 2, confidence: 0.4}
        and [.events[] | select(.kind == "missing") | .frame] == [8, 22]
        and (.stretches[0] | .frames == "5:6" and .faults == 4 and .label == "key")'
}

@test "a slow detector's change is one fault, however many frames its output stands for" {
    jq -cn 'range(8) | {time: ., detections: [select(. != 4) | {label: "cup", xyxy: [0, 0, 9, 9]}]}' >found.jsonl
    for rate in 1 10; do
        timeline --fps $rate --json | jq -e --argjson rate $rate \
            '[.stretches[] | [.first, .last, .faults]] == [[4 * $rate, 5 * $rate, 2]]'
    done
}

@test "thresholds and selections change the counts, and only labels change COCO's figures" {
    counts() { timeline --truth truth.jsonl --json --summary "$@" | jq -c '[.all.tp, .all.fp, .all.fn, (.coco.AR100 * 1000 | round)]'; }
    [ "$(counts --min-confidence 0.4)" = '[30,1,10,525]' ]
    [ "$(counts --min-confidence 0.95)" = '[0,0,40,525]' ]
    [ "$(counts --iou 0.81)" = '[0,32,40,525]' ]
    [ "$(counts --label key)" = '[0,2,0,-1000]' ]
    [ "$(counts --frames 10:29:2)" = '[5,0,5,350]' ]
    run -1 timeline --label mug
    [[ $output == *"no box has the label 'mug'"* ]]
}

@test "labels stay text" {
    labels=('=1+1' 'a "b", <i>' $'two\nlines\e[2J' '手机' 'كوب')
    jq -cn '{frame: 0, detections: [$ARGS.positional[] | {label: ., xyxy: [0, 0, 9, 9]}]}' --args "${labels[@]}" >found.jsonl
    for file in out.json out.jsonl; do
        timeline --export $file
        grabar-timeline --detections $file --json </dev/null |
            jq -e '[.labels[].name] == ($ARGS.positional | sort)' --args "${labels[@]}"
    done
    run -0 timeline --csv -
    [[ $output == *",'=1+1,"* && $output == *',"a ""b"", <i>",'* ]]
    run -0 timeline
    [[ $output == *'two\x0alines\x1b[2J'* ]]
    # Characters that no font has would both be the same empty box.
    for label in 手 机; do
        echo "{\"frame\": 0, \"label\": \"$label\", \"xyxy\": [0, 0, 9, 9]}" >found.jsonl
        timeline -o $label.png
    done
    run -1 cmp 手.png 机.png
}

@test "the picture shows the missed frames where they are" {
    timeline --truth truth.jsonl -o out.png
    # The cup's IoU on frames 10 and 25.
    [ "$(convert out.png -format '%[fx:p{535,224}.r < p{535,224}.g] %[hex:p{985,224}]' info:)" = '1 D54614' ]
}

@test "misuse is caught" {
    for arguments in '--json --csv -' '-o out.txt' '--export out.csv' '--summary' '--size 0' '--score-column 3' \
        '--truth-box xyxy' '--detections truth.jsonl' '--csv a --export a' '--keep image' \
        '--export-truth a.json'; do
        # shellcheck disable=SC2086
        run -2 timeline $arguments
        [ "${#lines[@]}" -eq 1 ]
    done
}
