grabar-model(1)

# NAME

grabar-model - describe, export or make a model file

# SYNOPSIS

*grabar-model info* [*--net* _NET_] [*--size* _WxH_] [*--json*] [_MODEL_]

*grabar-model export* [_MODEL_] [*--net* _NET_] [*--size* _WxH_] *-o* _FILE_.onnx

*grabar-model export* [_MODEL_] [*--half*] *-o* _FILE_.safetensors

*grabar-model new* [*--task* _TASK_] [*--arch* _ARCH_] [*--size* _N_] *-o* _FILE_.safetensors

# DESCRIPTION

_MODEL_ is a file or the name of a built-in model; the default is *hand*. A hand
model holds two nets: _NET_ is *hand*, the segmenter, or *occlusion*. A scene model
holds one, and takes no *--net*.
*grabar-model*(5) describes the file, the architectures and how to use an ONNX
export. *grabar*(1) has the common options.

## info

Runs each net on this machine and prints a row per layer, then the totals, a
scene model's classes, and the training recipe. The times are those of the fastest
pass in a quarter of a second. A layer that is *fused* is computed inside the one that
reads it, and one that is *unused* serves only training. Multiply-adds are those of the
layer's definition, whatever its algorithm saves; each counts as two FLOP.

*--net* _NET_
	Only this net.

*--size* _WxH_
	The size of the input, if not the one that the model was trained at. For a
	scene model the default is the size at which it sees a 4:3 frame.

*--json*
	Print an object with *task*, *architecture*, *size*, *recipe*, a scene
	model's *classes*, the conditions of the run (*width*, *height*, *threads*,
	*isa*), and *nets*.
	Each net has *layers*, with their *name*, *operator*, *algorithm*, *width*,
	*height* and *channels*. Layers, nets and the whole all have *parameters*,
	*multiply_adds* and *seconds*.

## export

Writes the format that the name of the output ends in.

*-o*, *--output* _FILE_
	An .onnx file, which holds one net, or a .safetensors file, which holds the
	whole model.

*--net* _NET_
	The net of a hand model to write as ONNX.

*--size* _WxH_
	Fix the size of the ONNX input, and the batch at 1. The graph then computes
	no shapes, which runtimes optimise better and some converters need. Without
	it, each call may have its own batch, height and width.

*--half*
	Store safetensors weights as 16-bit floats, in half the space.

*--force*
	Replace an existing file. The input is never replaced.

## new

Writes an untrained model with He's random weights, to time an architecture or
to test a program that reads models. It takes *-o* and *--force* as above.

*--task* _TASK_
	*hand* (the default, but for *segnet*), or *scene*, with CamVid's classes.

*--arch* _ARCH_
	*light* (the default) or *mobile*; *paper* for hands, or *segnet* for scenes.

*--size* _N_
	The side of the squares that it is meant for, 32 to 1024 (default 160; for
	*paper*, 320; for a scene model, 554; for *segnet*, 416).

*--seed* _N_
	Of the weights (default 1).

# LIMITS

The input of a net has sides of at least 32, and at most 4194304 pixels.

# EXAMPLES

The five slowest layers of the built-in occlusion net:

```
grabar-model info --json | jq '.nets.occlusion.layers | sort_by(-.seconds)[:5]'
```

Both nets, for a program with a 4:3 camera:

```
grabar-model export --net hand --size 384x288 -o hand.onnx
grabar-model export --net occlusion --size 384x288 -o occlusion.onnx
```

# SEE ALSO

*grabar-model*(5), *grabar*(1), *grabar-train*(1), *grabar-infer*(1)
