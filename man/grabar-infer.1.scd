grabar-infer(1)

# NAME

grabar-infer - add a model's predictions to each sample

# SYNOPSIS

*grabar-infer* [*-m* _MODEL_] [_OPTION_...] [_INPUT_...]

# DESCRIPTION

Reads each sample's *image*, and its *object* if it has one, and adds these
layers at the frame's own size:

*pred-hand*
	The whole hand and bare forearm.

*pred*
	What is seen at each pixel: background, object or hand. Only with an
	*object* layer, of which the model sees the silhouette alone. It says hand
	only inside *pred-hand*, and object only inside the object.

*pred-prob*
	With *--probability*: the probability, as 0..255, that the hand is what is
	seen, before the filters. *grabar-compose*(1) blends by it.

Predictions that a sample held already are replaced or dropped. Its other layers
pass through untouched, and its truth is never looked at unless *--use-hand* is
given.

Frames may have any size and shape. The segmenter sees each at a fixed area,
224x224 in the built-in model, so a hand should span at least a sixth of the
frame's shorter side. A *light* or *mobile* model then looks again, with both
nets, at a window round the grasp. Logits are enlarged to the frame, and the hand's
outline is fitted to the frame's own pixels. *grabar-model*(5) has the steps.

The frames of a clip are smoothed over time. Where the picture and the object stand
still, a frame's logits are averaged with those of about ten frames before it. Where
they move, it is judged alone, so a fast hand does not lag. No frame waits for a
later one. Still photos are never smoothed.

Many frames are shared out, one to a thread. A few frames, or a live stream, get
all threads on each frame, for the least delay.

# OPTIONS

*-m*, *--model* _MODEL_
	A built-in model (default *hand*; see *grabar-models*(7)) or a file from
	*grabar-train*(1).

*--use-hand*
	Take each sample's *hand* layer instead of running the segmenter. This
	tries the occlusion net alone, or puts another segmenter before it.

*--probability*
	Also write *pred-prob*.

*--no-smooth*
	Judge each frame of a clip alone.

*--no-refine*
	Leave the hand's outline as the segmenter drew it.

*--median* _N_, *--closing* _N_
	The sides of the median filter (default 7) and of the closing after it
	(default 3), in a 320x320 frame. They are scaled with the frame and made odd.
	1 turns a filter off.

The options for input and output are in *grabar*(1).

# EXAMPLES

Put a can in the hand of a photograph:

```
grabar-infer --image photo.jpg --object can.png | grabar-compose -o grabbed.png
```

Score a model on fresh synthetic tuples:

```
grabar-synth -n 500 --seed 2 | grabar-infer -m my.safetensors | grabar-odsc
```

Write the hand mask of every frame of a video:

```
grabar-infer clip.mp4 --keep pred-hand -o masks/
```

# SEE ALSO

*grabar*(1), *grabar-compose*(1), *grabar-odsc*(1), *grabar-models*(7)
