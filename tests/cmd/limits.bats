#!/usr/bin/env bats
# Small files that claim to be huge, nest without end or point elsewhere. Each is refused by name,
# under a cap on memory and processor time.

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    convert -size 64x48 xc:grey -strip -write frame.jpg -write frame.bmp -write frame.tga frame.png
    grabar-model new --size 64 -o hand.safetensors
    # The address sanitizer reserves terabytes, and has caps of its own.
    if grep -qa __asan_init "$(command -v grabar-data)"; then
        export ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}max_allocation_size_mb=200:hard_rss_limit_mb=600
    else
        export MEMORY_CAP=--as=$((400 << 20))
    fi
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_FILE_TMPDIR"/* .
}

# refused FILE CAUSE COMMAND ARGUMENT...: status 1, and one line that names both.
refused() {
    local status=0 message
    prlimit --cpu=20 ${MEMORY_CAP:+"$MEMORY_CAP"} "grabar-$3" "${@:4}" -j1 >/dev/null 2>stderr || status=$?
    read -rd '' message <stderr || true
    echo "$status: $message"
    [[ $status == 1 && $message == *"$1"* && $message == *"$2"* && $message != *$'\n'* ]]
}

# patch FILE OFFSET BYTES
patch() {
    printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# repeat TEXT COUNT
repeat() {
    perl -e 'print $ARGV[0] x $ARGV[1]' "$@"
}

# member NAME TYPE SIZE [DATA]: of a tar. SIZE is its field as it stands, or empty for the data's.
member() {
    perl -e 'my ($name, $type, $size, $data) = @ARGV;
        my $link = $type =~ /[12]/ ? "../secret" : "";
        my $header = pack "a100 a24 a12 a12 A8 a a100 a255", $name, "0000644",
            $size || sprintf("%011o", length $data), "0", "", $type, $link, "ustar\00000";
        substr($header, 148, 7) = sprintf "%06o\0", unpack "%32C*", $header;
        print $header, $data, "\0" x (-length($data) % 512)' "$@"
}

# safetensors HEADER: with four bytes of data.
safetensors() {
    perl -e 'print pack "Q</a a4", $ARGV[0], ""' "$1"
}

@test "pictures that claim more than they hold" {
    # A PNG's checksum is the one that gzip ends with, in the other byte order.
    for case in 'too large|\0\1\0\0' 'too little data|\0\0\x3e\x80'; do
        cp frame.png big.png
        patch big.png 16 "${case#*|}${case#*|}"
        patch big.png 29 "$(head -c 29 big.png | tail -c 17 | gzip | tail -c 8 |
            od -An -tx4 -N4 | sed 's/ //; s/../\\x&/g')"
        refused big.png "${case%|*}" data check big.png
    done
    frame=$(LC_ALL=C grep -obUaP '\xff\xc0' frame.jpg | cut -d: -f1)
    for case in 'too large|\xff\0' 'too little data|\x3e\x3e'; do
        side=${case#*|}
        patch frame.jpg $((frame + 5)) "$side$side"
        [[ $side == *0 ]] && side='\0\xff'
        patch frame.bmp 18 "$side\\0\\0$side\\0\\0"
        patch frame.tga 12 "$side$side"
        for file in frame.jpg frame.bmp frame.tga; do
            refused $file "${case%|*}" data check $file
        done
    done
    patch frame.bmp 28 '\x08\0\1'
    refused frame.bmp 'too little data' data check frame.bmp
}

@test "a JPEG of endless scans" {
    convert frame.png -interlace JPEG scans.jpg
    perl -0777 -pi -e 's/(\xff\xda.*?)(?=\xff\xc4)/$1 x 200/se' scans.jpg
    refused scans.jpg 'more than 100 scans' data check scans.jpg
}

@test "depth, flow and video that claim more than they hold" {
    mkdir depth flow
    cp frame.png depth/a.image.png
    cp frame.png flow/a.image.png
    printf 'Pf\n99999999999 1\n-1\n' >depth/a.depth.pfm
    refused a.depth.pfm 'too large' data check depth
    printf 'Pf\n16000 16000\n-1\n' >depth/a.depth.pfm
    refused a.depth.pfm 'cut short' data check depth
    printf 'PIEH\0\x3e\0\0\0\x3e\0\0' >flow/a.flow.flo
    refused a.flow.flo 'do not fit its size' data check flow
    printf 'YUV4MPEG2 W60000 H60000 F1:1 Cmono\nFRAME\n' >big.mkv
    # ffmpeg's libraries alone take much of the usual cap.
    MEMORY_CAP=${MEMORY_CAP:+--as=$((2 << 30))} refused big.mkv 60000x60000 data check big.mkv
}

@test "tars that claim more than they hold" {
    while IFS='|' read -r cause type size data; do
        { member a.image.png "$type" "${size@E}" "${data@E}" && member b.json 0 '' '{}'; } >bad.tar
        refused bad.tar "$cause" data check bad.tar
        refused 'standard input' "$cause" data check < <(cat bad.tar)
    done <<'END'
larger than 1024 MiB|0|77777777777|
larger than 1024 MiB|0|\x80\1\1\1\1\1\1\1\1\1\1\1|
larger than 1024 MiB|x||21 size=999999999999\n
ends early|0|07777777777|
not a tar|x|07777777777|
not a tar|L|07777777777|
damaged|x||999999999999 path=a\n
END
}

@test "compressed archives that unpack without end" {
    zip -q big.zip frame.png
    perl -0777 -pi -e 's/(PK\x03\x04.{18}|PK\x01\x02.{20})..../$1\0\0\0\x7f/gs' big.zip
    refused big.zip 'larger than 1024 MiB' data check big.zip
    # zstd's frames may be joined, and this one holds 4 MiB of zeros.
    head -c 4M /dev/zero | zstd -q >zeros.zst
    { member a.image.png 0 07777777777 | zstd -q && perl -0777 -ne 'print $_ x 300' zeros.zst; } >bomb.tar.zst
    refused bomb.tar.zst 'times its size' data check bomb.tar.zst
    head -c 4M /dev/zero | gzip >zeros.gz
    { member a.image.png 0 07777777777 | gzip && perl -0777 -ne 'print $_ x 300' zeros.gz; } >bomb.tar.gz
    refused bomb.tar.gz 'times its size' data check bomb.tar.gz
    # Real depth can be as empty.
    for key in {1..9}; do
        { member "$key.depth.pfm" 0 00100000000 && printf Pf; } | zstd -q
        head -c $(((16 << 20) - 2)) /dev/zero | zstd -q
    done >depth.tar.zst
    cat zeros.zst >>depth.tar.zst
    [ "$(grabar-data ls depth.tar.zst --frames 0 | cut -f1)" = 1 ]
}

@test "archives never read or write outside" {
    mkdir inside
    cp frame.png secret
    cd inside
    while IFS='|' read -r cause name type data; do
        { member "$name" "$type" '' "$data" && member a.json 0 '' '{}' &&
            head -c 1024 /dev/zero; } >bad.tar
        gzip -kf bad.tar
        refused bad.tar "$cause" data cat bad.tar -o out
        refused bad.tar.gz "$cause" data cat bad.tar.gz -o out
        refused 'standard input' "$cause" data cat -o out < <(cat bad.tar)
    done <<END
points outside|../a.image.png|0|x
points outside|b/../../a.image.png|0|x
points outside|$BATS_TEST_TMPDIR/a.image.png|0|x
points outside|name|L|../a.image.png
link or a special file|a.image.png|1|
link or a special file|a.image.png|2|
link or a special file|a.image.png|6|
END
    { member pax x '' $'23 path=../a.image.png\n' && member a.image.png 0 '' x; } >pax.tar
    refused pax.tar 'points outside' data cat pax.tar -o out
    ln -s ../secret a.image.png
    zip -qy link.zip a.image.png
    refused link.zip 'link or a special file' data cat link.zip -o out
    zip -q up.zip ../frame.png
    refused up.zip 'points outside' data cat up.zip -o out
    [[ ! -e out && ! -e ../a.image.png ]]
    # A key's dots are escaped again on writing, so this one stays a name.
    { member %2E%2E/a.image.png 0 '' x && head -c 1024 /dev/zero; } | grabar-data cat -o out
    [[ -e out/%2E%2E/a.image.png && ! -e a.json ]]
}

@test "JSON, YAML and XML that nest or expand without end" {
    { printf '{"shapes": ' && repeat '[' 100000 && repeat ']' 100000 && echo '}'; } >deep.json
    mkdir set
    cp frame.png set/a.image.png
    cp deep.json set/a.json
    refused a.json 'not JSON' data check set
    refused deep.json 'not an object' timeline --detections deep.json
    refused deep.json malformed label frame.png --annotations deep.json
    refused deep.json 'not JSON' label frame.png --joints deep.json
    refused deep.json JSON render deep.json frame.png --fov 60 --at 0,0,1
    { printf 'names: ' && repeat '[' 100000; } >deep.yaml
    refused deep.yaml nested timeline --detections deep.json --names deep.yaml
    { printf '<annotations>' && repeat '<a>' 100000; } >deep.xml
    refused deep.xml nested timeline --detections deep.xml
    refused deep.xml nested label frame.png --annotations deep.xml
    entities='<!ENTITY e0 "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa">' aliases='e0: &e0 [1, 1]'
    for i in 1 2 3 4 5 6 7 8 9; do
        printf -v level "&e$((i - 1));%.0s" {1..10}
        entities+="<!ENTITY e$i \"$level\">"
        printf -v level "*e$((i - 1)), %.0s" {1..10}
        aliases+=$'\n'"e$i: &e$i [$level]"
    done
    echo "<!DOCTYPE a [$entities]><annotation><a>&e9;</a></annotation>" >expands.xml
    printf '%s\nK: *e9\n' "$aliases" >expands.yaml
    for case in 'deep.json|not JSON' 'deep.yaml|nested' 'deep.xml|nested' 'expands.xml|amplification' \
        'expands.yaml|finite numbers'; do
        refused "${case%|*}" "${case#*|}" render knob frame.png --at 0,0,1 --camera "${case%|*}"
    done
}

@test "tables and annotations with huge numbers" {
    repeat '1 ' 600000 >long.txt
    refused long.txt 'limit of 1 MiB' timeline --detections long.txt
    truncate -s 2G huge.txt
    refused huge.txt 'larger than the limit' depth frame.png --fov 60 --poses huge.txt
    refused huge.txt 'larger than the limit' label frame.png --joints huge.txt
    echo 2000000000,1,0,0,9,9,1 >mot.txt
    refused mot.txt 'the limit is' timeline --detections mot.txt
    echo 4000000,1,0,0,9,9,1 >mot.txt
    refused mot.txt 'says nothing of' timeline --detections mot.txt
    echo '<annotations><track label="hand"><box frame="2e9"/></track></annotations>' >cvat.xml
    refused cvat.xml 'frame 2000000000' label frame.png --annotations cvat.xml
    echo '{"shapes": [{"label": "hand", "points": [[0, 0], [2e9, 0], [0, 2e9]]}]}' >frame.json
    refused frame.json 'shape 1' label frame.png --annotations frame.json
}

@test "models that are cut, claim more than they hold, or are for another task" {
    while IFS='|' read -r cause shape offsets; do
        safetensors "{\"a\": {\"dtype\": \"F32\", \"shape\": [$shape], \"data_offsets\": [$offsets]}}" >bad
        refused "'./bad'" "$cause" infer frame.png -m ./bad
    done <<'END'
cut short|1e12|0, 4e12
does not match|4294967296, 4294967296|0, 0
does not start|1|8, 12
valid dtype, shape|-1|4, 0
END
    safetensors "{\"a\": $(repeat '[' 100000)" >bad
    refused bad 'not valid JSON' infer frame.png -m ./bad
    patch bad 4 '\x7f'
    refused bad 'limit of 16 MiB' infer frame.png -m ./bad
    head -c -9999 hand.safetensors >cut.safetensors
    refused cut.safetensors 'cut short' infer frame.png -m cut.safetensors
    grabar-synth -q -n 1 --size 64 -o set
    refused scene hand train set --task hand --init scene -o new
    refused hand.safetensors scene train set --task scene --init hand.safetensors -o new
    cp cut.safetensors new.checkpoint
    refused new.checkpoint 'cut short' train set --size 64 --steps 1 --resume -o new
    cp hand.safetensors new.checkpoint
    refused new.checkpoint 'not a checkpoint' train set --size 64 --steps 1 --resume -o new
}

@test "alignments with huge frames or far places" {
    mkdir row
    cp frame.png row/a.png
    cp frame.png row/b.png
    alignment() {
        jq -n '{format: "grabar-pano", version: 1, base: 0, error: 0, motion: "plane",
            camera: {width: 64, height: 48, fx: 60, fy: 60, cx: 32, cy: 24},
            frames: [range(2) | {key: "row/00000\(.)", stem: ["a", "b"][.], frame: ., used: true,
                width: 64, height: 48, homography: [1, 0, 0, 0, 1, 0, 0, 0, 1]}]} | '"$1" >bad.json
    }
    alignment '.frames[1].width = 2e9'
    refused bad.json "'width' must be" pano row --alignment bad.json -o out.png
    alignment '.frames[1].homography[0] = 1e300'
    refused bad.json "'homography' must be" pano row --alignment bad.json -o out.png
    for motion in plane rotation; do
        alignment ".motion = \"$motion\" | .frames[1].homography[0] = 1e4"
        refused bad.json 'over 1000 times' pano row --alignment bad.json -o out.png
    done
    { printf '{"format": ' && repeat '[' 100000 && repeat ']' 100000 && echo '}'; } >bad.json
    refused bad.json malformed pano row --alignment bad.json -o out.png
}

@test "meshes and objects with huge counts" {
    draw() { refused "$1" "$2" render "$1" frame.png --fov 60 --at 0,0,1; }
    ply() {
        printf '%s\n' ply "format $1 1.0" "element vertex $2" 'property float '{x,y,z} "element face $3" \
            'property list uint int vertex_indices' end_header >bad.ply
        printf '%b' "$4" >>bad.ply
    }
    corners='0 0 0\n1 0 0\n0 1 0\n'
    ply ascii 2000000000 1 "$corners" && draw bad.ply 'vertex 4 of 2000000000'
    ply ascii 3 2 "${corners}3 0 1 2\n" && draw bad.ply 'face 2 of 2'
    ply ascii 3 1 "${corners}2000000000 0 1 2\n" && draw bad.ply 'face 1 of 1'
    ply binary_big_endian 0 1 '\x7f\0\0\1\0\0\0\0' && draw bad.ply 'face 1 of 1'
    # A whole one is drawn.
    zero='\0\0\0\0' one='\x3f\x80\0\0'
    ply binary_big_endian 3 1 "$zero$zero$zero$one$zero$zero$zero$one$zero\\0\\0\\0\\3$zero\\0\\0\\0\\1\\0\\0\\0\\2"
    grabar-render bad.ply frame.png --fov 60 --at 0,0,1 --mesh-size 0.3 -o drawn
    truncate -s -1 bad.ply && draw bad.ply 'face 1 of 1'
    truncate -s 60 bad.ply && draw bad.ply 'within its header'
    # assimp refuses these itself, by an exception that the sanitizer cannot follow in a C program.
    if [[ ${MEMORY_CAP-} ]]; then
        head -c 134 /dev/zero >bad.stl
        patch bad.stl 83 '\x7f'
        draw bad.stl STL
        printf 'v 0 0 0\nf 1 1 2000000000\n' >bad.obj
        draw bad.obj 'out of range'
    fi
    while IFS=';' read -r cause change; do
        jq -nc '{asset: {version: "2.0"}, scenes: [{nodes: [0]}], nodes: [{mesh: 0}], accessors: [{count: 3}],
            meshes: [{primitives: [{attributes: {POSITION: 0}}]}]} | '"$change" >bad.gltf
        draw bad.gltf "$cause"
    done <<'END'
an accessor has over;.accessors[0].count = 2e9
over 5000000 triangles;.accessors[0].count = 3e6 | .nodes = [range(6) | {mesh: 0}]
listed twice;.nodes = [range(1; 40) | {children: [., .]}] + .nodes
nested more than 256;.nodes = [range(1; 300) | {children: [.]}] + .nodes
END
    { printf '{"extras": ' && repeat '[' 100000; } >bad.gltf
    draw bad.gltf 'nested too deeply'
    echo '{"parts": [{"shape": "box", "size": [1, 1, 1], "copies": 2e9}]}' >object.json
    draw object.json copies
    echo '{"parts": [{"copies": 60, "parts": [{"copies": 60, "parts": [{"copies": 60, "shape": "box", "size": [1, 1, 1]}]}]}]}' >object.json
    draw object.json 4096
    { repeat '{"parts": [' 100 && repeat ']}' 100; } >object.json
    draw object.json 16
}
