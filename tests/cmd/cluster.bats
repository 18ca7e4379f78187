#!/usr/bin/env bats
# Shards, and the examples of grabar-cluster(7).

bats_require_minimum_version 1.5.0
load strips

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# example TEXT: the block of the page that holds it.
example() {
    awk -v text="$1" '/^```/ { if (inside && index(block, text)) printf "%s", block
                               inside = !inside; block = ""; next }
                      { block = block $0 "\n" }' "$BATS_TEST_DIRNAME/../../man/grabar-cluster.7.scd" |
        sed 's/\\\\/\\/g'
}

@test "under GNU parallel, shards give the single run's samples and scores" {
    example "parallel '" | sed 's/-n 2000/-n 3 --size 48/' >job.sh
    HOME=$PWD bash -eo pipefail job.sh >merged.txt
    grabar-synth -n 3 --size 48 --seed 2 -j3 -o whole
    grabar-infer whole -j3 | grabar-odsc | cmp - merged.txt
    cat test-?.tar | grabar-data cat -o parts
    diff -r whole parts
}

@test "the Slurm array gives the single run's scores, and a failed task is named" {
    grabar-synth -n 2 --size 48 -o test
    example '#SBATCH' >score.sbatch
    sbatch() {
        [[ $1 == --parsable ]] || {
            [[ $1 == --dependency=afterany:77 && $2 == --wrap ]] && sh -c "$3"
            return
        }
        for task in $(seq "$(sed -n 's/^#SBATCH --array=0-//p' "$2")" -1 0); do
            SLURM_ARRAY_TASK_ID=$task SLURM_CPUS_PER_TASK=1 bash "$2" >&2
        done
        echo '77;cluster'
    }
    eval "$(example --parsable)"
    grabar-infer test | grabar-odsc | cmp - scores.txt
    rm reports/{1,6}.json
    run -1 grabar-odsc --merge reports/*.json
    [[ $output == *'shards 1, 6 of 8 are missing' ]]
}

@test "shards of different models are not merged" {
    cp "$BATS_TEST_DIRNAME/../../models/hand.safetensors" same
    grabar-synth -n 2 --size 32 -o set
    grabar-train set --size 32 --steps 1 --batch 1 -j1 -o other
    score() { grabar-infer set -j1 --shard "$1/2" -m "$2" | grabar-odsc --json; }
    score 0 hand >0.json
    score 1 ./same | grabar-odsc --merge 0.json - --json >merged.json
    grabar-infer set -j1 | grabar-odsc --json | cmp - merged.json
    score 1 ./other >1.json
    run -1 grabar-odsc --merge 0.json 1.json
    [[ $output == *"'0.json' and '1.json' score the predictions of different models" ]]
}

@test "a pipe passes its shard on, until another stream is joined to it" {
    shard() {
        grabar-data cat "$@" | grabar-odsc -q --json | jq -r .sums.shard
    }
    for i in 0 1; do grabar-synth -n 4 --size 32 --shard $i/2 -o $i.tar; done
    [[ $(shard 1.tar) == 1/2 && $(shard 1.tar --shard 2/3) == 5/6 ]]
    [[ $(cat ./?.tar | shard) == null && $(shard ./?.tar) == null ]]
    for i in 0 1; do grabar-data cat $i.tar | grabar-data cat -o both --force; done
    grabar-data cat 1.tar -o 0.tar --resume
    [[ $(shard 0.tar) == null && $(grabar-data ls both | wc -l) == 4 ]]
}

@test "a synthetic clip stays whole, and an empty shard makes no video" {
    for i in 0 1; do
        grabar-synth --scene street -n 2 --size 32 --shard $i/2 | tee $i.tar | grabar-data ls >$i.txt
    done
    [[ $(wc -l <0.txt) == 2 && ! -s 1.txt ]]
    grabar-compose 1.tar -o none.mp4
    [[ $(ls -A) != *none* ]]
}

@test "a shard opens no video of another, and finds a key that another has too" {
    strips a/1.tga 0
    echo 'not a video' >broken.mp4
    [[ $(grabar-data ls broken.mp4 a --shard 1/2) == 1$'\t'image ]]
    run -1 grabar-data ls a a --shard 1/2
    [[ $output == *"two samples have the key '1'"* ]]
}

@test "a shard with nothing to label succeeds" {
    strips photos/a.tga 200 200
    strips photos/b.tga 200 200
    strips painted/b.tga 0 255
    grabar-label photos --annotations painted -o whole
    for i in 0 1; do grabar-label photos --annotations painted --shard $i/2 -o parts; done
    diff -r whole parts
    run -0 bash -o pipefail -c 'grabar-label photos --annotations painted --shard 0/2 | grabar-data check'
    [[ $output == *'in shard 0/2, nothing was labelled'* ]]
}
