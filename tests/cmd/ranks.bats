#!/usr/bin/env bats
# grabar-train under mpirun.
# shellcheck disable=SC2030,SC2031 # setup gives each test its own options

bats_require_minimum_version 1.5.0

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    grabar-synth -n 10 --size 48 -o set
    grabar-synth -n 3 --size 48 --seed 2 --keep image,hand -o hands
    grabar-synth --scene street -n 3 --size 64x32 -o street
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    data=$BATS_FILE_TMPDIR
    hand=("$data/set" --size 32 --batch 5 -q)
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_orte_execute_quiet=1
    export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1
    export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_odls_base_sigkill_timeout=0
    export ASAN_OPTIONS=detect_leaks=0 # Open MPI's own
    launch=(mpirun --timeout 300 --bind-to none)
}

need_mpi() {
    [ -e "$(dirname "$(command -v grabar-train)")/../lib/grabar/mpi.so" ] || skip "built without MPI"
}

ranks() {
    "${launch[@]}" -n "$1" grabar-train "${@:2}"
}

# One weight in 37. od is slow at printing floats.
weights() {
    od -An -v -tu4 -w148 -j $((8 + $(od -An -N8 -tu8 "$1"))) "$1" |
        awk '{ print ($1 < 2^31 ? 1 : -1) * (1 + $1 % 2^23 / 2^23) * 2^(int($1 / 2^23) % 256 - 127) }'
}

# The root mean square difference of two models' weights is under $3.
near() {
    paste <(weights "$1") <(weights "$2") | awk -v most="$3" '
        { squares += ($1 - $2) ^ 2 }
        END { print sqrt(squares / NR); exit !(NR > 1000 && sqrt(squares / NR) < most) }'
}

logs_agree() {
    jq -en --slurpfile a "$1" --slurpfile b "$2" '
        [$a, $b | map(del(.step_seconds, .stage))] | (.[0] | map(keys)) == (.[1] | map(keys)) and
        ([.[] | [.[][]]] | transpose | all(.[0] - .[1] | fabs < 1e-3))'
}

@test "ranks, with or without threads, train the hand model of one process" {
    need_mpi
    hand+=(--steps 4 --segmenter-steps 1 --occlusion-steps 1 --real "$data/hands" --real-share 0.3
        --val "$data/set" --validations 1)
    grabar-train "${hand[@]}" -j 1 -o one
    ranks 3 "${hand[@]}" -j 1 -o three
    ranks 2 "${hand[@]}" -j 3 -o two
    near one three 1e-6
    near one two 1e-6
    logs_agree one.log.jsonl three.log.jsonl
    grabar-train "${hand[@]}" --batch 4 -o other
    run ! near one other 1e-4
}

@test "batch norm looks across the ranks, even if one has no sample" {
    need_mpi
    scene=("$data/street" --task scene --size 64 --batch 2 --steps 2 --optimiser sgd -q
        --val "$data/street" --validations 1)
    grabar-train "${scene[@]}" -o one
    ranks 3 "${scene[@]}" -o three
    near one three 1e-6
    logs_agree one.log.jsonl three.log.jsonl
}

@test "a dead rank ends the job, and another number of ranks finishes it" {
    need_mpi
    hand+=(--steps 6 --segmenter-steps 0 --checkpoint-every 0 -o m)
    grabar-train "${hand[@]}" -o whole
    # The leader cannot finish: its log is a pipe with room for three lines.
    mkfifo log
    exec {log}<>log
    head -c $((65536 - 500)) /dev/zero >&"$log"
    "${launch[@]}" -n 2 grabar-train "${hand[@]}" --log log &
    until head -c 300 m.checkpoint | grep -aqE 'step..:[2-5],'; do
        kill -0 $!
        sleep 0.05
    done
    kill -KILL "$(pgrep -nP $!)"
    wait $! || status=$?
    [ "$status" -eq 137 ]
    [ ! -e m ]
    [ -e m.checkpoint ]
    ranks 3 "${hand[@]}" --resume
    near whole m 1e-6
    logs_agree whole.log.jsonl m.log.jsonl
    [ ! -e m.checkpoint ]
}

@test "one rank's failure is everyone's, and is told once" {
    need_mpi
    cp -r "$data/set" copy
    damaged=(copy/*.image.*)
    for file in "${damaged[@]}"; do truncate -s 100 "$file"; done
    rest=(--size 32 --batch 2 --steps 2 -o m)
    run -1 "${launch[@]}" -n 1 grabar-train "$data/set" "${rest[@]}" : -n 1 grabar-train copy "${rest[@]}"
    [ "${#lines[@]}" -eq 1 ]
    [[ $output == "grabar-train: on rank 1: "*copy/*.image.* ]]
    run -1 "${launch[@]}" -n 1 grabar-train "$data/set" "${rest[@]}" : -n 1 grabar-train "$data/hands" "${rest[@]}"
    [[ $output == *"on rank 1: its "*"all ranks need the same options and data" ]]
    [ ! -e m ]
}

@test "a bad --val sample stops the ranks between two stages, and one process goes on" {
    need_mpi
    cp -r "$data/set" val
    truncate -s 100 val/*1.image.*
    hand+=(--steps 4 --segmenter-steps 1 --checkpoint-every 0 -j 1)
    run -1 ranks 2 "${hand[@]}" --val val --validations 2 -o m
    [[ $output == "grabar-train: on rank 1: "*val/*1.image.* ]]
    head -c 300 m.checkpoint | grep -aq 'step..:1,'
    grabar-train "${hand[@]}" --resume -o m
    grabar-train "${hand[@]}" -o whole
    near whole m 1e-6
}

@test "ranks that would validate differently are refused" {
    need_mpi
    one=(-n 1 grabar-train "${hand[@]}" --steps 1 -o m)
    run -1 "${launch[@]}" "${one[@]}" --val "$data/set" : "${one[@]}"
    [[ $output == *"on rank 1: its validations is 0, not 10;"* ]]
    run -1 "${launch[@]}" "${one[@]}" --val "$data/set" : "${one[@]}" --val "$data/hands"
    [[ $output == *"on rank 1: its val_keys_crc is "* ]]
}

@test "a loss that is not finite is told once, with the leader's checkpoint" {
    need_mpi
    run -1 ranks 2 "${hand[@]}" --steps 9 --optimiser sgd --rate 1e20 -o m
    [[ $output == "grabar-train: the loss is not finite"*"'m.checkpoint' is the last good checkpoint)" ]]
}

@test "beside layer options, the launcher's pipe is not offered, and samples in it are refused" {
    need_mpi
    layers=(--image "$data"/set/*0.image.png --hand "$data"/set/*0.hand.png --size 32 --batch 2)
    mkfifo silent
    run -0 ranks 2 "${layers[@]}" --steps 1 -o m <>silent
    [[ $output != *"standard input"* ]]
    grabar-data cat "$data/hands" >more.tar
    run ! ranks 2 "${layers[@]}" --steps 100000 -o n <more.tar
    [[ $output == "grabar-train: samples came on standard input"* ]]
    [ ! -e n ]
}

@test "under a launcher a pipe is refused, and --alone trains apart" {
    export SLURM_STEP_NUM_TASKS=2
    run -2 grabar-train -o m
    [[ $output == *"not a pipe" ]]
    grabar-train "${hand[@]}" --steps 1 --alone -o m
}

@test "without MPI, only a job of several ranks is refused" {
    mkdir bin
    cp "$(command -v grabar-train)" bin/
    OMPI_COMM_WORLD_SIZE=2 run -1 bin/grabar-train "${hand[@]}" --steps 1 -o m
    [[ $output == *"2 ranks need Open MPI"* ]]
    OMPI_COMM_WORLD_SIZE=1 bin/grabar-train "${hand[@]}" --steps 1 -o m
}
