grabar-infer(1)

# NAME

grabar-infer - add a model's predictions to each sample

# SYNOPSIS

*grabar-infer* [*-m* _MODEL_] [_OPTION_...] [_INPUT_...]

# DESCRIPTION

*grabar*(1) describes the input, the output and the common options. Each sample's JSON gets
*pred_model*, a fingerprint of the model's weights.

## Hand models

Reads each sample's *image*, and its *object* if it has one, and adds these
layers at the frame's own size:

*pred-hand*
	The whole hand and bare forearm.

*pred*
	What is seen at each pixel: background, object or hand. Only with an
	*object* layer, of which the model sees the silhouette alone. It says hand
	only inside *pred-hand*, and object only inside the object. A model that was
	trained on no *mask* adds none, and says so.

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

## Scene models

Reads each sample's *image*, and adds at the frame's own size:

*pred-classes*
	The id of each pixel's class: the largest of the mean softmax of several samples
	of dropout.

*uncertainty*
	0 to 1 as 0 to 255, by a rule that is the same for every frame. It is 0 where
	all samples are sure of one class, 0.75 where two classes are equally likely, as
	on their boundary, and more where several are. See *--variance*.

The JSON gains *pred_class_table*, the model's classes and their categories, and
*ignored_class*. A frame of any shape is scaled to a fixed area, that of 640x480 in
the built-in model. Every frame gets the same dropout, so a still picture gives a
still result.

A 360 frame wraps: the net sees past each edge, and the result runs on across the
seam. A frame is one if *--camera* or its JSON says so. With neither, it is one if it
is twice as wide as high and its last column runs on into its first.

## Both

Many frames are shared out, one to a thread. A few frames, or a live stream, get
all threads on each frame, for the least delay.

# OPTIONS

*-m*, *--model* _MODEL_
	*hand* (the default), *scene* (see *grabar-models*(7)), or a file from
	*grabar-train*(1). An option for the other kind of model is refused.

*--no-smooth*
	Judge each frame of a clip alone, as a scene model always does.

## For hand models

*--use-hand*
	Take each sample's *hand* layer instead of running the segmenter. This
	tries the occlusion net alone, or puts another segmenter before it.

*--probability*
	Also write *pred-prob*.

*--no-refine*
	Leave the hand's outline as the segmenter drew it.

*--median* _N_, *--closing* _N_
	The sides of the median filter (default 7) and of the closing after it
	(default 3), in a 320x320 frame. They are scaled with the frame and made odd.
	1 turns a filter off.

## For scene models

*--samples* _N_
	Of dropout, 1 to 256 (default 8); 1 turns it off. Only the layers after the first
	dropout are repeated, which in a *light* or *mobile* model is the last alone.

*--seed* _N_
	Decides the dropout.

*--variance* total|dropout
	With _p_ a sample's softmax and _m_ the samples' mean, *total*, the default, is
	1 − (1 − _v_)², where _v_ = 1 − |_m_|² is the whole variance of the class, within
	samples and between them. *dropout* is Bayesian SegNet's, between samples alone, as a
	deviation: sqrt(2 mean |_p_ − _m_|²). It is kept within 1, and stays
	low for a *light* or *mobile* model, whose samples differ little.

*--categories* _CLASS_=_CATEGORY_,...
	Change the table that the model carries: *fence=simple*. See *grabar-compose*(1).

*--camera* _CAMERA_, *--fov* _DEGREES_
	Whether frames wrap: *--camera 360* says that they do, and any other camera that
	they do not. See *grabar-camera*(5).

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

Score the built-in scene model on CamVid:

```
grabar-infer -m scene --image test/ --classes testannot/ | grabar-odsc
```

# SEE ALSO

*grabar*(1), *grabar-compose*(1), *grabar-odsc*(1), *grabar-models*(7)
