grabar-architecture(7)

# NAME

grabar-architecture - how the source is laid out, and how a net is run

# THE TREE

*cmd/*
	One file for each command. *cmd/cli/* has what they share: the option table,
	progress, tables, and the parallel loop over samples.

*include/*
	_include/grabar/_ is the API of libgrabar, with its contracts; see *libgrabar*(3).
	The library returns errors, prints nothing and has no mutable globals.

*lib/*
	One folder for each subject. Empty lines part the rows here, and a folder uses
	only those of the rows above its own:

```
base       errors, memory, files, paths, locks, text, sets, threads, ranks, SIMD

mpi        a module of its own, which only a job of several ranks loads
assets     finding the built-in models, objects and font
parse      users' text, tables, JSON, XML and YAML; COCO and CVAT

image      codecs, filters, drawing, plots
geom       vectors, poses, cameras and their calibration files

sample     datasets, streams, clips and video
nn         nets, operators, kernels, model files, ONNX
render     meshes, working objects, the rasteriser
features   keypoints, matching, the homography of two pictures

train      optimisers, the loop, checkpoints
flow       optical flow: patch matching and TV-L1
marker     ArUco markers, and following a pose
detect     detection files, timelines, COCO's figures, trails
joints     hand landmarks: files, and the pose of a palm

hand       GrabAR: nets, losses, inference, scores, compositing
scene      outdoors: segmentation, poses, depth, blending, views
pano       key frames, joint alignment, projections, seams, blends

synth      the procedural hand, objects and grasps; the street
ar         following a pose through clips, and the grab loop

label      labels from landmarks, depth, annotations and the editor

web        the local server and its pages: the editor, the viewer
```

*man/*
	This manual, in scdoc.

*models/*
	The built-in models. *make* copies them to _build/share/grabar_, where
	they are found from the place of the command, or of the shared library.

*objects/*
	The descriptions of the built-in objects, which are compiled into the library.

*packaging/*
	*make install*, the Debian package, and completion for bash and zsh.

*scripts/*
	_scripts/deps_ installs what the build needs, and _scripts/test_ runs the tests.
	_scripts/test-threads_ runs the threaded paths under ThreadSanitizer.
	_scripts/train-hand_ and _scripts/train-scene_ make the built-in models, which
	_scripts/score-hand_, _scripts/ablate-hand_ and _scripts/score-blends_ measure.
	_scripts/bench_ runs the benchmarks in _scripts/benchmarks/_.
	_scripts/learn-orb-tests.c_ makes the table of ORB's comparisons.

*tests/*
	Unit tests that mirror *lib/*, and in _tests/cli/_ those of *cmd/cli/*. Commands
	are tested in _tests/cmd/_, against PyTorch and other peers in _tests/parity/_,
	and in headless Chromium in _tests/browser/_. _tests/tutorials.bats_ follows the
	tutorials. The tests make their own data.

*testdata/*
	The corpus of the fuzz targets, and in _testdata/released/_ files that earlier
	versions wrote.

*.ci/*
	_.ci/run_ runs the tests, and adds the linters, the sanitizers and other
	instruction sets. With _scripts/check-architecture_ it holds this page to the
	tree, and the library's includes and symbols to the rows above.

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

Among ranks, those meetings add up over MPI. The gradient leaves a few layers at a time, once
the last backward pass of the step is through them (_lib/nn/relay.c_).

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

# FUZZING

Each target in _tests/fuzz/_ gives any bytes to some of the parsers, through their public
functions, and uses what they accept. It repairs checksums first. _scripts/fuzz_ runs the
targets under libFuzzer, ASan and UBSan, for ten minutes each, with 2 GiB of memory and 25
seconds an input. The tests link the same targets without libFuzzer, and replay
_testdata/fuzz/_. Once a finding is fixed, add its input there: as *bad-*_NAME_ if it must be
refused, or as *odd-*_NAME_ if it need only do no harm. Meshes are parsed by assimp and HTTP by
civetweb, which are not fuzzed.

# SEE ALSO

*grabar*(1), *grabar-model*(5), *grabar-performance*(7)
