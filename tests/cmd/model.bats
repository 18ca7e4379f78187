#!/usr/bin/env bats

bats_require_minimum_version 1.5.0

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    grabar-model new --size 64 -o m.safetensors
}

# refuses STATUS CAUSE ARGUMENT...: in one line.
refuses() {
    run "-$1" grabar-model "${@:3}"
    [[ $output == *"$2"* && ${#lines[@]} == 1 ]]
}

# Writes edited.safetensors: m.safetensors with its header put through a jq filter.
edit_header() {
    local length header
    length=$(od -An -tu4 -N4 m.safetensors)
    header=$(head -c $((8 + length)) m.safetensors | tail -c +9 | jq -ac "$1")
    {
        printf '%b' "$(printf '\\x%02x' $((${#header} % 256)) $((${#header} / 256)) 0 0 0 0 0 0)"
        printf '%s' "$header"
        tail -c +$((9 + length)) m.safetensors
    } >edited.safetensors
}

@test "the paper's nets have the authors' parameters and arithmetic" {
    grabar-model new --arch paper -o paper.safetensors
    # A 25th of the area of 320x320.
    grabar-model info paper.safetensors --size 64 --json >info.json
    [[ $(jq -c '[.nets[].parameters / 1e4 | round]' info.json) == '[256,1396]' ]]
    [[ $(jq -c '[.nets[].multiply_adds * 25 / 1e8 | round]' info.json) == '[109,60]' ]]
}

@test "info's layers add up, and have the size asked for" {
    grabar-model info m.safetensors --size 75x41 --net occlusion --json >info.json
    jq -e '.nets | keys == ["occlusion"]' info.json
    jq -e '.nets.occlusion.layers[-1] | [.width, .height, .channels] == [75, 41, 3]' info.json
    jq -e '.parameters == ([.nets[].layers[].parameters] | add)' info.json
    jq -e '.multiply_adds == ([.nets[].layers[].multiply_adds] | add) and .seconds > 0' info.json
}

@test "info shows the recipe, as text that cannot steer a terminal" {
    edit_header '.__metadata__.recipe = ({steps: 12, note: "a\u001b[2Jb"} | tojson)'
    run -0 grabar-model info edited.safetensors --net hand
    [[ $output =~ recipe\ steps\ +12 && $output =~ down1.conv\ +conv && $output != *$'\e'* ]]
    edit_header '.__metadata__.recipe = "by hand"'
    grabar-model info edited.safetensors --net hand --json | jq -e '.recipe == "by hand"'
}

@test "the seed decides a new model" {
    grabar-model new --size 64 -o same.safetensors
    grabar-model new --size 64 --seed 2 -o other.safetensors
    cmp m.safetensors same.safetensors
    run -1 cmp m.safetensors other.safetensors
}

@test "an export to safetensors loses nothing, and --half halves it" {
    grabar-model export m.safetensors -o copy.SafeTensors
    cmp m.safetensors copy.SafeTensors
    grabar-model export m.safetensors --half -o half.safetensors
    ((100 * $(wc -c <half.safetensors) / $(wc -c <m.safetensors) == 50))
    grabar-model export half.safetensors -o wide.safetensors
    grabar-model export wide.safetensors --half -o again.safetensors
    cmp half.safetensors again.safetensors
}

@test "only an ONNX export of any size computes shapes" {
    grabar-model export m.safetensors --net occlusion -o any.onnx
    grabar-model export m.safetensors --net occlusion --size 75x41 -o fixed.onnx
    grep -q Shape any.onnx
    grep -q down1.conv.weight fixed.onnx
    run -1 grep -q Shape fixed.onnx
}

@test "misuse is named" {
    refuses 2 'names an action'
    refuses 2 'give one model' info m.safetensors m.safetensors
    refuses 2 '-o FILE.onnx' export m.safetensors -o m.pt
    refuses 2 '--net hand' export m.safetensors -o m.onnx
    refuses 2 '--half is for' export m.safetensors --net hand --half -o m.onnx
    refuses 2 'are for ONNX' export m.safetensors --net hand -o n.safetensors
    refuses 2 '-o FILE.safetensors' new -o n.onnx
    for size in 31 64x 64x64x3 4096x4096 99999999999 big; do
        refuses 2 '--size takes' info m.safetensors --size "$size"
    done
    [[ $(ls -A) == m.safetensors ]]
}

@test "a file is replaced only by force, and the input never" {
    echo precious >old.onnx
    refuses 1 '--force' export m.safetensors --net hand -o old.onnx
    [[ $(<old.onnx) == precious ]]
    grabar-model export m.safetensors --net hand -o old.onnx --force
    grep -q logits old.onnx
    refuses 1 '--force' new -o m.safetensors
    ln -s m.safetensors link.safetensors
    refuses 1 'is an input' export m.safetensors --half --force -o link.safetensors
    refuses 1 'absent/m.onnx' export m.safetensors --net hand -o absent/m.onnx
}

@test "a damaged model is refused by name" {
    refuses 1 'absent.safetensors' info absent.safetensors
    echo 'version https://git-lfs.github.com/spec/v1' >pointer.safetensors
    refuses 1 "'pointer.safetensors': it is not a safetensors file" info pointer.safetensors
    head -c -4 m.safetensors >cut.safetensors
    refuses 1 "'cut.safetensors': it is cut short" info cut.safetensors
    printf '\x00\x00\xc0\x7f' | cat cut.safetensors - >nan.safetensors
    refuses 1 "'occlusion.head4.logits.bias' holds a value that is not finite" info nan.safetensors
}

@test "a model that does not match its metadata is refused" {
    while IFS=';' read -r cause filter; do
        edit_header "$filter"
        refuses 1 "$cause" info edited.safetensors
        [[ $output == *edited.safetensors* ]]
    done <<'END'
has no 'format_version';del(.__metadata__)
format_version is '2';.__metadata__.format_version = "2"
task, 'face';.__metadata__.task = "face"
not a list of classes;.__metadata__.task = "scene"
architecture, 'huge';.__metadata__.architecture = "huge"
size is '16';.__metadata__.size = "16"
has no 'size';.__metadata__.size = 64
no tensor 'hand.down0.conv.weight';.__metadata__.architecture = "paper"
[3, 16, 3, 3], not [16, 3, 3, 3];."hand.down1.conv.weight".shape = [3, 16, 3, 3]
'extra' is no part;.extra = {dtype: "F32", shape: [0], data_offsets: [0, 0]}
END
}
