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
*grabar-synth --scene*; to share out its rendering, use *--frames* _I_::_N_.

A shard decodes no picture of another's. It does not open another's video, unless
*--frames* is given, which must count its frames. The windows of one video
(*grabar-pano --window*) are the exception: each shard plays the video through.

There may be more shards than samples or clips. An empty shard succeeds, and so do
the commands after it. It writes a tar with no samples, a report of none, and no picture
or video.

Shards can write a _.tar_ each, or fill one folder together. For that, give each
*--resume*, which also lets one that was killed go on where it stopped.

*grabar-odsc --merge* joins the shards' JSON reports into exactly the report of the
single run. It names a shard that is missing or repeated.

# GNU PARALLEL

Make a test set in four tars, and score the built-in model on them:

```
parallel 'grabar-synth -n 2000 --seed 2 --shard {}/4 -j1 -o test-{}.tar' ::: 0 1 2 3
parallel 'grabar-infer test-{}.tar -j1 | grabar-odsc --json' ::: 0 1 2 3 |
    grabar-odsc --merge
```

One command already uses every core of a machine, so this gains most with
*parallel --sshlogin*, on machines that share the folder.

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
