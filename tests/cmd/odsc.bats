#!/usr/bin/env bats

bats_require_minimum_version 1.5.0
load strips

# tuple KEY PRED...: the overlap is strips 1 to 4, and the hand is in front on 1 and 2.
tuple() {
    strips "set/$1.hand.tga" 255 255 255 255 255 0 0
    strips "set/$1.object.tga" 0 255 255 255 255 255 0
    strips "set/$1.mask.tga" 2 2 2 1 1 1 0
    strips "set/$1.pred.tga" "${@:2}"
    strips "set/$1.pred-hand.tga" 0 255 255 255 255 0 0
    echo "{\"object\": \"${1%_*}\", \"grasp\": 7}" >"set/$1.json"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    tuple can_1 2 2 2 1 1 1 0 # ODSC 1
    tuple can_2 2 2 1 2 1 2 0 # 0.5
    tuple cup_1 2 1 1 1 1 1 0 # 0
}

report() {
    grabar-odsc "$@" </dev/null | tr -s ' '
}

json() {
    grabar-odsc --json "$@" </dev/null | tr -d ' \t\n'
}

@test "the table has a row per object, with the baseline" {
    run -0 report set
    [[ ${lines[0]} == 'object samples ODSC 95% interval hand in front hand IoU '* ]]
    [[ ${lines[1]} == 'can 2 0.7500 0.000..1.000 0.6667 0.8000 '* ]]
    [[ ${lines[2]} == 'cup 1 0.0000 - 0.6667 0.8000 1.0000 0.6000 0.3333' ]]
    [[ ${lines[3]} == 'all 3 0.5000 '* ]]
}

@test "a stream scores like its folder, on any threads" {
    [[ $(tar -C set --sort=name -c . | grabar-odsc --json -j3) == "$(grabar-odsc --json -j1 set)" ]]
    [[ $(json set) == '{"count":3,"no_overlap":0,"odsc":0.5,'*'"hand_iou":0.8,'* ]]
}

@test "a sample without overlap is left out and counted" {
    tuple far_1 0 0 0 0 0 0 0
    strips set/far_1.object.tga 0 0 0 0 0 0 255
    strips set/far_1.mask.tga 2 2 2 2 2 0 1
    [[ $(json set) == '{"count":4,"no_overlap":1,"odsc":0.5,'* ]]
    [[ $(report set) == *'leaves out 1 of 4'* ]]
}

@test "hands alone give hand IoU, and null for the rest" {
    rm set/*.{object,mask,pred}.tga
    [[ $(json set) == '{"count":3,"no_overlap":0,"odsc":null,"hand_in_front":null,"hand_iou":0.8,'* ]]
    run -0 report set --worst worst.png
    [[ ${lines[0]} == 'object samples hand IoU 95% interval' && -s worst.png ]]
    rm set/*.pred-hand.tga
    run -1 grabar-odsc set
    [[ $output == *'nothing to score'* ]]
}

@test "another program's 0/255 masks need --pred-values" {
    rm set/*.pred.tga
    for key in can_1 can_2 cup_1; do strips "theirs/$key.tga" 0 255 0 255 0 0 0; done
    run -1 grabar-odsc set --pred theirs
    [[ $output == *--pred-values* ]]
    [[ $(json set --pred theirs --pred-values 255=hand) == *'"no_overlap":0,"odsc":0.5,'* ]]
}

@test "groups come from a field or from the key" {
    [[ $(report set --group-by grasp) == 'grasp '*$'\n7 3 0.5000 '* ]]
    [[ $(report set --group-by '_([0-9])') == *$'\n1 2 0.5000 '*$'\n2 1 0.5000 '* ]]
    run -1 grabar-odsc set --group-by colour
    run -1 grabar-odsc set --group-by '^can'
    [[ $output == *cup_1* ]]
    run -2 grabar-odsc set --group-by '('
}

@test "a missing layer or a wrong size is an error, and leaves no file" {
    rm set/can_2.pred.tga
    run -1 grabar-odsc set --per-sample rows.csv --worst worst.png
    [[ $output == *"'can_2' lacks the layer 'pred'"* && $(ls -A) == set ]]
    strips set/can_2.pred.tga 2 1 0
    run -1 grabar-odsc set
    [[ $output == *can_2.pred.tga*24x8*56x8* ]]
}

@test "rows per sample are CSV that keeps text as text" {
    echo '{"object": "=a,\"b\""}' >set/cup_1.json
    run -0 report set --per-sample -
    [[ ${#lines[@]} == 4 && ${lines[0]} == key,group,overlap,odsc,hand_in_front,hand_iou,* ]]
    [[ ${lines[2]} == can_2,can,256,0.500000,0.666667,0.800000,* ]]
    [[ ${lines[3]} == "cup_1,\"'=a,\"\"b\"\"\",256,0.000000,"* ]]
    grabar-odsc set --per-sample rows.csv
    [[ $(<rows.csv) == "$output" ]]
}

@test "two sets of predictions are compared by key" {
    for key in can_1 can_2 cup_1; do strips "other/$key.tga" 2 1 1 1 1 1 0; done
    # The differences 1, 0.5 and 0 give t = sqrt(3), and p = 1 - sqrt(3/5).
    [[ $(report set --compare other) == *'all 0.5000 0.0000 +0.5000 -0.742..+1.000 0.2254 2 0' ]]
    [[ $(json set --compare set) == *'"hand_iou":{"other":0.8,"difference":0,"interval":[0,0],"p_value":1,'* ]]
    rm other/can_2.tga
    run -1 grabar-odsc set --compare other
    [[ $output == *"no sample 'can_2'"* ]]
}

@test "an input is never overwritten" {
    tar -C set --sort=name -cf set.tar .
    run -1 grabar-odsc set.tar --per-sample set.tar
    run -1 grabar-odsc set --per-sample set/can_1.json
    [[ $(json set.tar) == "$(json set)" ]]
}

@test "options for scenes are refused on hands, and those for hands on scenes" {
    run -1 grabar-odsc set --ignore 3
    [[ $output == *'--ignore is for scenes'* ]]
    run -1 grabar-odsc set --class-names camvid
    run -2 grabar-odsc set --no-truth --ignore 3
    run -1 grabar-odsc classes=set/can_1.mask.tga,pred-classes=set/can_1.pred.tga --compare set
    [[ $output == *'--compare is for hands'* ]]
    run -1 grabar-odsc mask=set/can_1.mask.tga,pred=set/can_1.pred.tga --worst worst.png
    [[ ${#lines[@]} == 1 && $output == *'--worst draws hands'* ]]
}

# merges OPTION...: four shards, of which the last is empty, give the single run's reports.
merges() {
    for i in 0 1 2 3; do grabar-odsc -q set "$@" --shard $i/4 --json >$i.json; done
    cmp <(grabar-odsc -q set "$@") <(grabar-odsc -q --merge {3,1,0,2}.json)
    cmp <(grabar-odsc -q set "$@" --json) <(cat {2,0,3,1}.json | grabar-odsc -q --merge --json)
}

@test "every kind of report merges to that of the single run" {
    for key in can_1 can_2 cup_1; do
        strips "other/$key.tga" 2 2 1 1 2 1 0
        cp "set/$key.mask.tga" "set/$key.classes.tga"
        cp "set/$key.pred.tga" "set/$key.pred-classes.tga"
    done
    merges --compare other --group-by '_([0-9])' --class-names a,b,c --ignore 0
    rm set/*.{hand,mask}.tga
    merges --frames 1:
    for frame in 1 2 3; do
        tuple "clip/$frame" 2 2 $((frame % 2)) 1 1 1 0
        echo '{"clip": 5}' >"set/clip/$frame.json"
    done
    merges --no-truth
    grabar-odsc --merge ./?.json --json | jq -e '.count == 6 and (.flicker - 1 / 7 | fabs) < 1e-15'
}

@test "reports that are not the parts of one run are refused" {
    refused() {
        run -1 grabar-odsc --merge "${@:2}"
        [[ $output == *"$1"* ]]
    }
    for i in 0 1; do grabar-odsc set --shard $i/2 --json >$i.json; done
    refused 'shard 0 of 2 is missing' 1.json
    refused $'missing\nobject' 1.json --keep-going
    refused "'1.json' and '1.json' are both shard 1 of 2" 0.json 1.json 1.json
    refused 'not made with that --group-by' 0.json 1.json --group-by grasp
    json set --shard 1/2 --group-by grasp >odd.json
    refused 'different --group-by' 0.json odd.json
    json set --shard 1/3 >odd.json
    refused 'in 3 shards' 0.json odd.json
    json set --frames 0:1 >start.json
    json set --frames 1: >odd.json
    refused "'odd.json' and 'start.json' overlap" start.json odd.json
    json set --frames 2: >end.json
    [[ $(json --merge end.json start.json) == "$(json set)" ]]
    rm set/*.pred-hand.tga
    json set --shard 1/2 >odd.json
    refused "'odd.json' lacks the layer 'pred-hand'" 0.json odd.json
    sed 's/"scores":\[1,/"scores":[-1,/' 1.json >odd.json
    refused damaged 0.json odd.json
    : >odd.json
    refused "'odd.json' is empty" 0.json odd.json
}
