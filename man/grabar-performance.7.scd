grabar-performance(7)

# NAME

grabar-performance - speed beside PyTorch, ONNX Runtime, OpenVINO and other peers

# METHOD

*scripts/bench* installs the peers and times them in turns with grabar, on the same
cores, with the same weights, in 32-bit floats. A time is a median, and a ratio is
the fastest peer's time over ours. *scripts/bench --help* lists its rows and options.

These figures are from two cores of an AMD EPYC (Zen 3). It has AVX2 and no AVX-512,
so both sides use AVX2, and the AVX-512 and NEON kernels have not been timed. The peers
are PyTorch 2.16 (channels-last, tcmalloc), ONNX Runtime 1.32, OpenVINO 2026.5 and
OpenCV 5.1. torch.compile ran only in the first table, for *frame*, and for training at 320x320.

# INFERENCE

One picture of 320x320, in milliseconds:

```
net              -j  grabar  torch  compiled  ONNX RT  OpenVINO  ratio
light hand        1    5.28   18.1      15.7     15.2      18.7   2.9
                  2    3.46   11.4      8.89     11.4      11.7   2.6
light occlusion   1    9.50   26.9      26.7     28.1      30.4   2.8
                  2    6.03   18.7      14.8     19.5      18.5   2.5
paper hand        1    95.1    252       268      271       296   2.7
                  2    49.6    134       147      160       150   2.7
paper occlusion   1    63.0    151       151      159       143   2.3
                  2    35.6   83.7      82.7      113      75.6   2.1
```

The ratios at other sizes, with one thread and with two:

```
                  256x256    640x480    301x227
light hand        3.0  3.3   3.0  3.2   2.3  2.9
light occlusion   3.0  3.3   2.6  2.7   2.6  2.8
paper hand        2.7  2.6   2.7  2.6   2.5  2.5
paper occlusion   2.4  2.3   2.5  2.6   2.2  2.3
```

# TRAINING

A joint step at batch 16, with every loss. Both sides use AdamW for *light* and SGD for
*paper*. Muon, the default for *light*, costs more and is not in these figures.
torch.compile was slower than plain PyTorch, but used less memory.

```
                -j  grabar   PyTorch  ratio   peak memory
paper 320x320    2  4.46 s   16.4 s    3.7    951 MB, 5641 MB
light 320x320    2  418 ms   1.49 s    3.6    193 MB, 1619 MB
light 256x256    1  542 ms   1.58 s    2.9    113 MB, 1231 MB
                 2  283 ms   874 ms    3.1    159 MB, 1231 MB
light 301x227    1  584 ms   1.68 s    2.9    115 MB, 1293 MB
                 2  297 ms   927 ms    3.1    164 MB, 1284 MB
```

A step of *grabar-train* with its defaults, on one core and on two one-core ranks of one
machine (*scripts/bench ranks*). *mpirun* adds about 0.4 s to a run. No network has been timed.

```
        one rank  two ranks  ratio
light   245 ms    134 ms     1.83
scene   204 ms    108 ms     1.89
paper   9.15 s    4.98 s     1.84
```

# HANDS AND MARKERS

At 320x320 unless stated.

```
job                        -j  grabar   peer     ratio
frame                       1  13.2 ms  403 ms   30
                            2  9.97 ms  228 ms   23
photo                       1  23.0 ms  264 ms   11
                            2  20.4 ms  305 ms   15
synthesis, 32 tuples        1  90.0 ms  257 ms   2.9
                            2  45.6 ms  201 ms   4.4
odsc, 10,000 tuples         2  3.35 s   14.6 s   4.3
pipe, 120 tuples a thread   1  2.34 s   2.06 s   0.88
                            2  2.47 s   2.10 s   0.85
annotations, 500 pictures   2  350 ms   1.23 s   3.5
markers, photos             1  0.42 ms  2.15 ms  5.1
                            2  0.42 ms  1.72 ms  4.1
markers, 640x480            1  0.48 ms  1.07 ms  2.2
                            2  0.48 ms  0.98 ms  2.0
markers, 1920x1080          1  2.00 ms  3.42 ms  1.7
                            2  1.97 ms  2.64 ms  1.3
```

*frame*
	The built-in model, its filters and compositing, against the paper's two nets
	alone in the fastest peer.

*photo*
	*grabar-infer* from start to exit, against a Python script that takes the same
	steps, but for refining the outline, on ONNX Runtime. Over half of our time is the frame itself.

*synthesis*
	Whole tuples, against Mesa's llvmpipe only drawing and reading back the same
	meshes, with four samples a pixel as ours have. Without antialiasing llvmpipe is
	quicker: the ratios are then 0.8 and 1.2.

*odsc*
	A folder of PNGs, against a NumPy and OpenCV script on as many processes.

*pipe*
	synth | infer | odsc, against the same calls in one process. The difference is
	mostly copying, about a megabyte a tuple at each joint.

*annotations*
	COCO polygons to class maps at 640x480, against a pycocotools script.

*markers*
	Against OpenCV at the quickest of its settings that find the most. Ours takes one
	thread for a picture. In the photos (*--data*), grabar finds all 87 markers and
	OpenCV 86; the mean corner error is 0.52 pixels, and 0.95 for the worst marker.

# PANORAMAS AND DETECTIONS

From files to a PNG at *-j2*, on public sets (*--data*), against OpenCV's Stitcher or the
time that a clip takes to play:

```
set                frames kept        grabar  peer    ratio
parrington-360     18 of 18; peer 10  349 ms  1.99 s  5.7
arpov-hololens     7 of 7; peer 7     190 ms  1.56 s  8.2
weir               3 of 4; peer 3     373 ms  706 ms  1.9
ego-kitchen-walk   121 of 121         2.31 s  4.03 s  1.8
ego-cooking        60 of 60           842 ms  2.00 s  2.4
davis-bmx-trees    80 of 80           847 ms  3.33 s  3.9
```

Detecting and describing as many points as OpenCV does in oxford-graf/img1, and how many
of the 25 Oxford pairs are aligned to a mean corner error under 5 pixels:

```
        points  -j1      ratio  -j2      ratio  pairs  points alone  OpenCV
ORB       2000  4.48 ms  2.3    2.81 ms  3.6    24     21            22
BRISK     3524  9.49 ms  5.8    5.44 ms  10     24     21            23
AKAZE     2420  21.6 ms  4.7    12.4 ms  5.6    24     22            22
KAZE      3156  62.8 ms  8.7    35.0 ms  9.9    24     22            22
```

The default also aligns 24. "Points alone" leaves out the retry from slanted views and the
refinement on pixels. OpenCV has the better of its RANSAC and MAGSAC.

COCO's twelve figures for 500,000 detections, from files, take *grabar-timeline* 0.98 s
and 118 MB. pycocotools takes 55.6 s and 1856 MB, and faster-coco-eval 9.03 s and 1334 MB.

# OUTDOORS

At *-j2*:

```
job                      grabar   peer                            ratio
flow, 1024x512           37.9 ms  OpenCV's TV-L1, 9.55 s          252
                                  OpenCV's DIS, 38.1 ms           1.0
scene classes, 480x360   19.1 ms  SegNet in PyTorch, 5.20 s       272
                                  its first layers once, 4.21 s   218
the whole pipe, a frame  156 ms   OpenCV's TV-L1 alone, 5.68 s    36
```

TV-L1 has the paper's pyramid, which is three times quicker than OpenCV's own, and
OpenCV's defaults otherwise; fewer warps would make it quicker still. SegNet is the
Bayesian SegNet-Basic with 8 samples, which our *--arch segnet* runs in 4.09 s. The pipe is
infer, depth, render and compose on a 1024x512 360 drive, into a video.

```
                                     grabar  TV-L1  DIS
end-point error, Middlebury          0.214   0.252  0.349
end-point error, KITTI               10.0    42.1   23.7
median depth error, KITTI 07 169     1.1%    12.8%  4.2%
                             170     1.2%    26.3%  4.4%
```

End-point errors are means in pixels, over five Middlebury pairs and over one of KITTI with
motion of up to 190 pixels. DIS has its medium preset. Depth is against LiDAR, on a clip of
frames 168 to 170, and the peers' flows are triangulated with KITTI's poses. grabar
also corrects those poses by its flow, and calls 13.5% and 10.7% of the LiDAR's pixels
unknown; with *--exact-poses* it is about as accurate as DIS.

# EVERY COMMAND

From start to exit at *-j2*. These are some of the lines of *scripts/bench commands*. A tiny
input is a few samples of 160x120, and a clip is 1920x1080. Opening or writing a video costs
85 ms to start *ffmpeg*.

```
                    tiny    large input           time    memory
synth               52 ms   200 tuples            0.86 s   34 MB
synth, street       35 ms   clip of 6             2.1 s   247 MB
label --joints      52 ms   200 tuples            0.92 s   27 MB
train               425 ms  10 steps              1.5 s   116 MB
infer               17 ms   12 megapixels         0.31 s  198 MB
odsc                2 ms    20,000 samples        0.98 s   12 MB
compose to a PNG    3 ms    12 megapixels         0.33 s  199 MB
render              19 ms   500,000 triangles     0.89 s  629 MB
track --hold        116 ms  video of 30           1.9 s   147 MB
flow                14 ms   clip of 6             1.2 s   281 MB
depth               21 ms   clip of 6             1.5 s   411 MB
pano                110 ms  12 of 12 megapixels   1.6 s   651 MB
timeline            3 ms    100,000 boxes         0.19 s   27 MB
view -o             408 ms  video of 30           2.2 s   185 MB
data cat to a tar   2 ms    20,000 samples        0.75 s   21 MB
data cat to an MP4  86 ms   clip of 30            1.9 s   343 MB
model export        23 ms
```

Time grows in step with samples and frames. Matching boxes grows with the square of those in one
frame, and finding the pairs among unordered photos somewhat faster than their number.

# LONG STREAMS

Peak memory of each command of synth | infer | odsc, at *-j2*, from *scripts/bench memory*. The
frames and the model are 32x32, so that little hides any growth; odsc has *--json* and *--worst*.

```
samples    1,000    10,000   100,000
synth      23.1 MB  23.7 MB  23.7 MB
infer      28.7 MB  28.8 MB  32.2 MB
odsc       29.5 MB  28.5 MB  29.6 MB
```

What grows is the check for repeated keys: 16 to 64 bytes a sample, up to the limit in
*grabar-sample*(5).

# SEE ALSO

*grabar-architecture*(7), *grabar-model*(1)
