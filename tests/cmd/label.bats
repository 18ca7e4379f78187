#!/usr/bin/env bats
# Pictures are strips 8 pixels wide. tests/parity checks each shape's pixels, and tests/browser the editor.

bats_require_minimum_version 1.5.0
load strips

# The object covers strips 1 to 3, and the hand 0 to 2.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    strips photos/a.tga 200 200 200 200 200
    strips object.tga 0 255 255 255 0
    strips hand.tga 255 255 255 0 0
}

label() {
    rm -rf out
    grabar-label -j1 -o out "$@" </dev/null
}

# The value at the middle of each strip of a layer, by a digit for each of a mask's colours.
values() {
    convert "out/$1.png" -sample 5x1! -depth 8 rgb:- | od -An -v -tu1 -w3 |
        awk '{ printf "%s%s", (NR > 1 ? " " : ""), $1 == $3 ? $1 : $1 ? 2 : 1 }'
}

# labelme FILE [LABEL FIRST LAST]...: rectangles over those strips.
labelme() {
    local file=$1 shapes=''
    mkdir -p "$(dirname "$file")"
    for (( ; $# > 1; )); do
        shapes+="${shapes:+,}{\"label\": \"$2\", \"shape_type\": \"rectangle\", \"points\": [[$((8 * $3)), 0], [$((8 * $4 + 7)), 7]]}"
        shift 3
    done
    echo "{\"shapes\": [$shapes], \"imageWidth\": 40, \"imageHeight\": 8}" >"$file"
}

# coco ANNOTATION: a dataset of the one picture.
coco() {
    printf '%s\n' '{"images": [{"id": 4, "file_name": "C:\\set\\a.jpg", "width": 40, "height": 8}],
        "categories": [{"id": 0, "name": "hand"}, {"id": 5.0, "name": "cup, blue"}],
        "annotations": ['"$1"']}' >coco.json
}

refused() {
    local text=$1
    shift
    run -1 label "$@"
    echo "$output"
    [[ ${#lines[@]} -eq 1 && $output == *"$text"* && ! -e out ]]
}

@test "a whole hand with the object over part of it makes a tuple" {
    labelme notes/a.json Hand 0 2 object 2 4
    label photos --object object.tga --annotations notes
    [ "$(values a.hand), $(values a.mask)" = "255 255 255 0 0, 2 2 1 1 0" ]
    jq -e '.label == {source: "labelme", layer: "mask", hand: "drawn", object: "given"}' out/a.json
    grabar-data check out
}

@test "the hand behind the object comes from hand, or else from a prediction" {
    labelme notes/a.json hand 1 1 hand 3 3
    label photos --object object.tga --hand hand.tga --annotations notes
    [ "$(values a.mask)" = "2 2 1 1 0" ]
    cmp out/a.hand.tga hand.tga
    labelme notes/a.json hand 1 1
    label photos --object object.tga --pred-hand hand.tga --annotations notes
    [ "$(values a.hand), $(values a.mask)" = "0 255 255 0 0, 0 2 1 1 0" ]
    jq -e '.label.hand == "completed"' out/a.json
    refused --hand photos --object object.tga --annotations notes -m missing.safetensors
}

@test "with no object layer, shapes give the hand alone, or the object too" {
    labelme notes/a.json hand 0 3 _background_ 1 1
    label photos --annotations notes
    [[ $(values a.hand) == "255 0 255 255 0" && ! -e out/a.mask.png ]]
    labelme notes/a.json object 1 3 hand 0 1
    label photos --annotations notes
    [ "$(values a.mask)" = "2 2 1 1 0" ]
    grabar-data check out
}

@test "a label is replaced only with --force" {
    labelme notes/a.json hand 0 0
    labelme notes/b.json hand 0 0
    strips set/a.image.tga 9 9 9 9 9
    cp hand.tga set/a.hand.tga
    echo '{"label": "mine"}' >set/a.json
    run -1 label set --annotations notes
    [[ $output == *--force* ]]
    cp set/a.image.tga set/b.image.tga
    run -0 label set --annotations notes
    [[ $output == *"kept the labels of 1"* && $(values b.hand) == "255 0 0 0 0" ]]
    cmp out/a.hand.tga hand.tga
    label set --annotations notes --force
    [ "$(values a.hand)" = "255 0 0 0 0" ]
    jq -e '.label.previous == "mine"' out/a.json
}

@test "LabelMe's files may lie in the dataset, or be the whole input" {
    strips set/v1%2E2.image.tga 9 9 9 9 9
    labelme set/v1%2E2.image.json hand 1 2
    label set --annotations set
    [ "$(values v1%2E2.hand)" = "0 255 255 0 0" ]
    convert photos/a.tga a.jpg
    mkdir alone
    jq --arg data "$(base64 -w0 a.jpg)" '.imageData = $data' set/v1%2E2.image.json >alone/held.json
    jq '.imagePath = "..\\a.jpg"' set/v1%2E2.image.json >alone/named.json
    label --annotations alone
    cmp a.jpg out/held.image.jpg
    cmp a.jpg out/named.image.jpg
    [ "$(values held.hand)" = "0 255 255 0 0" ]
}

@test "classes are numbered by name across the set, by a list, or by --labels" {
    cp photos/a.tga photos/b.tga
    labelme notes/a.json sky 0 1 road 1 2 __ignore__ 4 4
    labelme notes/b.json car 0 0
    label photos --annotations notes --as classes
    [ "$(values a.classes)" = "3 2 2 0 255" ]
    jq -e '.label.classes == {sky: 3, road: 2, __ignore__: 255}' out/a.json
    printf '\xef\xbb\xbf__ignore__\r\n_background_\r\nSky \r\n\r\nroad\r\n' >names.txt
    refused "'car' has no class id" photos --annotations notes --as classes --class-names names.txt
    label photos --annotations notes --as classes --class-names names.txt --labels car=road
    [ "$(values a.classes), $(values b.classes)" = "1 2 2 0 255, 2 0 0 0 0" ]
    label photos --annotations notes --as classes --class-names camvid
    [ "$(values a.classes), $(values b.classes)" = "0 3 3 255 255, 8 255 255 255 255" ]
    run -0 label photos --annotations notes --as classes --labels 'sky=0, _background_=255'
    [[ $(values a.classes) == "0 0 255 255 255" && $output == *"left out the shapes labelled 'road', 'car'"* ]]
}

@test "labels, pictures and sizes that do not fit are named" {
    labelme notes/a.json glove 0 1
    refused "--labels 'glove=hand'" photos --annotations notes
    refused "no label is called 'glov'" photos --annotations notes --labels glov=hand
    strips other/a.tga 1 1
    refused "drawn on a picture of 40x8, but the image is 16x8" other --annotations notes --labels glove=hand
    mv other/a.tga other/b.tga
    refused "has nothing for a sample" other --annotations notes --labels glove=hand
    run -0 label photos other --annotations notes --labels glove=hand
    [[ $output == *"skipped 1 with no annotation"* && $(ls out) != *b.* ]]
    labelme twice/x/a.json hand 0 0
    labelme twice/y/a.json hand 1 1
    refused "both 'x/a' and 'y/a'" photos --annotations twice
    strips set/y/a.image.tga 9 9 9 9 9
    label set --annotations twice
    [ "$(values y/a.hand)" = "0 255 0 0 0" ]
    mv set/y set/z
    refused "has nothing for a sample" set --annotations twice
}

@test "COCO keeps its own ids, and its faults are named" {
    coco '{"image_id": 4, "category_id": 0, "segmentation": [[0, 0, 24, 0, 24, 8, 0, 8]]},
        {"image_id": "4", "category_id": 5, "segmentation": {"size": [8, 40], "counts": [128, 128, 64]}}'
    label photos --annotations coco.json --as classes
    [ "$(values a.classes)" = "1 1 6 6 0" ]
    iconv -t UTF-16 coco.json >wide.json
    label photos --annotations wide.json --as classes
    [ "$(values a.classes)" = "1 1 6 6 0" ]
    label photos --annotations coco.json --labels 'cup, blue=object'
    [ "$(values a.mask)" = "2 2 1 1 0" ]
    jq .annotations coco.json >results.json
    cp photos/a.tga val_0004.tga
    label val_0004.tga --annotations results.json --labels 5=hand
    [ "$(values val_0004.hand)" = "0 0 255 255 0" ]
    head -c -20 coco.json >cut.json
    refused "cut short or malformed at line 3" photos --annotations cut.json
    for fault in '"bbox": [0, 0, 8, 8]|no segmentation' '"segmentation": {"counts": [5, 5]}|covers 10 pixels' \
        '"segmentation": {"counts": "5X"}|cut short' '"segmentation": [[0, 0, 1e9, 0, 5, 5]]|past the limit' \
        '"image_id": 9|no image has the id'; do
        coco '{"image_id": 4, "category_id": 0, '"${fault%|*}"'}'
        refused "${fault#*|}" photos --annotations coco.json
    done
}

@test "CVAT's shapes are drawn by z_order, and its tracks by frame" {
    meta='<meta><task><stop_frame>2</stop_frame><labels><label><name>sky</name><attributes><attribute>
        <name>tone</name></attribute></attributes></label><label><name>car</name></label></labels></task></meta>'
    echo "<annotations>$meta"'<image name="a.png" width="40" height="8">
        <ellipse label="car" cx="20" cy="4" rx="3" ry="11" rotation="90" z_order="2"/>
        <box label="sky" xtl="11" ytl="-12" xbr="21" ybr="20" rotation="90"/><tag label="sky"/>
        </image></annotations>' >cvat.xml
    label photos --annotations cvat.xml --as classes
    [ "$(values a.classes)" = "1 2 2 2 0" ]
    echo "<annotations>$meta"'<track label="car"><box frame="0" outside="0" xtl="0" ytl="0" xbr="8" ybr="8"/>
        <box frame="1" outside="1" xtl="0" ytl="0" xbr="8" ybr="8"/></track></annotations>' >cvat.xml
    cp photos/a.tga photos/b.tga
    cp photos/a.tga photos/c.tga
    label photos --clip --annotations cvat.xml --labels car=hand
    [ "$(values photos/000000.hand), $(values photos/000001.hand), $(values photos/000002.hand)" = \
        "255 0 0 0 0, 0 0 0 0 0, 0 0 0 0 0" ]
    echo '<annotation><object/></annotation>' >voc.xml
    refused "not CVAT's XML" photos --annotations voc.xml
}

@test "painted masks are the hand, or have labels for their values and colours" {
    strips painted/a.tga 0 7 0 0 0
    label photos --object object.tga --hand hand.tga --annotations painted
    [ "$(values a.mask)" = "2 2 1 1 0" ]
    strips painted/a.tga 2 2 3 1 0
    refused --labels photos --annotations painted
    refused "it has the value 3" photos --annotations painted --labels 1=object,2=hand
    label photos --object object.tga --annotations painted --labels 1=object,2=hand,3=hidden
    [ "$(values a.hand), $(values a.mask)" = "255 255 255 0 0, 2 2 1 1 0" ]
    label photos --annotations painted --as classes
    [ "$(values a.classes)" = "2 2 3 1 0" ]
    convert painted/a.tga -type TrueColor -fill '#804080' -opaque 'rgb(3,3,3)' -fill black -opaque 'rgb(1,1,1)' PNG24:a.png
    label photos --annotations a.png --as classes --labels '#804080=9,#020202=4'
    [ "$(values a.classes)" = "4 4 9 0 0" ]
}

@test "depth decides where it is known and nearer" {
    strips near.tga 10 10 0 10 90
    strips far.tga 0 50 50 50 0
    for depth in near far; do convert $depth.tga -type Grayscale -depth 8 -define png:bit-depth=8 -define png:color-type=0 $depth.png; done
    label photos --object object.tga --hand hand.tga --depth near.png --object-depth far.png --depth-scale 0.01 --sensor raw
    [ "$(values a.mask)" = "2 2 1 1 0" ]
    jq -e '.label == {source: "depth", method: "raw", hand: "given"}' out/a.json
    mv out labelled
    run -1 label labelled --sensor raw
    [[ $output == *--force* ]]
}

@test "true depth scores as the truth does" {
    grabar-synth -j1 -n 2 --size 256 --depth | grabar-label -j1 --sensor raw --as pred |
        grabar-odsc -j1 --json | jq -e '.odsc > 0.98'
}

@test "landmarks give several tuples of one photo, and --resume adds what is missing" {
    grabar-synth -j1 -n 1 --size 128 --objects can --keep image,hand -o set
    jq -e .joints set/*.json >/dev/null
    mkdir joints
    key=$(basename set/*.json .json)
    jq '{joints, camera, side}' set/*.json >"joints/$key.json"
    label set --joints joints --per-photo 2 --objects can --open-hands
    jq -se --arg key "$key" 'map([.photo, .label.source]) == [[$key, "joints"], [$key, "joints"]]' out/*.json
    run -1 cmp "out/$key.object.png" "out/$key+2.object.png"
    grabar-data check out
    cp -r out whole
    rm "out/$key".*
    grabar-label -j1 set --joints joints --per-photo 2 --objects can --open-hands -o out --resume
    diff -r out whole
}

@test "options that do not belong together are misuse" {
    for arguments in '' '--sensor raw --edit' '--sensor raw --as hand' '--annotations x --as pred' \
        '--annotations x --labels a' '--annotations x --labels a=hand,a=object' '--sensor raw --per-photo 2' \
        '--annotations x --as classes --labels a=256' '--annotations x --class-names y' '--edit -o x' \
        '--edit --hand hand.tga' '--sensor raw --port 8000' '--joints x --objects nothing'; do
        # shellcheck disable=SC2086
        run -2 grabar-label photos $arguments
        [ "${#lines[@]}" -eq 1 ]
    done
}
