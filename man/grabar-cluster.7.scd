grabar-cluster(7)

# NAME

grabar-cluster - one job on many cores or machines

# SHARDS

*--shard* _I_/_N_ makes a command do part _I_ of _N_, counting from 0. Give every
shard the same arguments otherwise. Together they then write the samples or the
panoramas of the single run, byte for byte, whatever their *-j*. That holds among
machines with one instruction set; on a mixed cluster, set *GRABAR_ISA*.

Give the option to the first command of a pipe alone. The stream says which shard it
is, and so does a _.tar_ made from it.

Samples are dealt to the shards in turn, after *--frames* has selected. A clip goes whole
to one shard, since smoothing, flow and tracking need all of it. So does the clip of
*grabar-synth --scene*; to share out its rendering, use *--frames* _I_::_N_
and *--resume*.

A shard decodes no picture of another's. It does not open another's video, unless
*--frames* is given, which must count its frames. *grabar-pano --window* seeks past the
others' windows where they are 100 frames or more and hold key frames. It plays through a
video that is damaged or whose times do not start at 0, as seeking might give other frames.
Every shard does unpack a compressed archive, so share a plain tar or a folder.

There may be more shards than samples or clips. An empty shard succeeds, and so do
the commands after it. It writes a tar with no samples, a report of none, and no picture
or video. For the same reason, a shard only notes what would fail a whole run for finding
nothing, such as an object that no frame sees.

*grabar-data split*, *grabar-timeline* and *grabar-train* need all the samples at once: they
take a shard as a dataset of its own.

Shards can write a _.tar_ each, or fill one folder together. With *--resume*, one that was
killed goes on where it stopped. A folder does not say which shards it holds.

*grabar-odsc --merge* joins the shards' JSON reports into exactly the report of the
single run. It names a shard that is missing, repeated, or of another model.

# GNU PARALLEL

Make a test set in four tars, and score the built-in model on them:

```
parallel 'grabar-synth -n 2000 --seed 2 --shard {}/4 -j1 -o test-{}.tar' ::: 0 1 2 3
parallel 'grabar-infer test-{}.tar -j1 | grabar-odsc --json' ::: 0 1 2 3 |
    grabar-odsc --merge
```

One command already uses every core of a machine, so this gains most with
*parallel --sshlogin*, on machines that share the folder. A job of *parallel* has an empty pipe
for standard input, so add *</dev/null* where *grabar*(1) says that it may be meant.

# SLURM

_score.sbatch_ is an array of eight tasks. Each scores the model on its shard of _test/_:

```
#!/bin/bash
#SBATCH --array=0-7
#SBATCH --cpus-per-task=4
#SBATCH --mem=2G
#SBATCH --time=1:00:00
set -euo pipefail
i=$SLURM_ARRAY_TASK_ID
mkdir -p reports
grabar-infer test/ --shard "$i/8" -j "$SLURM_CPUS_PER_TASK" |
    grabar-odsc --json >"reports/$i.json"
```

Submit it, with a job that merges the reports once every task has ended:

```
array=$(sbatch --parsable score.sbatch)
sbatch --dependency="afterany:${array%%;*}" \\
    --wrap 'grabar-odsc --merge reports/*.json >scores.txt'
```

With *afterany* the merge runs even if a task has failed, and names its shard. Run
that one again with *sbatch --array=3 score.sbatch*. This is why the script says 8, and not
*$SLURM_ARRAY_TASK_COUNT*, which would then be 1.

# TRAINING

Started as several ranks by Open MPI's *mpirun*, or by *srun --mpi=pmix*, *grabar-train*
trains one model on them all:

```
mpirun -n 4 --map-by node --bind-to none grabar-train train.tar -o my.safetensors
srun --mpi=pmix --kill-on-bad-exit -N 4 -c 32 \\
    grabar-train train.tar --batch 128 --resume -o my.safetensors
```

*--batch* is the whole batch, and is dealt out among the ranks. Batch norm looks across them
all. So any number of ranks gives the model of one process, but for rounding, which a long
training magnifies as it does a change of *-j*. Each thread takes whole samples: make
*--batch* a multiple of the ranks times their threads. The threads of a rank are by default
its cores, divided among the ranks that share them. *mpirun* binds a rank to a core or a
socket unless it is told otherwise.

The gradient leaves a few layers at a time, while the backward pass goes on. Each rank then
updates a part of the weights, and scores a part of *--val*.

Every rank reads the samples, from a shared folder or its own copy, so they cannot come from
a pipe. Ranks whose options or keys differ are refused. Only rank 0 writes files and reads the
checkpoint.

An error on one rank ends them all, and is told once. So does a rank's death, under *mpirun*
and with *--kill-on-bad-exit*. *--resume* then continues from the last checkpoint with any
number of ranks, one included. SIGTERM to any rank, as Slurm sends at the time limit, saves a new
one after the step. If *mpirun* itself is interrupted, it gives the ranks only a second for that.

This needs a grabar that was built with Open MPI: see *grabar-install*(7).

# WEBDATASET

The *webdataset* package for Python reads grabar's tars and streams, and grabar reads
what its *TarWriter* and *ShardWriter* write, also compressed. A layer is a field named
_LAYER_._EXTENSION_:

```
import io

import numpy as np
import webdataset as wds
from PIL import Image

def pixels(data):
    return np.array(Image.open(io.BytesIO(data)))

tuples = (
    wds.WebDataset("test-{0..3}.tar", shardshuffle=False)
    .to_tuple("image.png", "object.png", "mask.png")
    .map_tuple(pixels, pixels, pixels)
)
```

This gives RGB, RGBA, and the mask as 0, 1 and 2. The package's own *decode("rgb8")*
works too, but drops the object's alpha and gives the mask's colours. In place of the
names, *"pipe:grabar-synth -n 1000"* renders samples as they are needed.

*grabar-sample*(5) says how keys are escaped, and what becomes of fields such as *jpg*
and *cls*.

# SEE ALSO

*grabar*(1), *grabar-odsc*(1), *grabar-sample*(5)
