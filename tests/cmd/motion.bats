#!/usr/bin/env bats
# grabar-flow and grabar-depth, on the synthetic street.

bats_require_minimum_version 1.5.0

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    grabar-synth --scene street --size 256x96 --fov 80 -n 4 --seed 3 -o truth
    grabar-synth --scene street --size 256x128 --camera 360 -n 3 --seed 3 -o round
    mkdir frames
    for i in 0 1 2 3; do cp truth/*/00000$i.image.png frames/f$i.png; done
    jq -r '.camera_pose[:3] | flatten | @tsv' truth/*/*.json >poses.txt
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    ln -s "$BATS_FILE_TMPDIR"/* .
}

# The last COUNT floats of a file, one to a line.
floats() {
    tail -c $((4 * $2)) "$1" | od -An -v -tf4 -w4
}

# Whether, of the pixels with true depth, this many in a hundred are within 10% of it.
agrees() {
    local area
    area=$(sed -n '2{s/ /*/p;q}' "$1")
    paste <(floats "$1" $((area))) <(floats "$2" $((area))) | awk -v least="$3" '
        $2 > 0 { all++; good += $1 > 0.9 * $2 && $1 < 1.1 * $2 }
        END { print 100 * good / all; exit 100 * good < least * all }'
}

@test "flow is near the truth, and stays within each clip" {
    cp -rL frames other
    grabar-flow frames other --frames :5 --keep flow,back-flow -o out
    [[ $(cd out && echo other/*.flo) == 'other/000000.flow.flo other/000001.back-flow.flo' ]]
    [[ -e out/frames/000002.flow.flo && ! -e out/frames/000003.flow.flo ]]
    paste <(floats out/frames/000001.back-flow.flo 49152) <(floats truth/*/000001.back-flow.flo 49152) |
        awk '{ near += ($1 - $2) ^ 2 < 0.25 } END { print near / NR; exit near < 0.65 * NR }'
    grabar-data check out
    truncate -s 100 out/other/000000.flow.flo
    run -1 grabar-data check out
    [[ $output == *'100 bytes do not fit its size, 256x96'* ]]
}

@test "folders that come down one pipe stay clips of their own" {
    mkdir early late
    cp frames/f[01].png early
    cp frames/f[23].png late
    flows() { grabar-flow --direction forward "$@" | grabar-data ls | awk '/flow/ { print $1 }' | xargs; }
    [ "$(flows early late)" = 'early/000000 late/000000' ]
    [ "$(grabar-data cat early late | grabar-data cat | flows)" = 'early/000000 late/000000' ]
    [ "$(grabar-data cat early late | tar t | wc -l)" = 8 ]
    [ "$({ grabar-data cat early && grabar-data cat late; } | flows)" = 'clip/000000 clip/000001 clip/000002' ]
    [ "$({ grabar-data cat early && grabar-data cat early; } | flows)" = 'clip/000000 clip-2/000000' ]
    run -1 grabar-depth --fov 80 --poses poses.txt -o deep < <(grabar-data cat early late)
    [[ $output == *"a second clip"* ]]
}

@test "frames with dots in their names are frames, unless their archive is a WebDataset" {
    for name in IMG.0001 IMG.0002 a.left a.right b.left b.right; do cp frames/f0.png $name.png; done
    keys() { grabar-data ls "$1" | cut -f1 | LC_ALL=C sort | xargs; }
    zip -q sorted.zip ./*.png
    tar cf sorted.tar ./*.png
    tar cf listed.tar a.left.png b.left.png b.right.png IMG.* a.right.png
    [ "$(keys sorted.tar)" = 'IMG.0001 IMG.0002 a b' ]
    [ "$(keys sorted.zip)" = 'IMG.0001 IMG.0002 a.left a.right b.left b.right' ]
    [ "$(keys listed.tar)" = "$(keys sorted.zip)" ]
}

@test "folders that are stored together stay clips of their own" {
    mkdir -p early/images late/images mixed
    cp frames/f[01].png early/images
    cp frames/f[23].png late/images
    for store in both both.tar; do
        grabar-data cat early/images late/images -o $store
        [ "$(grabar-data cat $store --clip | grabar-data ls | cut -f1 | xargs)" = \
            'images/000000 images/000001 images-2/000000 images-2/000001' ]
    done
    grabar-data cat early/images late/images --shard 0/2 -o shards
    grabar-data cat early/images late/images --shard 1/2 -o shards
    diff -r both shards
    cp frames/f0.png mixed/f0b.png
    grabar-data cat early/images mixed -o among
    run -1 grabar-flow among -o out
    [[ $output == *"'images' are mixed with others"* ]]
}

@test "flow makes pictures, and takes the paper's settings" {
    grabar-flow frames --frames :1 --paper --direction forward --picture -o a
    grabar-flow frames --frames :1 --plain --lambda 100 --theta 0.3 --tau 0.25 --scale 0.5 \
        --levels 6 --warps 1 --iterations 115 --direction forward -o b
    cmp a/frames/000000.flow.flo b/frames/000000.flow.flo
    [[ -s a/frames/000001.flow-picture.png && ! -e a/frames/000001.back-flow.flo ]]
    grabar-flow frames -o colours.mp4
    [[ $(grabar-data ls colours.mp4 | grep -c colours/) == 4 ]]
}

@test "a bad frame is skipped on request, and one frame is no clip" {
    cp -rL frames mixed
    cp round/*/000000.image.png mixed/f2.png
    run -1 grabar-flow mixed -o out
    [[ $output == *"'mixed/000002' is 256x128, but the frame before it in its clip is 256x96"* ]]
    run -1 grabar-flow mixed --keep-going -o rest
    [[ $(jq .flow_frame rest/mixed/000001.json) == 3 ]]
    run -1 grabar-flow frames/f0.png -o one
    [[ $output == *'no clip has two frames'* ]]
}

@test "every frame gets depth from poses, and the pipe keeps an object in the world" {
    grabar-data cat frames | grabar-depth --poses poses.txt --fov 80 -o out
    for i in 0 1 2 3; do agrees out/*/00000$i.depth.pfm truth/*/00000$i.depth.pfm 28; done
    grabar-render temple out --at 0,0,30 -o drawn
    jq -se '.[0].pose[2][3] - .[3].pose[2][3] | . > 2.2 and . < 2.6' drawn/*/*.json
    grabar-compose drawn -o mr.mp4
}

@test "a 360 clip needs no options, and its sky can be named" {
    grabar-data cat round --keep image | grabar-depth -o out
    agrees out/*/000001.depth.pfm round/*/000001.depth.pfm 24
    cp -rL round named
    for json in named/*/*.json; do
        cp "${json%json}classes.png" "${json%json}pred-classes.png"
        jq '.pred_class_table = ["a", "b", "c", "sky"]' "$json" >edited && mv edited "$json"
    done
    grabar-depth round -o given
    agrees given/*/000001.depth.pfm round/*/000001.depth.pfm 60
    grabar-depth named -o roadless
    run ! agrees roadless/*/000001.depth.pfm round/*/000001.depth.pfm 40
    truncate -s 60 named/*/000000.pred-classes.png
    run -1 grabar-depth named --keep depth -o unread
    [[ $output == *000000.pred-classes.png* ]]
}

@test "positions or a speed are enough" {
    cut -f4,8,12 poses.txt >positions.txt
    grabar-depth frames --poses positions.txt --fov 80 -o a
    grabar-depth frames --fps 10 --speed 8 --fov 80 -o b
    for out in a b; do
        agrees $out/*/000002.depth.pfm truth/*/000002.depth.pfm 40
        jq -se 'map(.camera_pose | flatten) | transpose | all(.[0] - .[1] | fabs < 0.05)' \
            $out/*/000003.json truth/*/000003.json
    done
}

@test "a camera that stands has no depth, whatever its speed is said to be" {
    mkdir still
    for i in 0 1 2; do cp frames/f0.png still/$i.png; done
    grabar-depth still --step 1 --fov 80 -o out
    [[ $(for map in out/*/*.pfm; do floats "$map" 24576; done | sort -u | tr -d ' ') == 0 ]]
    jq -e '.camera_pose[2][3] == 0' out/still/000002.json
}

@test "flow is taken from the samples only where it joins their frames" {
    grabar-flow frames | grabar-depth --poses poses.txt --fov 80 -j3 -o a
    grabar-depth frames --poses poses.txt --fov 80 -j1 -o b
    cmp a/frames/000002.depth.pfm b/frames/000002.depth.pfm
    grabar-depth truth --frames ::2 -o stale
    grabar-data cat truth --keep image | grabar-depth --frames ::2 -o fresh
    cmp stale/*/000002.depth.pfm fresh/*/000002.depth.pfm
}

@test "each clip has its own poses, and a run can be resumed" {
    cp -rL frames other
    run -1 grabar-depth frames other --poses poses.txt --fov 80 -o out
    [[ $output == *'a second clip'* ]]
    mkdir all && cp poses.txt all/frames.txt && cp poses.txt all/other.txt
    grabar-depth frames other --poses all --fov 80 --resume -o out
    for i in 0 3; do cmp out/{frames,other}/00000$i.depth.pfm; done
    for file in all/*; do awk '{ print 500 + NR, $4, $8, $12 }' poses.txt >"$file"; done
    for i in 0 1 2; do grabar-depth frames other --poses all --fov 80 --shard $i/3 -o $i.tar; done
    [[ $(tar tf 1.tar | grep -c '^other/.*pfm') == 4 ]]
}

# Whether the last sample is this frame, and its camera has come this many steps of 0.8 m.
arrives() {
    jq -se "last | .frame == $2 and (.camera_pose[2][3] - 0.8 * $3 | fabs) < 0.05" "$1"/*/*.json
}

@test "a frame keeps its pose, whichever command selects it" {
    awk '{ print 500 + NR, $4, $8, $12 }' poses.txt >timed.txt
    grabar-depth frames --frames 1::2 --poses timed.txt --fov 80 -o a
    arrives a 3 2
    printf '0 0 0 0\n1 0 0 8\n' >sparse.txt
    grabar-depth frames --frames :1 --fps 10 --poses sparse.txt --fov 80 -o b
    arrives b 1 1
    grabar-data cat frames --frames ::2 | grabar-depth --poses poses.txt --fov 80 -o c
    arrives c 2 2
    grabar-data cat frames --frames 1::2 | grabar-depth --fps 10 --speed 8 --fov 80 -o d
    arrives d 3 2
    mkdir gaps && cp frames/f[02].png gaps
    run -1 grabar-depth gaps --poses poses.txt --fov 80 -o e
    [[ $output == *'may be number 1 or 2 of the 4'* ]]
    grabar-data cat gaps --frame-from name | grabar-depth --poses poses.txt --fov 80 -o f
    arrives f 2 2
}

@test "motion that is missing, short or contradicted is an error" {
    run -1 grabar-depth frames --fov 80 -o a
    [[ $output == *'give --poses, --speed or --step'* ]]
    run -1 grabar-depth frames --fov 80 --speed 8 -o b
    [[ $output == *'give --fps'* ]]
    run -2 grabar-depth frames --fov 80 --speed 8 --poses poses.txt -o c
    run -1 grabar-depth frames --fov 80 --poses <(head -3 poses.txt) -o d
    [[ $output == *'none for frame 3'* ]]
    run -1 grabar-depth frames --fov 80 --poses <(tac poses.txt) -o e
    [[ $output == *'the frames contradict'* ]]
    grabar-depth frames --fov 80 --poses <(tac poses.txt) --exact-poses -o f
    cp -rL truth zoom && sed -i 's/"fx":/"fx":200,"was":/' zoom/*/000002.json
    run -1 grabar-depth zoom -o g
    [[ $output == *'cannot follow a zoom'* ]]
}
