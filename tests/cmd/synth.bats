#!/usr/bin/env bats

bats_require_minimum_version 1.5.0

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# A tetrahedron 8 units long.
wedge() {
    printf '%s\n' 'v 0 0 0' 'v 8 0 0' 'v 0 4 0' 'v 0 0 4' 'f 1 3 2' 'f 1 2 4' 'f 1 4 3' 'f 2 3 4' >"$1"
}

@test "a sample has its layers, at the size asked for, and its JSON" {
    grabar-synth -n 1 --seed 7 --size 80x48 --depth -o set
    [ "$(cd set && echo *)" = "$(echo synth-7-0000000.{depth.pfm,hand.png,image.png,json,mask.png,object-depth.pfm,object.png,parts.png})" ]
    [ "$(identify -format '%wx%h ' set/*.png)" = "80x48 80x48 80x48 80x48 80x48 " ]
    jq -e '.camera.width == 80 and (.joints | length) == 21 and .pose[3] == [0, 0, 0, 1]' set/*.json
}

@test "the bytes do not depend on threads, shards or the count" {
    grabar-synth -n 6 --size 64 -j 1 -o whole
    grabar-synth -n 6 --size 64 -j 3 --shard 1/2 -o parts
    grabar-synth -n 6 --size 64 -j 2 --resume -o parts
    diff -r whole parts
    grabar-synth -n 2 --size 64 -o few
    cmp {few,whole}/synth-1-0000001.image.png
}

@test "every listed object can be held" {
    grabar-synth -n 200 --size 32 --objects all -o set
    [ "$(jq -r .object set/*.json | sort -u)" = "$(grabar-synth --list-objects | cut -d' ' -f1 | sort)" ]
}

@test "meshes replace the families, unless some are named" {
    wedge wedge.obj
    mkdir a b
    tee a/wedge.obj b/wedge.obj <wedge.obj >other.obj
    grabar-synth -n 16 --size 32 --mesh="$PWD"/{a/wedge,b/wedge,other}.obj --mesh-size 0.1 -o named
    [ "$(jq -r .object named/*.json | sort -u | xargs)" = 'a/wedge.obj b/wedge.obj other.obj' ]
    [ "$(grabar-render "$PWD/other.obj" named --frames 0 --at 0,0,1 --mesh-size 0.1 |
        tar xO --wildcards '*.json' | jq -r .object)" = other.obj ]
    grabar-synth -n 8 --size 48 --mesh wedge.obj --mesh-size 0.1 -o alone
    [ "$(jq -r .object alone/*.json | sort -u)" = wedge.obj ]
    grabar-synth -n 16 --size 48 --mesh wedge.obj --mesh-size 0.1 --objects Can -o mixed
    [ "$(jq -r .object mixed/*.json | sort -u | xargs)" = "can wedge.obj" ]
}

@test "the image shows the background given, and nothing of the object" {
    mkdir rooms
    convert -size 40x30 'xc:#00e000' rooms/green.png
    grabar-synth -n 6 --size 96 --objects can --backgrounds rooms -o set --depth
    for key in set/synth-1-000000{0..5}; do
        # Away from the arm, red and blue stay dark.
        reddest=$(convert "$key.image.png" -channel R -separate +channel \
            \( "$key.depth.pfm" -threshold 0 -morphology Dilate Square:4 -negate \) \
            -compose Multiply -composite -format '%[fx:int(255*maxima)]' info:)
        ((reddest < 70))
        green=$(convert "$key.image.png" -format '%[fx:int(255*maxima.g)]' info:)
        ((green > 180))
    done
}

@test "misuse is refused before any work" {
    for arguments in '--size 31' '--size 64x' '--size 9000' '--objects can,cann' '--objects ,' \
        '--mesh-size 0.1' '-n 0' '--skin-tone 7' '--two-hands 1.5' stray '--fov 60' \
        '--scene '{grab,street}' --'{two-hands,tight-share}' 1' \
        '--scene grab --hand-mesh a.glb --hand-mesh b.glb' \
        '--scene street --'{tight,'skin-tone 2','hand-mesh a.glb','backgrounds .'}; do
        # shellcheck disable=SC2086 # each is several words
        run -2 grabar-synth $arguments -o set
        [ "${#lines[@]}" = 1 ]
    done
    [ ! -e set ]
}

@test "a bad mesh or backdrop is named" {
    wedge wedge.obj
    run -1 grabar-synth --mesh wedge.obj -o set
    [[ $output == *"'wedge.obj'"*"8 units long"*--mesh-size* ]]
    run -1 grabar-synth --mesh absent.stl -o set
    [[ $output == *absent.stl* ]]
    run -1 grabar-synth --hand-mesh wedge.obj -o set
    [[ $output == *"'wedge.obj'"*.glb* ]]
    [ ! -e set ]
    mkdir rooms
    run -1 grabar-synth --backgrounds rooms -o set
    [[ $output == *rooms* ]]
    echo text >rooms/a.png
    run -1 grabar-synth --backgrounds rooms -o set
    [[ $output == *rooms/a.png* ]]
}

@test "tight grips put more of the hand in front, and agree with their depth" {
    grabar-synth -n 40 --size 64 --objects can,ball --depth --tight -o tight.tar
    grabar-synth -n 40 --size 64 --objects can,ball --depth -o usual.tar
    for set in tight usual; do
        grabar-label $set.tar --sensor raw --as pred | grabar-odsc --json >$set.json
    done
    jq -se 'all(.odsc > 0.99) and .[0].hand_in_front > .[1].hand_in_front' tight.json usual.json
}

@test "the JSON tells the tone, the tightness and the other hand, in the shares asked for" {
    grabar-synth -n 60 --size 32 --two-hands 0.5 --tight-share 0.25 -o mixed
    jq -se '(map(.skin_tone) | unique) == [1, 2, 3, 4, 5, 6]
        and (map(select(.other_joints | length == 21)) | length | . > 18 and . < 42)
        and (map(.other_hand) | unique) == [null, "holding", "idle"]
        and (map(select(.tightness > 0)) | length | . > 5 and . < 25)' mixed/*.json
    grabar-synth -n 40 --size 32 --two-hands 0 --tight-share 0 --skin-tone 5 -o plain
    jq -se 'all(.skin_tone == 5 and .tightness == 0 and .other_hand == null)' plain/*.json
}
