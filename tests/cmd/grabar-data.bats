#!/usr/bin/env bats
# grabar-data, and through it the input and output that every command shares.
# shellcheck disable=SC2016

bats_require_minimum_version 1.5.0

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    mkdir images hands
    ffmpeg -v error -f lavfi -i testsrc=s=64x48 -frames:v 12 images/%d.png
    ffmpeg -v error -f lavfi -i color=s=64x48 -vf 'format=gray,geq=255*gt(X\,N*4)' -frames:v 12 hands/%d.png
    # Frames 5 to 9 of 25 a second are missing.
    ffmpeg -v error -f lavfi -i testsrc=s=64x48:d=1 -f lavfi -i sine=d=1 \
        -vf 'select=not(between(n\,5\,9))' -vsync vfr -pix_fmt yuv420p -movflags faststart clip.mp4
    grabar-data cat --image images --hand hands -o set
    grabar-data cat set -o set.tar
}

setup() {
    cp -r "$BATS_FILE_TMPDIR"/. "$BATS_TEST_TMPDIR"
    cd "$BATS_TEST_TMPDIR" || return
}

keys() {
    grabar-data ls "$@" | cut -f1 | paste -sd' '
}

# refuses STATUS TEXT COMMAND...: fails with one line that holds TEXT.
refuses() {
    local want=$1 text=$2 code=0
    shift 2
    "$@" >/dev/null 2>message || code=$?
    cat message
    [ "$code" -eq "$want" ] && [ "$(wc -l <message)" -eq 1 ] && grep -qF -- "$text" message
}

frame_times() {
    ffprobe -v error -select_streams v -show_entries frame=best_effort_timestamp_time \
        -of default=nw=1:nk=1 "$1"
}

@test "frames come in natural order from a folder, a list and an archive" {
    tar czf frames.tgz -C images .
    for input in images 'images/*.png' frames.tgz; do
        # shellcheck disable=SC2086
        [ "$(keys $input)" = "$(seq -s' ' 12)" ]
    done
}

@test "layers pass through untouched, and tar reads our streams" {
    mkdir out
    grabar-data cat set | grabar-data cat | tar xf - -C out
    diff -r set out
    cmp images/7.png set/7.image.png
}

@test "archives from other tools read like their folder, in any order" {
    long=$(printf 'x%.0s' {1..120})
    for suffix in image.png hand.png json; do mv "set/3.$suffix" "set/$long.é.$suffix"; done
    echo notes >set/README.txt
    touch set/._1.image.png
    grabar-data cat set -o want
    for format in gnu posix; do
        tar cf "$format.tar" --format="$format" -C set .
        grabar-data cat "$format.tar" -o "from-$format"
        diff -r want "from-$format"
    done
    gzip gnu.tar
    grabar-data cat -o from-gzip <gnu.tar.gz
    diff -r want from-gzip
    tar c --sort=name -C set . | grabar-data cat -o from-pipe
    diff -r want from-pipe
    (cd set && python3 -m zipfile -c ../set.zip ./*)
    grabar-data cat set.zip -o from-zip
    diff -r want from-zip
}

@test "joined tars are read whole, and a repeated key is an error" {
    grabar-data cat set --frames :2 -o a.tar
    grabar-data cat set --frames 10: -o b.tar
    cat a.tar b.tar >both.tar
    [ "$(keys both.tar)" = "1 2 3 11 12" ]
    [ "$(cat a.tar b.tar | keys)" = "1 2 3 11 12" ]
    cat a.tar a.tar >twice.tar
    refuses 1 "two samples have the key '1'" grabar-data ls twice.tar
    refuses 1 "two samples have the key '1'" grabar-data ls set a.tar
    refuses 1 "was cut" grabar-data ls <(head -c -1024 a.tar && cat b.tar)
}

@test "a failure upstream is a failure downstream, and leaves no archive" {
    rm hands/5.png
    refuses 1 "ends early" grabar-data cat -o out.tar \
        <(grabar-data cat --image images --hand hands 2>/dev/null)
    [ -z "$(find . -name '*out.tar')" ]
    refuses 1 "is empty" grabar-data ls </dev/null
}

@test "a member that points outside its archive is refused" {
    (cd images && tar cPf ../out.tar ../set/1.image.png)
    refuses 1 "points outside" grabar-data cat out.tar -o new
    gzip out.tar
    refuses 1 "points outside" grabar-data cat out.tar.gz -o new
}

@test "layers join a stream by key, from a folder, a dataset or one file" {
    for hand in hands set set.tar; do
        grabar-data cat images | grabar-data cat --hand "$hand" -o "joined-$hand.d"
        diff -r set "joined-$hand.d"
    done
    grabar-data cat images --hand hands/3.png -o same
    cmp same/12.hand.png hands/3.png
    grabar-data cat image=images,hand=hands -o listed
    diff -r set listed
}

@test "layers that make whole samples leave standard input alone" {
    mkfifo silent
    exec 7<>silent
    [ "$(timeout 10 grabar-data ls --image images --hand hands <&7 | wc -l)" -eq 12 ]
    grabar-data cat set --frames 0 >&7
    refuses 2 "name - as the input" grabar-data ls --image images <&7
    [ "$(grabar-data cat set --frames 0 --keep hand | grabar-data ls - --image images)" = $'1\thand,image' ]
}

@test "layers that may be the whole input do not hang on a silent pipe, nor eat a list" {
    mkfifo silent
    exec 7<>silent
    [ "$(timeout 20 grabar-data ls --hand hands <&7 | wc -l)" -eq 12 ]
    [ "$(printf 'hands\nimages\n' | while read -r d; do grabar-data ls --hand "$d"; done | wc -l)" -eq 24 ]
    [ "$(grabar-data cat images --frames 0 | grabar-data ls --hand hands)" = $'1\timage,hand' ]
}

@test "a truth and its prediction are scored, whatever else standard input is" {
    mkfifo silent
    exec 7<>silent
    score() { timeout 20 grabar-odsc --hand hands --pred-hand hands --json | jq .count; }
    [ "$(score <&7) $(: | score) $(echo text | score)" = "12 12 12" ]
    [ "$(parallel grabar-odsc --hand hands --pred-hand '{}' --json ::: hands | jq .count)" = 12 ]
}

@test "keeping only layers that no sample has is an error" {
    refuses 1 "no sample has pred" grabar-data cat set --keep pred -o none.tar
    [ ! -e none.tar ]
    grabar-data cat set --keep pred,hand -o some.tar
    grabar-data cat set --keep json -o json.tar
}

@test "a tree of layer folders is not guessed at" {
    mkdir tree
    mv images hands tree
    refuses 1 "image=DIR,hand=DIR" grabar-data ls tree
}

@test "a bad sample stops the run; --keep-going names it and exits 1" {
    rm hands/5.png
    refuses 1 "'hands' has no file for '5'" grabar-data cat --image images --hand hands -o a
    [ "$(keys a)" = "1 2 3 4" ]
    for action in cat shuffle; do
        refuses 1 "skipped" grabar-data "$action" --image images --hand hands --keep-going -o "$action"
        [ "$(keys "$action")" = "1 2 3 4 6 7 8 9 10 11 12" ]
    done
    truncate -s 100 set/2.image.png
    refuses 1 "set/2.image.png" grabar-data check set
}

@test "a failure ends the run while the stream is still open" {
    truncate -s 100 set/1.image.png
    mkfifo live
    exec 7<>live
    grabar-data cat set --frames 0 | head -c -1024 >&7
    refuses 1 "1.image.png" timeout 10 grabar-data check -j 3 <&7
}

@test "--frames and --shard select, and a clip stays whole" {
    [ "$(keys set --frames 2:8:3)" = "3 6 9" ]
    [ "$(keys set --shard 1/4)" = "2 6 10" ]
    [ "$(keys images hands --clip --shard 1/2 --frames 10:13)" = "hands/000000 hands/000001" ]
    refuses 1 "selects nothing" grabar-data ls set --frames 12:
    refuses 2 "--frames" grabar-data ls set --frames 5:2
    refuses 2 "--shard" grabar-data ls set --shard 2/2
}

@test "loose frames get their number and time before --frames selects" {
    run -0 grabar-data ls images --clip --fps 4 --time-offset 10 --frames 2 --json
    [[ $output == *'"key":"images/000002"'*'"time":10.5,'*'"frame":2'* ]]
    run -0 grabar-data ls images --fps 4 --frame-from name --frames 2 --json
    [[ $output == *'"key":"3"'*'"time":0.75,"frame":3'* ]]
    grabar-data cat images --clip | grabar-data cat --hand hands -o paired
    cmp paired/images/000000.hand.png hands/1.png
}

@test "the user's JSON is kept, to the last digit" {
    printf '\357\273\277{ "id" : 1700000000123456789,\r\n "note": "é 5" }' >set/1.json
    grabar-data cat set --shard 0/2 -o same
    cmp set/1.json same/1.json
    grabar-data cat set --fps 30 -o timed
    grep -F '"id":1700000000123456789,"note":"é 5"' timed/1.json
    echo '{"a": 1} junk' >set/1.json
    refuses 1 "set/1.json" grabar-data check set
}

@test "--mask-values holds downstream, and --keep drops the rest" {
    refuses 1 "--mask-values 255=hand" grabar-data check --mask hands
    grabar-data cat set --mask hands --mask-values 255=hand --keep mask | grabar-data check --json >report
    [ "$(tr -d ' \t\n' <report)" = '{"count":12,"layers":{"mask":12}}' ]
    refuses 1 "imgae" grabar-data cat set --keep imgae -o typo
}

@test "held samples need --force or --resume" {
    for out in out out.tar; do
        grabar-data cat set --frames 0:3 -o "$out"
        refuses 1 "--force" grabar-data cat set -o "$out"
        grabar-data cat set --frames 2:5 --resume -o "$out"
        [ "$(keys "$out")" = "1 2 3 4 5 6" ]
        grabar-data cat set --frames 5:6 --force -o "$out"
        [ "$(keys "$out")" = "6 7" ]
    done
}

@test "--force removes only this dataset's samples, and only once it has succeeded" {
    cp -r set out
    grabar-data cat images --clip --frames 0 -o out --resume
    cp -r set out/other
    cp images/1.png out/photo.png
    echo '{}' | tee out/notes.json >out/notes.old.txt
    mv hands/5.png .
    refuses 1 "no file" grabar-data cat --image images --pred-hand hands -o out --force
    cmp out/1.hand.png hands/1.png
    mv 5.png hands
    grabar-data cat --image images --pred-hand hands --frames 0:5 -o out --resume
    [ "$(cd out && echo *.pred-hand.png)" = "$(seq -s' ' -f %g.pred-hand.png 6)" ]
    [ "$(cd out && echo [!1-6]* *.hand.png)" = "notes.json notes.old.txt other photo.png *.hand.png" ]
    diff -r set out/other
}

@test "--force with --shard spares the other shards" {
    grabar-data cat images --shard 0/2 -o set --force
    [ "$(grabar-data ls set | grep -c hand)" -eq 6 ]
    [ "$(keys set)" = "$(seq -s' ' 12)" ]
}

@test "an input is never overwritten" {
    ln -s set link
    refuses 1 "is an input" grabar-data cat set -o link --force
    refuses 1 "is an input" grabar-data cat set.tar -o ./set.tar --force
    refuses 1 "is an input" grabar-data cat set/1.image.png -o set --force
    refuses 1 "is an input" grabar-data cat images --frames 0 -o images/2.png
    refuses 1 "is an input" grabar-data cat <(grabar-data cat clip.mp4) -o clip.mp4
    diff -r "$BATS_FILE_TMPDIR/set" set
}

@test "an interrupted run leaves nothing behind" {
    mkfifo live
    exec 7<>live
    grabar-data cat set --frames 0 | head -c -1024 >&7
    mkdir out
    run -124 timeout 0.5 grabar-data cat -o out/a.tar <&7
    [ -z "$(ls -A out)" ]
}

@test "a closed pipe ends a command quietly" {
    (trap '' PIPE && grabar-data cat <(sleep 0.1 && cat set.tar) 2>message | true)
    [ ! -s message ]
}

@test "a terminal gets no binary, and is not waited on" {
    run -2 script -qec 'grabar-data cat set' /dev/null
    [[ $output == *"not written to a terminal"* ]]
    run -2 script -qec 'grabar-data ls' /dev/null
    [[ $output == *"no input"* ]]
}

@test "one sample can be written as a picture" {
    grabar-data cat set --frames 3 --layer hand -o hand.png
    cmp hand.png hands/4.png
    grabar-data cat images/1.png -o one.JPG
    [ "$(head -c 2 one.JPG | od -An -tx1)" = " ff d8" ]
    refuses 1 "several samples" grabar-data cat set -o many.png
    [ ! -e many.png ]
}

@test "a video keeps its timing and sound through a pipe" {
    mv clip.mp4 ./'-a:b c.mp4'
    grabar-data cat -- '-a:b c.mp4' | grabar-data cat -o out.mp4
    [ "$(frame_times out.mp4)" = "$(frame_times ./'-a:b c.mp4')" ]
    [ "$(ffprobe -v error -show_entries stream=codec_type -of csv=p=0 out.mp4 | paste -sd' ')" = "video audio" ]
    run -0 grabar-data ls out.mp4 --frames 5 --json
    [[ $output == *'"key":"out/000005"'*'"frame":5,"time":0.4,'* ]]
    run -0 grabar-data cat out.mp4 --fps 5 --frames 0 -o first
    [[ $output == *"a video keeps its own"* ]]
}

@test "pipes and stored samples hold no path above the current folder, and still find their sound" {
    streams() { ffprobe -v error -show_entries stream=codec_type -of csv=p=0 "$1" | xargs; }
    export XDG_CACHE_HOME=$PWD/cache
    mkdir away work
    cp clip.mp4 away
    grabar-data cat clip.mp4 --frames :1 -o work/near.tar
    cd work
    grabar-data cat "$PWD/../away/clip.mp4" --frames :1 | tee piped | grabar-data cat -o far.tar
    cmp far.tar near.tar
    run -1 grep -a away piped
    grabar-data cat far.tar -o linked.mp4
    refuses 1 'is an input' grabar-data cat far.tar -o ../away/clip.mp4
    rm -r ../cache
    grabar-data cat far.tar -o ../away/beside.mp4
    [[ $(streams linked.mp4) == 'video audio' && $(streams ../away/beside.mp4) == 'video audio' ]]
    echo 'another video of that name' >clip.mp4
    run -0 grabar-data cat far.tar -o silent.mp4
    [[ $output == *"no sound"*"'clip.mp4'"* && $(streams silent.mp4) == video ]]
}

@test "samples are not written where they would hide plain pictures" {
    refuses 1 "'images' holds plain pictures" grabar-data cat set -o images
    refuses 1 "'images' holds plain pictures" grabar-data cat set -o images --force
    refuses 1 "images/' holds plain pictures" grabar-data cat images --clip -o .
    [ "$(find images -type f | wc -l)" = 12 ]
    grabar-data cat set --keep hand -o images
    [ "$(grabar-data check images --json | jq -c '[.layers.image, .layers.hand]')" = '[12,12]' ]
    cp images/1.png set/sheet.png
    grabar-data cat set.tar -o set --force
}

@test "a video's frames are upright, and compressed at rest" {
    ffmpeg -v error -i clip.mp4 -c copy -metadata:s:v rotate=90 turned.mp4 ||
        ffmpeg -v error -y -display_rotation 90 -i clip.mp4 -c copy turned.mp4
    grabar-data cat turned.mp4 --frames 0 | grabar-data cat -o frames
    [ "$(ffprobe -v error -show_entries stream=width,height -of csv=p=0 frames/turned/000000.image.png)" = 48,64 ]
    [ "$(stat -c %s frames/turned/000000.image.png)" -lt $((48 * 64 * 3)) ]
}

@test "--frames takes the same frames from videos as from all their samples" {
    # ffmpeg's own count of frames starts again where the size changes.
    for size in 64x48 32x24; do
        ffmpeg -v error -f lavfi -i testsrc=s=$size -frames:v 4 -c:v mpeg2video -f mpeg2video -
    done | ffmpeg -v error -fflags +genpts -i - -c copy resized.mkv
    grabar-data cat clip.mp4 resized.mkv -o all.tar
    grabar-data cat clip.mp4 resized.mkv --frames 3::3 -o direct
    grabar-data cat all.tar --frames 3::3 -o later
    [ -e direct/resized/000004.image.png ]
    diff -r -x '*.json' direct later
    diff <(jq -c '[.frame, .time]' direct/*/*.json) <(jq -c '[.frame, .time]' later/*/*.json)
}

@test "a cut or false video is an error" {
    truncate -s -2000 clip.mp4
    refuses 1 "clip.mp4" grabar-data ls clip.mp4
    refuses 1 "skipped" grabar-data cat clip.mp4 --frames ::2 --keep-going -o saved.tar
    [[ $(keys saved.tar) == "clip/000000 clip/000002"* ]]
    echo text >text.mp4
    refuses 1 "text.mp4" grabar-data ls text.mp4
}

@test "shuffle is a permutation that depends on the seed alone" {
    grabar-data shuffle set -o a.tar
    grabar-data cat set | grabar-data shuffle -j 3 -o b.tar
    cmp a.tar b.tar
    [ "$(keys a.tar)" != "$(keys set)" ]
    [ "$(grabar-data shuffle set --seed 2 | keys)" != "$(keys a.tar)" ]
    grabar-data cat a.tar -o back
    diff -r set back
}

@test "split keeps a field's values apart" {
    for i in {1..12}; do echo "{\"object\": \"o$((i % 4))\"}" >"set/$i.json"; done
    grabar-data split set --by object --parts train=3,val.tar=1 -o parts
    [ "$(grabar-data ls parts/train | wc -l)" -eq 9 ]
    [ "$(tar xOf parts/val.tar --wildcards '*.json' | sort -u | wc -l)" -eq 1 ]
    refuses 1 "no field 'grasp'" grabar-data split set --by grasp -o other
    refuses 2 "--parts" grabar-data split set --parts train=1 -o other
}

@test "clips that are numbers stay whole in a split and in shards" {
    for i in {1..12}; do echo "{\"clip\": $(((i - 1) / 4)), \"frame\": $i}" >"set/$i.json"; done
    grabar-data split set --parts train=2,val.tar=1 -o parts
    [ "$(tar xOf parts/val.tar --wildcards '*.json' | jq .clip | uniq -c | awk '{ print $1 }')" = 4 ]
    [ "$(keys set --shard 1/3)" = "5 6 7 8" ]
}

@test "sheet draws a strip of tiles for each sample" {
    grabar-data sheet set -n 5 --columns 2 --size 64 -o sheet.png
    [ "$(ffprobe -v error -show_entries stream=width,height -of csv=p=0 sheet.png)" = 276,214 ]
}
