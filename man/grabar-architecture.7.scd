grabar-architecture(7)

# NAME

grabar-architecture - how the source is laid out, and how a net is run

# THE TREE

*cmd/*
	One file for each command. *cmd/cli/* has what they share: the option table,
	progress, tables, and the parallel loop over samples.

*include/grabar/*
	The API of libgrabar, with its contracts. The library returns errors, prints
	nothing and has no mutable globals.

*lib/*
	One folder for each subject. A folder uses only the rows above its own:

```
base  assets         errors, memory, files, threads, vectors | built-in files
parse                JSON and XML too large for one tree; COCO's and CVAT's frames
image  geom          codecs, filters, drawing | vectors, poses, cameras
sample  nn  render   datasets, streams | nets, kernels, ONNX | meshes, raster
features             keypoints, matching, the homography of two pictures
train  marker        optimisers, the loop, checkpoints | ArUco, pose tracking
flow                 optical flow: patch matching and TV-L1
detect               detection files, timelines, COCO's figures, trails
joints               hand landmarks: files, and the pose of a palm
hand                 GrabAR: nets, losses, inference, scores, compositing
scene                outdoors: segmentation, poses, depth, blending, views
pano                 key frames, joint alignment, projections, seams, blends
synth                the procedural hand, objects and grasps; the street
label                labels from landmarks, depth, annotations and the editor
ar                   following a pose through clips, and the grab loop
web                  the local server and its pages: the editor, the viewer
```

*models/*
	The built-in models. *make* copies them to _build/share/grabar_, where
	commands look for them relative to their own place.

*objects/*
	The descriptions of the built-in objects, which are compiled into the library.

*scripts/*
	*demo*, *test*, *deps* and *bench*; *train-hand* and *train-scene*, which make the
	built-in models; and *score-hand*, *ablate-hand* and *score-blends*, which measure
	them. _learn-orb-tests.c_ makes the table of ORB's comparisons.

*tests/*
	Unit tests that mirror *lib/*, command tests in *cmd/*, comparisons with
	PyTorch and other peers in *parity/*, and the pages in headless Chromium in
	*browser/*. They make their own data. *.ci/run*
	adds the linters, the sanitizers and other instruction sets.

# NETS

A net (_lib/hand/nets.c_, _lib/scene/segment_nets.c_) is a list of operators, for any input size. Training,
inference and export all read that one list.

A *plan* binds a net to a size. It checks shapes, picks each convolution's
algorithm, packs the weights, and gives every value its place in one arena. A
*run* is that arena, so a step allocates nothing. Inference splits each layer
among the threads. Training gives each thread a run and whole samples, and adds
their gradients in a fixed order. With batch norm, each sample of the batch has a run,
and the runs meet at every norm. A plan for sampling dropout keeps what its last
layers read, so that a sample repeats only those.

Operators are tables of functions (_lib/nn/operator.h_), which is where another
device would attach. Kernels only compute. Features are stored with channels
innermost, in multiples of 16.

Norms, activations, sums, gates and dropout are usually never stored. A
convolution leaves the moments of its output, the norm turns them into a scale and
a shift, and the next layer applies those to the few rows that it has in cache.

Every convolution ends in one matrix kernel, by one of three routes:

*winograd*
	F(4x4, 3x3), with a quarter of the multiplications, forward and backward.
	In inference, a wide convolution of stride 2 is the sum of four short ones
	of this kind.

*mixed small*
	For a 3x3 convolution after a bilinear enlargement. Channels are mixed at the
	small size, again for a quarter, and only the results are enlarged.

*direct*
	The rest, and layers with so few pixels that fetching Winograd's larger
	weights would cost more than it saves.

*grabar-model info* shows the route and the time of each layer.

# KERNELS

A file named _\*\_tmpl.c_ is written once over _lib/base/vec.h_, and compiled for
AVX-512, AVX2, NEON and any other CPU. The best build is chosen at run time. The
kernel tests compare each build that the CPU can run with a plain reference in
doubles, and each gradient with its finite differences. CI also runs them for NEON
under qemu, and with AVX-512's 16 lanes emulated on AVX2.

The thread pool is the project's own. The commands of a pipe share the cores, so
a worker is often not running; the caller never waits for one that has taken no
task.

# SEE ALSO

*grabar*(1), *grabar-model*(5), *grabar-performance*(7)
