#!/usr/bin/env bats
# One mistake gets one answer, whichever command it is made in.

bats_require_minimum_version 1.5.0

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    grabar-synth -n 2 --size 48 -j1 -o set.tar
    grabar-model new --size 32 -o model.safetensors
    echo '{"frame": 0, "label": "a", "xyxy": [0, 0, 9, 9]}' | tee boxes.jsonl >boxes.html
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_FILE_TMPDIR"/* .
}

# Each command that reads samples, with what it needs besides them.
readers() {
    cat <<'EOF'
label --sensor raw -o out
train -o out.safetensors
infer -o out
odsc
render can --at 0,0,1 -o out
track -o out
flow -o out
depth --step 1 -o out
compose -o out
pano -o out.png
timeline --detections boxes.jsonl
view --detections boxes.jsonl -o out.html
data cat -o out
data ls
data check
data split -o out
data shuffle -o out
data sheet -o out.png
EOF
}

# all_refuse STATUS TEXT [ARGUMENT...]: each command line on standard input, with the arguments,
# exits so with one line that has the text, and makes no file.
all_refuse() {
    local want=$1 text=$2 line said status wrong=''
    shift 2
    while read -ra line; do
        status=0
        said=$(grabar "${line[@]}" "$@" 2>&1 </dev/null) || status=$?
        [[ $status == "$want" && $said == "grabar-${line[0]}"*"$text"* && $said != *$'\n'* ]] ||
            wrong+="${line[*]} $*: $status, $said"$'\n'
    done
    echo "$wrong"
    [[ -z $wrong && -z $(find . -name 'out*' -type f -o -path './out/*' -type f) ]]
}

@test "bad input options are misuse, and are told before the input is opened" {
    readers | all_refuse 2 --frames absent --frames 1-3
    readers | all_refuse 2 --shard absent --shard 1/1
    readers | all_refuse 2 --mask-values absent --mask-values 1
    readers | GRABAR_ISA=avx all_refuse 2 "GRABAR_ISA takes one of portable, " absent
}

@test "an input that is missing is a failure, and is named" {
    readers | all_refuse 1 "'absent'" absent
}

@test "a word that names nothing built in is misuse" {
    all_refuse 2 "'hnad'" <<'EOF'
infer set.tar -m hnad -o out
track set.tar --hold phone -m hnad -o out
train set.tar --init hnad -o out.safetensors
model info hnad
render hnad set.tar --at 0,0,1 -o out
EOF
}

@test "a list of classes that may start with a heading is refused, unless it is numbered" {
    printf 'Class name\r\nsky\r\nroad\r\n' >names.csv
    all_refuse 2 'may be a heading' <<<'odsc set.tar --class-names names.csv'
    all_refuse 1 'may be a heading' <<<'timeline --detections boxes.jsonl --names names.csv'
    printf '0: label\n1: a\n' >names.csv
    grabar-timeline --detections boxes.jsonl --names names.csv </dev/null
}

@test "a bad list of classes is misuse" {
    for names in camvd a,a; do
        all_refuse 2 --class-names set.tar --class-names $names <<'EOF'
compose -o out
odsc
train --task scene -o out.safetensors
label --annotations boxes.jsonl --as classes -o out
EOF
    done
    for categories in fence fence=solid; do
        all_refuse 2 --categories set.tar --categories $categories <<'EOF'
compose -o out
infer -m scene -o out
train --task scene -o out.safetensors
EOF
    done
}

@test "options that contradict each other, or would do nothing, are misuse" {
    all_refuse 2 -- <<'EOF'
train set.tar --init model.safetensors --arch paper -o out.safetensors
track --print 0 --hold phone -o out.pdf
track set.tar --joints own --dictionary 4x4_50 -o out
track set.tar --hold phone --truth -m model.safetensors -o out
timeline --detections boxes.jsonl --export out.json --export-truth out.jsonl
data cat set.tar --layer mask -o out
EOF
}

@test "no folder is made in place of a file that a command cannot write" {
    readers | grep -- '-o out$' | all_refuse 2 "'out.json'" set.tar -o out.json
}

@test "an output that is in the way is a failure" {
    all_refuse 1 --force <<'EOF'
synth -n 1 -o set.tar
train set.tar -o model.safetensors
model new -o model.safetensors
model export -o model.safetensors
EOF
    all_refuse 1 'never overwritten' <<'EOF'
infer set.tar -o set.tar --force
train set.tar -o set.tar --force
odsc set.tar --per-sample set.tar
depth absent --poses set.tar -o set.tar --force
timeline --detections boxes.jsonl --csv boxes.jsonl
view set.tar --detections boxes.html -o boxes.html
model export model.safetensors -o model.safetensors --force
EOF
}

@test "an option with two names among the commands takes either" {
    [ "$(grabar-synth --list)" = "$(grabar-synth --list-objects)" ]
    [ "$(grabar-render --list-objects)" = "$(grabar-render --list)" ]
    [ "$(grabar-odsc -q set.tar --by grasp --csv -)" = "$(grabar-odsc -q set.tar --group-by grasp --per-sample -)" ]
    run -2 grabar-compose set.tar --names a,a
    [[ $output == *"--class-names: "* ]]
}
