#!/usr/bin/env bats
# The formats of boxes, and their pairing with frames.

bats_require_minimum_version 1.5.0

# Two photos of 200x100: a has a cat and a dog, b a dog. And a video of six such frames, at 2 Hz.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    mkdir photos
    convert -size 200x100 xc:gray -write photos/a.png photos/b.png
    ffmpeg -nostdin -v error -loop 1 -r 2 -i photos/a.png -frames:v 6 -c:v ffv1 walk.mkv
    grabar-data cat walk.mkv -o walk.tar
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp -r "$BATS_FILE_TMPDIR"/* .
    mkdir in
    printf 'cat\ndog\n' >names.txt
    PHOTOS='a cat 20,10,60,50 a dog 100,20,180,80 b dog 0,0,50,100'
}

timeline() {
    grabar-timeline "$@" </dev/null
}

# "KEY LABEL CORNERS ..." of the detections.
boxes() {
    timeline -q "$@" --export - | awk -F'"' '{
        for (i = 2; i < NF; i += 2)
            if ($i == "xyxy" && split($(i + 1), n, /[][,]/))
                printf "%s%s %s %g,%g,%g,%g", (count++ ? " " : ""), $4, $(i - 4), n[2], n[3], n[4], n[5]
    }'
}

# The label in each frame, or - where there is none.
labels() {
    timeline -q "$@" --csv - | awk -F, 'NR > 1 { printf "%s%s", (NR > 2 ? " " : ""), ($5 == "" ? "-" : $5) }'
}

refused() {
    run -1 timeline "${@:2}"
    [[ $output == *"$1"* && ${#lines[@]} == 1 ]]
}

voc() {
    printf '<object><name>%s</name><difficult>%s</difficult>' "$1" "$2"
    printf '<bndbox><ymin>%s</ymin><xmin>%s</xmin><xmax>%s</xmax><ymax>%s</ymax></bndbox>' "$4" "$3" "$5" "$6"
    printf '<part><name>ear</name><bndbox><xmin>1</xmin></bndbox></part></object>'
}

coco() {
    printf %s '{"images": [{"id": 7, "file_name": "x\\b.JPG"}, {"id": 0, "file_name": "a.png", "width": 200, "height": 100}],
        "categories": [{"id": 5, "name": "dog"}, {"id": 0, "name": "cat"}], "annotations": [
        {"id": 0, "image_id": 0, "category_id": 5, "bbox": [100, 20, 80, 60]},
        {"id": 1, "image_id": 7, "category_id": 5, "bbox": [0, 0, 50, 100]},
        {"id": 2, "image_id": 0, "category_id": 0, "bbox": [20, 10, 40, 40]}]}'
}

@test "every format of photos gives the same boxes" {
    coco >coco.json
    mkdir voc labelme yolo
    echo "<annotation>$(voc cat 0 20 10 60 50)$(voc dog 1 100 20 180 80)</annotation>" >voc/a.xml
    echo "<annotation>$(voc dog 0 0 0 50 100)</annotation>" >voc/b.XML
    echo '{"shapes": [{"label": "cat", "shape_type": "circle", "points": [[40, 30], [52, 46]]},
        {"label": "dog", "shape_type": "rectangle", "points": [[180, 80], [100, 20]]},
        {"label": "nose", "shape_type": "point", "points": [[1, 1]]}]}' >labelme/a.json
    echo '{"shapes": [{"label": "dog", "points": [[0, 0], [50, 9], [9, 100]]}]}' >labelme/b.json
    echo '<annotations><image name="a.png"><box label="cat" xtl="20" ytl="10" xbr="60" ybr="50"/>
        <box label="dog" xtl="110" ytl="10" xbr="170" ybr="90" rotation="90"/></image>
        <image name="b.png"><polygon label="dog" points="0,0;50,9;9,100"/></image></annotations>' >cvat.xml
    printf '\xef\xbb\xbf0 .2 .3 .2 .4\r\n\r\n1\t0,7\t0,5\t0,4\t0,6' >yolo/a.txt
    echo '1 .125 .5 .25 1' >yolo/b.txt
    cp names.txt yolo/classes.txt
    printf 'My export\nImage;Label;XMin;YMin;XMax;YMax\na.png;cat;20;10;60,0;50\n;;\n"a";"dog";100;20;180;80\nb;dog;0;0;50;100;\n' >table.csv
    echo '{"image": "a.png", "name": "cat", "box": {"x1": 20, "y1": 10, "x2": 60, "y2": 50}}
        {"key": "b", "boxes": [{"label": "dog", "cx": 25, "cy": 50, "w": 50, "h": 100}]}
        {"image": "a.png", "name": "dog", "xyxyn": [0.5, 0.2, 0.9, 0.8]}' >lines.jsonl
    for source in coco.json voc labelme cvat.xml yolo table.csv lines.jsonl; do
        [ "$(boxes photos --detections "$source")" = "$PHOTOS" ]
    done
    [ "$(boxes photos --detections <(coco))" = "$PHOTOS" ]
    timeline --detections coco.json --truth voc --json | jq -e '.all.tp == 3 and .coco.AP == 1'
    timeline --detections coco.json --truth voc --skip-difficult --json | jq -e '.all | .tp == 2 and .fp == 0'
    rm labelme/b.json
    timeline -q photos --detections coco.json --truth labelme --json | jq -e '.judged == 1 and .all.fp == 0'
}

@test "tables, names and JSON read the same however they were saved" {
    printf '# x1 y1 x2 y2 class image\n2.0e+01 1.0e+01 60 50 0 a\n100 20 180 80 1 a\n0 0 50 100 1 b\n' >numpy.txt
    printf 'sep=;\n;File name;Class name;X min;Y min;X max;Y max\n;;;px;px;px;px\n0;a;cat;20,0;10;60;50\n1;a;dog;100;20;180;80\n# b\n2;b;dog;0;0;50;100\n' >excel.csv
    tr ';' '\t' <excel.csv | tail -n +2 | iconv -t UTF-16 >unicode.txt
    coco | iconv -t UTF-16 >powershell.json
    printf '# classes\r\nid,name\r\n0,"cat"\r\n1,dog,\r\n' | iconv -t UTF-16 >names.csv
    for source in numpy.txt excel.csv unicode.txt powershell.json; do
        [ "$(boxes photos --detections "$source" --names names.csv)" = "$PHOTOS" ]
    done
    printf '# class x_center y_center width height\n0 .2 .3 .2 .4\n' >in/a.txt
    [ "$(boxes photos --detections in)" = 'a 0 20,10,60,50' ]
    printf '# frame, id, left, top, width, height, conf\n2,-1,20,10,40,40,0.9\n' >mot.txt
    [ "$(labels walk.tar --detections mot.txt)" = '- person - - - -' ]
    printf 'Time (ms),label,x1,y1,x2,y2\n500,a,0,0,9,9\n1000,b,0,0,9,9\n' >timed.csv
    [ "$(labels walk.tar --detections timed.csv)" = '- a b - - -' ]
}

@test "a result with only a mask has the box around it" {
    coco >coco.json
    echo '[{"image_id": 0, "category_id": 0, "segmentation": [[20, 10, 60, 10, 30, 20], [40, 50, 30, 30, 35, 30]]},
        {"image_id": 0, "category_id": 5, "bbox": [], "segmentation": {"size": [100, 200], "counts": [10020, 60, 7870, 1, 2049]}},
        {"image_id": 7, "category_id": 5, "segmentation": {"size": [100, 200], "counts": "0Xl4hd>"}}]' >masks.json
    [ "$(boxes photos --detections masks.json --truth coco.json)" = "$PHOTOS" ]
}

@test "what is exported reads back the same" {
    coco >coco.json
    timeline photos --detections coco.json --truth coco.json --export out.json --export-truth out.jsonl --samples out.tar
    for source in out.json out.jsonl; do
        [ "$(boxes photos --detections "$source")" = "$PHOTOS" ]
    done
    [ "$(boxes out.tar)" = "$PHOTOS" ]
    timeline photos --detections coco.json --truth coco.json --samples - | grabar-timeline --json | jq -e '.all.tp == 3'
    timeline --truth coco.json --export-truth alone.jsonl
    [ "$(boxes photos --detections alone.jsonl)" = "$PHOTOS" ]
    run -1 timeline --detections coco.json --export coco.json
    [[ $output == *'never overwritten'* ]]
    refused "no sample has 'detections'" photos
}

@test "an open convention is asked for" {
    echo '0 0.5 0.4 0.3 0.2 0.4' >in/a.txt
    refused --score-column photos --detections in
    [ "$(boxes photos --detections in --score-column 2)" = 'a 0 60,10,100,50' ]
    [ "$(boxes photos --detections in --score-column 6)" = 'a 0 70,30,130,50' ]
    echo '0 0.5 0.4 0.2 0.2 0.99' >in/b.txt
    [ "$(boxes photos --detections in --names names.txt)" = 'a cat 70,30,130,50 b cat 80,30,120,50' ]
    rm in/b.txt
    echo 'cat 0.5 20 10 60 50' >in/a.txt
    refused '--box xywh' photos --detections in
    [ "$(boxes photos --detections in --box xyxy)" = 'a cat 20,10,60,50' ]
    [ "$(boxes photos --detections in --box cxcywh)" = 'a cat -10,-15,50,35' ]
    echo '0 0 0 0.5 0.5' >in/a.txt
    refused '--box xywh' photos --detections in
    echo '{"key": "a", "label": "cat", "bbox": [0.1, 0.1, 0.3, 0.5]}' >open.jsonl
    refused '--box xywh' photos --detections open.jsonl
    refused '--units relative' photos --detections open.jsonl --box xyxy
    [ "$(boxes photos --detections open.jsonl --box xyxy --units relative)" = 'a cat 20,10,60,50' ]
}

@test "class numbers are never matched by guess" {
    coco >coco.json
    mkdir truth
    printf '0 .2 .3 .2 .4\n1 .7 .5 .4 .6\n' >in/a.txt
    printf '1 .2 .3 .2 .4\n0 .7 .5 .4 .6\n' >truth/a.txt
    printf 'nc: 2\nnames:\n  1: cat\n  0: dog\n' >data.yaml
    refused '--names and --truth-names' --detections in --truth truth
    refused 'give --truth-names' --detections in --truth truth --names names.txt
    refused 'give --names' --detections in --truth coco.json
    timeline --detections in --truth truth --names names.txt --truth-names data.yaml --json |
        jq -e '.all.tp == 2 and .coco.AP == 1 and .coco.APsmall == null'
    timeline --detections in --truth truth --same-classes --json | jq -e '.all.tp == 0'
    echo '[{"image_id": 7, "category_id": 5, "bbox": [0, 0, 50, 100], "score": 0.1}]' >results.json
    timeline photos --detections results.json --truth coco.json --json | jq -e '.frames[1].labels.dog.tp == 1'
    echo '2 .5 .5 .1 .1' >in/b.txt
    refused 'class 2, which is not among the 2' --detections in --names names.txt
}

@test "a frame takes the nearest timed record within a bound" {
    record() { echo "{\"timestamp\": $1, \"values\": [{\"xyxyn\": [0, 0, 1, 1], \"label\": \"$2\", \"class_id\": 1}]}"; }
    echo "[$(record '"1680111562007-0"' a), $(record '"1680111562707-0"' b), $(record '"1680111563207-1"' c)]" >log.json
    [ "$(labels walk.mkv --detections log.json)" = 'a b c c - -' ]
    [ "$(labels walk.tar --detections log.json --max-gap 0.25)" = 'a b c - - -' ]
    [ "$(labels walk.tar --detections log.json --log-start 1)" = '- a a b c c' ]
    [ "$(labels --detections log.json --fps 4)" = 'a a b b c c' ]
    refused '--log-start' walk.tar --detections log.json --log-start 9
    { record '"2024-01-01T23:59:59.5Z"' a && record '"2024-01-02T00:00:01Z"' b; } >dates.jsonl
    [ "$(labels walk.tar --detections dates.jsonl --max-gap 0.1)" = 'a - - b - -' ]
    record 1000 a >small.jsonl
    refused --time-unit walk.tar --detections small.jsonl
    [ "$(labels walk.tar --detections small.jsonl --time-unit ms)" = '- - a - - -' ]
    mv photos/a.png photos/000002.png
    mv photos/b.png photos/000004.png
    refused --fps photos --detections log.json
    refused --frame-from photos --detections log.json --fps 4
    [ "$(labels photos --detections log.json --fps 4 --frame-from name)" = 'b c' ]
    [ "$(labels photos --detections log.json --fps 4 --frame-from order)" = 'a a' ]
}

@test "numbered frames are found from 0 or 1 as their format says" {
    echo '2,-1,20,10,40,40,0.9,-1,-1,-1' >mot.txt
    echo '[{"frame": 1, "text_prompt": "Person", "box": [[20, 10, 60, 50]]}, {"frame": 2, "text_prompt": "cup", "box": []}]' >arpov.json
    echo '<annotations><track id="3" label="person"><box frame="1" xtl="20" ytl="10" xbr="60" ybr="50"/>
        <box frame="2" outside="1" xtl="20" ytl="10" xbr="60" ybr="50"/></track></annotations>' >cvat.xml
    for truth in mot.txt arpov.json cvat.xml; do
        timeline -q walk.tar --detections mot.txt --truth $truth --json | jq -e '.frames[1].tp == 1 and .all.fp + .all.fn == 0'
    done
    echo '2,1,20,10,40,40,0,7,1' >ignored.txt
    timeline --detections mot.txt --truth ignored.txt --json | jq -e '.all | .tp + .fp + .fn == 0'
    echo '0 .2 .3 .2 .4' >in/walk_2.txt
    refused --first-frame walk.tar --detections in
    [ "$(labels walk.tar --detections in --first-frame 1)" = '- 0 - - - -' ]
    echo '{"frame": 6, "label": "a", "xyxy": [0, 0, 9, 9]}' >late.jsonl
    refused --first-frame walk.tar --detections late.jsonl
    mv photos/a.png photos/000001.png
    mv photos/b.png photos/000002.png
    [ "$(labels photos --detections mot.txt)" = '- person' ]
    [ "$(labels photos --detections mot.txt --frame-from name)" = '- person' ]
}

@test "selecting frames never shifts them by one" {
    mkdir shots
    for n in 0 1 2; do cp photos/a.png shots/$n.png; done
    echo '2,-1,20,10,40,40,0.9' >mot.txt
    [ "$(labels shots --detections mot.txt --frame-from name)" = '- person -' ]
    refused --first-frame shots --detections mot.txt --frame-from name --frames 1:2
    [ "$(labels shots --detections mot.txt --frame-from name --frames 1:2 --first-frame 1)" = 'person -' ]
    jq -cn 'range(1; 12) | {frame: ., label: "n\(.)", xyxy: [0, 0, 9, 9]}' >ones.jsonl
    refused --first-frame walk.tar --detections ones.jsonl --frames 2:3
    [ "$(labels walk.tar --detections ones.jsonl --frames 2:3 --first-frame 1)" = 'n3 n4' ]
    [ "$(labels shots --detections ones.jsonl --frame-from name --frames 1:2)" = 'n1 n2' ]
    echo '1,-1,0,0,9,9,1' >gt.txt
    refused ' --first-frame' --detections ones.jsonl --truth gt.txt
    refused --truth-first-frame --detections gt.txt --truth ones.jsonl
    refused '--log-start moves timed' walk.tar --detections mot.txt --log-start 1
}

@test "timed rows leave empty the frames between them" {
    printf 'time,label,x1,y1,x2,y2\n' >rows.csv
    printf '%s,a,0,0,9,9\n' 0 0.5 1 2 >>rows.csv
    [ "$(labels walk.tar --detections rows.csv)" = 'a a a - a -' ]
    echo '1,-1,0,0,9,9,1' | sed 'p;s/^1/4/' >mot.txt
    timeline -q walk.tar --detections mot.txt --truth rows.csv --json | jq -e '.judged == 6 and .all.fp == 2'
    printf '%s,a,0,0,9,9\n' 5 5.5 >>rows.csv
    timeline --detections rows.csv --fps 10 --missing-after 2 --json |
        jq -e '[.events[] | select(.kind == "missing") | .time] == [2.9]'
}

@test "the truth keeps to the detector's clock" {
    record() { echo "{\"time\": $1, \"boxes\": [{\"xyxy\": [0, 0, 9, 9]}]}"; }
    judged() { timeline -q walk.tar "$@" --max-gap 0.1 --json | jq -c '[.frames[] | select(.tp != null) | .frame]'; }
    mkdir truth
    { record 1704067200 && record 1704067202; } >in/walk.jsonl
    record '"2024-01-01T05:30:01,5+05:30"' >truth/walk.jsonl
    [ "$(judged --detections in --truth truth)" = '[3]' ]
    [ "$(judged --detections in/walk.jsonl --truth truth/walk.jsonl --log-start 0.5)" = '[4]' ]
    record 1 >seconds.jsonl
    [ "$(judged --detections in --truth seconds.jsonl --log-start 0.5)" = '[2]' ]
}

@test "members mean the same in any order, and around a whole log" {
    box='"xyxy": [0, 0, 9, 9]'
    for list in "\"frames\": [{\"frame\": 1, \"boxes\": [{\"label\": 3, \"name\": \"a\", $box}]},
            {\"frame\": 3, \"boxes\": [{\"name\": \"first\", \"label\": \"b\", $box}]}]" \
        "\"detections\": [{\"frame\": 1, \"label\": \"a\", $box}, {\"frame\": 3, \"label\": \"b\", $box}]"; do
        echo "{\"filename\": \"walk.mkv\", \"timestamp\": \"2024-01-01 10:00:00\", $list}" >log.json
        [ "$(labels walk.tar --detections log.json)" = '- a - b - -' ]
    done
    printf 'image,label,x1,y1,x2,y2,iscrowd\n7,a,0,0,9,9,False\n12e3,b,0,0,9,9,True\n' >rows.csv
    [ "$(boxes --detections rows.csv)" = '7 a 0,0,9,9 12e3 b 0,0,9,9' ]
    timeline --detections rows.csv --truth rows.csv --json | jq -e '.all | .tp == 1 and .fp == 0'
    echo "{\"image\": 7, $box}" >number.jsonl
    [ "$(boxes --detections number.jsonl)" = '7 object 0,0,9,9' ]
}

@test "a folder pairs with clips by stem" {
    cp walk.mkv run.mkv
    echo '{"frame": 1, "label": "a", "xyxy": [0, 0, 9, 9]}' >in/walk.jsonl
    refused 'give a folder' walk.tar photos --clip --detections in/walk.jsonl
    refused "nothing for the clip 'photos'" walk.tar photos --clip --detections in
    echo '{"frame": 4, "label": "b", "xyxy": [0, 0, 9, 9]}' >in/run.jsonl
    [ "$(labels walk.mkv run.mkv --detections in)" = '- a - - - - - - - - b -' ]
    mkdir -p labels/{photos,other} run
    for n in 0 1 2 3 4; do cp photos/a.png run/$n.png; done
    for numbering in name order; do
        timeline walk.tar run --clip --frame-from $numbering --detections in --json |
            jq -e '[.stretches[] | select(.clip == "run") | .frames] == ["3:4"]'
    done
    echo 'cat .2 .3 .2 .4' >labels/photos/a.txt
    echo 'dog .2 .3 .2 .4' | tee labels/other/a.txt >labels/other/b.txt
    [ "$(labels photos --clip --detections labels)" = 'cat -' ]
    mkdir -p mot/walk/{gt,det}
    echo '3,1,20,10,40,40,1,1,1' | tee mot/walk/gt/gt.txt >mot/walk/det/det.txt
    timeline walk.tar --detections mot --truth mot --json | jq -e '.frames[2].tp == 1 and .judged == 6'
}

@test "bad files are refused with the place and the cause" {
    while IFS='|' read -r cause text; do
        printf '%b' "$text" >bad
        refused "$cause" photos --detections bad
        [[ $output == *"'bad'"* ]]
    done <<'EOF_CASES'
cut short|[{"key": "a", "xyxy": [0, 0, 9
record 2: a coordinate is NaN|{"key": "a"}\n{"key": "b", "xyxy": [0, 0, 9, NaN]}
negative size|{"key": "a", "xyxy": [9, 9, 0, 0]}
not four numbers|{"key": "a", "xyxy": [0, 0, 9]}
"found", but no box|{"key": "a", "found": [{"xyxy": [0, 0, 9, 9]}]}
should run from 0 to 1|{"key": "a", "xyxyn": [0, 0, 90, 90]}
not in UTF-8|{"key": "a", "label": "caf\xe9", "xyxy": [0, 0, 9, 9]}
picture of 100x200|{"key": "a", "width": 100, "height": 200, "boxes": [{"xyxy": [0, 0, 9, 9]}]}
describes none of the frames|{"key": "z", "xyxy": [0, 0, 9, 9]}
some do and some do not|{"key": "a"}\n{"frame": 1}
line 2: 'x' is not a number|0 .5 .5 .1 .1\n0 .5 x .1 .1
neither a class and a box|0 .1 .1 .5 .1 .5 .5
does not name a box's columns|n,a,b,c,d\n1,2,3,4,5
no rows of boxes|hello
1 of its 2 boxes have no score|key,score,x1,y1,x2,y2\na,0.5,0,0,9,9\nb,,0,0,9,9
no thousands separator|key;x1;y1;x2;y2\na;1,030;0.5;2000;9
may be decimal|key,x1,y1,x2,y2\na,"1,030",0,2000,9
line 2: it has 8 columns, unlike|1,1,0,0,9,9,1,-1,-1,-1\n2,1,0,0,9,9,1,-1
line 3: it has one cell|key,x1,y1,x2,y2\na,0,0,9,9\nb.p
row of totals|key,x1,y1,x2,y2\na,0,0,9,9\nTotal,0,0,9,9
RLE has 3 pixels|{"key": "a", "segmentation": {"size": [2, 2], "counts": [1, 2]}}
line 2: JSON starts here|// boxes\n{"key": "a"}
has no <xmin>|<annotation><object><name>a</name></object></annotation>
EOF_CASES
}

@test "a sample's own boxes stay on it, whichever frame they name" {
    mkdir set
    cp photos/a.png set/a.image.png
    cp photos/b.png set/b.image.png
    echo '{"detections": {"frame": 1, "boxes": [{"label": "cat", "xyxy": [20, 10, 60, 50]}]}}' >set/a.json
    echo '{"detections": {"frame": 240, "boxes": [{"label": "dog", "xyxy": [0, 0, 50, 100]}]}}' >set/b.json
    [[ $(boxes set --detections own) == 'a cat 20,10,60,50 b dog 0,0,50,100' ]]
}
