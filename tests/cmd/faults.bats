#!/usr/bin/env bats
# Kills, full disks, dead pipes and rival writers. strace stops a command at a chosen system call,
# so every moment can be repeated. FAULT_MOMENTS=1000 tries them all, and FAULT_SEED picks others.
# shellcheck disable=SC2016,SC2317

bats_require_minimum_version 1.5.0

CHANGES='write,writev,fsync,?rename,?renameat,?unlink,unlinkat,?mkdir,mkdirat,?rmdir'

# `old` and `new` each have a clip and a loose sample. They share some keys, and no bytes.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    mkdir row masks
    convert -seed 1 -size 30x12 xc: +noise Random -scale 800% -blur 0x0.7 -depth 8 \
        \( +clone -crop 128x96+0+0 -write row/a.png +delete \) -crop 128x96+40+0 row/b.png
    grabar-synth -n 3 --size 32 -j1 --keep image,object,hand,mask -o set
    for mask in set/*.mask.png; do cp "$mask" "masks/$(basename "$mask" .mask.png).png"; done
    grabar-data cat set --frames 0 --keep image,hand -o new
    grabar-data cat set --frames 1:2 --clip --keep image,mask -o new --resume
    grabar-data cat set --frames 0 --image row/a.png --fps 5 --keep image,object -o old
    grabar-data cat set --clip --image row/b.png --fps 5 --keep image,hand -o old --resume
    for name in old new; do grabar-data cat "$name" -o "$name.tar"; done
    echo '{"frame": 0, "label": "cup", "xyxy": [0, 0, 9, 9]}' >boxes.jsonl
}

setup() {
    cp -r "$BATS_FILE_TMPDIR"/. "$BATS_TEST_TMPDIR"
    cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
    chmod -R u+w "$BATS_TEST_TMPDIR"
    jobs -p | xargs -r kill 2>/dev/null || true
}

# LeakSanitizer cannot work under a tracer, and syncfs would wait for every other test's files.
traced() {
    ASAN_OPTIONS=detect_leaks=0 strace -qq -o trace -e trace="$CHANGES,syncfs,fcntl" \
        -e inject=syncfs:retval=0 "$@"
}

# sweep COUNT PREPARE CHECK COMMAND...: runs the command with a fault at each of COUNT moments.
# Unless `code` is then 0, CHECK must finish the job.
sweep() {
    local count=${FAULT_MOMENTS:-$1} prepare=$2 check=$3 fault
    shift 3
    rm -rf out && mkdir out && "$prepare"
    traced "$@" >/dev/null
    # Of a run of writes to one file, the first two stand for the rest.
    awk -F'[(,]' -v seed="${FAULT_SEED:-1}" 'BEGIN { srand(seed) }
        $1 ~ /^(write|fsync|rename|unlink|mkdir|rmdir)/ {
            n = ++seen[$1]
            repeats = $1 $2 == last ? repeats + 1 : 0
            last = $1 $2
            if ($1 == "write" && repeats > 1) next
            print rand(), $1 ":signal=KILL:when=" n
            if ($1 !~ /unlink|rmdir/) print rand(), $1 ":error=ENOSPC:when=" n
        }' trace | sort -n | awk -v count="$count" 'NR <= count { print $2 }' >faults
    [ -s faults ]
    for fault in $(<faults); do
        echo "$* with $fault"
        rm -rf out && mkdir out && "$prepare"
        code=0
        traced -e inject="$fault" "$@" >/dev/null 2>message || code=$?
        if [[ $fault == *KILL* ]]; then
            ((code == 137))
        elif ((code)); then
            [[ $code == 1 && $(<message) == *"No space left on device"* ]]
        fi
        "$check" "$@"
    done
}

# Whether the reader gets only whole samples of `new`, if any.
holds_part_of_new() {
    grabar-data ls new >all
    grabar-data ls "$1" >part 2>message || grep -qE 'no samples|No such file' message
    run -1 grep -vxFf all part
}

reads_as() {
    cmp -s <(grabar-data cat "$1" 2>/dev/null) <(grabar-data cat "$2")
}

# refuses TEXT COMMAND...: exits with 1, and says so.
refuses() {
    local text=$1 code=0
    shift
    "$@" >/dev/null 2>message || code=$?
    cat message
    [ "$code" -eq 1 ] && grep -qF -- "$text" message
}

# Starts `grabar-data cat` on a pipe that has brought one sample of `new`, and waits for FILE.
start_writer() {
    local file=$1
    shift
    mkfifo feed
    exec 7<>feed
    grabar-data cat new --frames 0 | head -c -1024 >&7
    grabar-data cat "$@" <feed 3>&- 7>&- &
    writer=$!
    until [ -e "$file" ]; do
        kill -0 "$writer"
        sleep 0.01
    done
}

finish_writer() {
    head -c 1024 /dev/zero >&7
    exec 7>&-
    rm feed
    wait "$writer"
}

@test "a folder holds only whole samples after a fault, and --resume finishes it" {
    check() {
        holds_part_of_new out/set
        ((code == 0)) || "$@" --resume
        diff -r new out/set
    }
    sweep 12 true check grabar-data cat new -j1 -o out/set
}

@test "a half-written sample is not mixed into the next run's" {
    for again in --resume --force; do
        rm -rf out want
        run -137 traced -e inject='?rename,?renameat:signal=KILL:when=2' grabar-data cat new -j1 -o out
        compgen -G 'out/set/*.png'
        grabar-data cat new --keep json "$again" -o out
        grabar-data cat new --keep json -o want
        diff -r want out
    done
}

@test "layers added to samples that have no JSON never cost them their own" {
    prepare() { cp set/*.image.png out; }
    check() {
        [ "$(grabar-data ls out | grep -c image)" -eq 3 ]
        "$@"
        [ "$(grabar-data ls out | grep -c 'hand,image')" -eq 3 ]
    }
    sweep 3 prepare check grabar-data cat set --keep hand --resume -j1 -o out
}

@test "--force leaves the old samples or the new, and --resume finishes it" {
    prepare() { cp -r old out/set; }
    check() {
        reads_as out/set old || reads_as out/set new || refuses "--resume" grabar-data ls out/set
        if reads_as out/set old && [ ! -e out/set/.replacement ]; then
            "$@" # it had not begun
        elif ((code)); then
            grabar-data cat new --resume -o out/set
        fi
        diff -r new out/set
    }
    sweep 16 prepare check grabar-data cat new --force -j1 -o out/set
}

@test "no run loses the samples of a --force that was killed as it moved them in" {
    cp -r old out
    traced grabar-data cat new --force -j1 -o out
    last=$(grep -c '^rename' trace)
    rm -r out && cp -r old out
    run -137 traced -e inject="?rename,?renameat:signal=KILL:when=$last" grabar-data cat new --force -j1 -o out
    refuses "part way" grabar-data ls out
    cp -r out own
    refuses "already holds" grabar-data cat old -o out
    diff -r new out
    grabar-data cat own -o own --resume || true
    diff -r new own
}

@test "--resume refuses an interrupted --force of other shards" {
    refuses "ends early" grabar-data cat --shard 0/2 --force -o old < <(head -c -1024 new.tar)
    refuses "unfinished --force" grabar-data cat new --resume -o old
    refuses "unfinished --force" grabar-data cat new --shard 0/3 --resume -o old
    grabar-data cat new --force -o old
    diff -r new old
}

@test "a tar is the old one or the new, and --resume does not take the old for the new" {
    prepare() { cp old.tar out/a.tar; }
    check() {
        cmp -s old.tar out/a.tar || cmp new.tar out/a.tar
        ((code == 0)) || grabar-data cat new --resume -o out/a.tar
        reads_as out/a.tar new
        [ "$(ls -A out)" = a.tar ]
    }
    sweep 5 prepare check grabar-data cat new --force -j1 -o out/a.tar
}

@test "a failed --force does not cost a later tar of that name its samples" {
    touch -d yesterday old.tar
    refuses "ends early" grabar-data cat --force -o old.tar < <(head -c -1024 new.tar)
    mv new.tar old.tar
    grabar-data cat new --frames 0 --resume -o old.tar
    reads_as old.tar new
}

@test "--resume finishes the parts of a split that replaced another" {
    grabar-data split set --parts a=2,b.tar=1 -o want
    grabar-data split set --parts a=1,b.tar=2 -o out
    run -1 traced -e inject=writev:error=ENOSPC:when=1 grabar-data split set --parts a=2,b.tar=1 --force -j1 -o out
    grabar-data split set --parts a=2,b.tar=1 --resume -o out
    diff -r want out
}

@test "reports, pictures and models are whole or absent, and the next run clears up" {
    check() {
        for file in out/*; do [ ! -e "$file" ] || cmp "$file" "want/${file#out/}"; done
        if ((code)); then rm -f out/* && "$@" >/dev/null; fi
        diff -r want out
    }
    while read -r -u 4 -a command; do
        rm -rf out want && mkdir out
        "${command[@]}" -q >/dev/null
        mv out want
        sweep 2 true check "${command[@]}" -q
    done 4<<'END'
grabar-odsc set --pred masks -j1 --per-sample out/a.csv
grabar-timeline set --frame-from order --detections boxes.jsonl --csv out/a.csv --export out/a.json
grabar-data sheet set --size 16 -j1 -o out/a.png
grabar-pano row -j1 -o out/a.png --report out/a.json
grabar-model new -o out/a.safetensors
END
}

@test "--resume finishes the panoramas of a killed --force" {
    cp -r row row2
    grabar-pano row row2 -j1 -o panoramas
    grabar-pano row row2 -j1 --projection cylindrical -o wanted
    run -137 traced -e 'inject=?rename,?renameat:signal=KILL:when=3' \
        grabar-pano row row2 -j1 --projection cylindrical -o panoramas --force
    run -1 cmp panoramas/row2.png wanted/row2.png
    grabar-pano row row2 -j1 --projection cylindrical -o panoramas --resume
    diff -r panoramas wanted
}

@test "a full or closed standard output is an error" {
    for command in 'data cat set' 'data ls set' 'data check set --json' 'odsc set' 'odsc --help' \
        'odsc set --per-sample -' 'timeline --detections boxes.jsonl --json' 'pano row -j1'; do
        refuses "No space left" sh -c "grabar-$command >/dev/full"
    done
    refuses "standard output" sh -c 'grabar-odsc set --per-sample rows.csv >&-'
    [ "$(wc -l <rows.csv)" -eq 4 ]
}

@test "/dev/stdout adds to a job's log" {
    { echo before && grabar-odsc set --per-sample /dev/stdout && echo after; } >log
    [ "$(head -2 log | cut -d, -f1 | xargs)" = "before key" ]
    [ "$(tail -1 log)" = after ]
    grabar-data cat new -o /dev/stdout >stream
    reads_as stream new
}

@test "a closed pipe ends a command by SIGPIPE, and leaves no file half made" {
    mkdir out
    mkfifo closed
    # shellcheck disable=SC2094
    exec 7<>closed 8>closed 7<&-
    run -141 sh -c 'exec grabar-data cat set >&8'
    run -141 sh -c 'exec grabar-odsc set --pred masks --per-sample - --worst out/worst.png >&8'
    [ -z "$output" ]
    [ -z "$(find out -name '.*')" ]
}

@test "a read-only folder is refused before any input is read" {
    mkdir out
    touch out/there.png
    chmod a-w out set
    mkfifo silent
    exec 7<>silent
    as_user=(timeout 20)
    ((EUID)) || as_user+=(setpriv --bounding-set=-dac_override --inh-caps=-dac_override)
    for command in 'data cat -o out' 'data cat -o out/a/b' 'data shuffle -o out/a.tar' \
        'data split -o out' 'data sheet -o out/there.png' 'data cat -o out/a.mp4' \
        'odsc --per-sample out/a.csv' 'timeline - --detections boxes.jsonl --csv out/a.csv' \
        'pano -o out/there.png' 'view --detections boxes.jsonl -o out/a.html' \
        'train -o out/a.safetensors' 'label --edit set --order name'; do
        # shellcheck disable=SC2086
        refuses "Permission denied" "${as_user[@]}" grabar-$command <&7
    done
}

@test "the death of the command before is an error, wherever it comes" {
    grabar-data cat set --frames 0 | head -c -1024 >one
    for size in 0 100 1024 1600 "$(stat -c %s one)"; do
        for command in 'data cat -o a.tar' "data cat --hand set -o $size" 'timeline --detections boxes.jsonl'; do
            refuses "standard input" bash -c "head -c $size one | grabar-$command"
        done
    done
    refuses "standard input ends early" bash -c "cat one | grabar-odsc --mask masks --pred masks"
    [ ! -e a.tar ]
    gzip one
    refuses "ends early" grabar-data ls one.gz
}

@test "a slow command before is waited for" {
    # shellcheck disable=SC2094
    { until [ -s note ]; do sleep 0.2; done && grabar-data cat set --keep object,hand; } |
        grabar-odsc --pred masks --mask masks --json 2>note >report
    grep waiting note
    grabar-odsc set --pred masks --json | cmp - report
}

@test "a video is not kept when ffmpeg dies, or cannot write its end" {
    mkdir out killed
    cp old.tar out/a.mp4
    refuses "too large" bash -c "trap '' XFSZ; ulimit -f 1; exec grabar-data cat row -o out/a.mp4"
    printf '#!/bin/sh\ncat >/dev/null\nkill -KILL $$\n' >killed/ffmpeg
    chmod +x killed/ffmpeg
    PATH=$PWD/killed:$PATH refuses Killed env --ignore-signal=CHLD grabar-data cat row -o out/a.mp4
    cmp old.tar out/a.mp4
    [ "$(ls -A out)" = a.mp4 ]
}

@test "a second writer is refused, and the first finishes" {
    start_writer .part-a.tar -o a.tar
    refuses "another command is writing 'a.tar'" grabar-data cat old --force -o a.tar
    finish_writer
    start_writer old/.replacement --force -o old
    refuses "another command is writing 'old'" grabar-data cat set --shard 0/2 --resume -o old
    finish_writer
    reads_as old a.tar
    [ "$(grabar-data ls old)" = "$(grabar-data ls new --frames 0)" ]
}

@test "a lock that a dying writer still holds is tried again" {
    traced grabar-data cat new -j1 -o a.tar
    first=$(grep ^fcntl trace | grep -n -m1 F_OFD_SETLK, | cut -d: -f1)
    traced -e inject="fcntl:error=EAGAIN:when=$first..$((first + 2))" grabar-data cat new -j1 -o b.tar
    grep EAGAIN trace
    cmp a.tar b.tar
}

@test "shards fill one folder together, also with no locks, and so do runs with --resume" {
    together() {
        local ids=() i
        for i in 0 1 2; do
            "${@/I/$i}" 3>&- &
            ids+=($!)
        done
        for i in "${ids[@]}"; do wait "$i"; done
    }
    together grabar-data cat set --shard I/3 -o shards
    together traced -e inject=fcntl:error=ENOLCK grabar-data cat set --shard I/3 -j1 -o lockless
    together grabar-data cat set --resume -o same
    grabar-data cat set --image row/a.png --keep image -o forced
    together grabar-data cat set --shard I/3 --force -o forced
    for folder in shards lockless same forced; do diff -r set "$folder"; done
    refuses "already holds" grabar-data cat set --shard 1/3 -o shards
}

@test "samples are refused where they would be read as input, and no picture that is read is replaced" {
    refuses "would be read as input" grabar-data cat set -o set/more
    cp -r row photos
    grabar-pano photos -j1 -o photos/pano.png
    refuses "is an input" grabar-data sheet photos -o photos/pano.png
    mkdir photos/more && cp row/a.png photos/more/c.png
    refuses "is an input" grabar-data cat --image photos -o photos/more/c.png --frames 0
    for _ in first again; do
        grabar-pano row -j1 -o row/panoramas/ --force
        grabar-odsc set --per-sample set/scores.csv
        grabar-data sheet set --size 16 -o set/sheet.png
    done
    [ "$(grabar-data ls row set | wc -l)" -eq 5 ]
}

@test "a contact sheet neither hides samples nor keeps them out" {
    grabar-data cat row --clip -o clips
    for name in a b; do grabar-data sheet clips --size 16 -o "clips/$name.png"; done
    grabar-data cat row --clip --force -o clips
    [ "$(grabar-data ls clips)" = "$(grabar-data ls row --clip)" ]
    mkdir out && cp clips/a.png out
    grabar-data cat new -o out
    reads_as out new
    (cd row && grabar-data cat ../new -o .)
    reads_as row new
}

@test "training that is stopped anywhere resumes to the same model" {
    train=(grabar-train set --size 32 --batch 1 --steps 2 -j1 -q)
    "${train[@]}" -o want
    prepare() { echo old >out/m; }
    check() {
        [ "$(head -c 4 out/m)" = old ] || cmp want out/m
        ((code == 0)) || "${train[@]}" --resume -o out/m
        cmp want out/m
        jq -se 'map(.step) == [1, 2]' out/m.log.jsonl
        [ "$(ls -A out)" = $'m\nm.curves.png\nm.log.jsonl' ]
    }
    sweep 4 prepare check "${train[@]}" --force -o out/m
}

@test "a second training run on one model is refused, and the first's log is spared" {
    mkfifo feed
    grabar-train feed --size 32 --batch 1 --steps 1 -j1 -q --log /dev/stdout -o m >>boxes.jsonl 3>&- &
    exec 7>feed # returns once the run has claimed its files
    refuses "another command is writing 'm.checkpoint'" grabar-train set --resume -o m.safetensors
    grabar-data cat set >&7
    exec 7>&-
    wait $!
    jq -se 'map(.label // .step) == ["cup", 1]' boxes.jsonl
}

# start_editor NAME [WRAPPER...]: leaves the address of its first sample in the file NAME.
start_editor() {
    local name=$1 address
    shift
    mkfifo "$name.address"
    "$@" grabar-label --edit set --force --order name -j1 -q >"$name.address" 3>&- &
    read -r address <"$name.address"
    echo "${address}samples/0" >"$name"
}

# save EDITOR REVISION MARK: paints the whole sample, and prints the status.
save() {
    head -c $((32 * 32)) /dev/zero | tr '\0' "\\$3" |
        curl -s --noproxy '*' -X PUT --data-binary @- -o /dev/null -w '%{http_code}\n' "$(<"$1")/$2"
}

@test "of two editors that save one sample, one is told; a full disk changes no label" {
    start_editor full bash -c 'trap "" XFSZ && exec prlimit --fsize=200 "$@"' -
    start_editor a
    start_editor b
    curl -s --noproxy '*' -o sample "$(<a)"
    revision=$(head -1 sample | jq -r .revision)
    [ "$(save full "$revision" 3)" = 500 ]
    diff -r "$BATS_FILE_TMPDIR/set" set
    save a "$revision" 3 >a.status &
    save b "$revision" 0 >b.status
    wait $!
    [ "$(sort ./?.status | xargs)" = "200 409" ]
    grabar-data check set
    hand=$(convert set/*0.hand.png -format '%[fx:mean]' info:)
    [[ $(<a.status)$hand == 2001 || $(<b.status)$hand == 2000 ]]
}

@test "a save that is killed between its renames is never read torn, and the next editor finishes it" {
    paint() {
        curl -s --noproxy '*' -o sample "$(<"$1")"
        save "$1" "$(head -1 sample | jq -r .revision)" 3
    }
    cp -r set before
    start_editor whole
    [ "$(paint whole)" = 200 ]
    mv set after
    cp -r before set
    start_editor killed traced -f -P ".part-$(basename set/*0.mask.png)" -e inject='?renameat:signal=KILL'
    run ! paint killed
    wait $! || true
    cmp after/*0.hand.png set/*0.hand.png
    cmp before/*0.mask.png set/*0.mask.png
    refuses "half saved" grabar-data ls set
    start_editor next
    diff -r after set
}
