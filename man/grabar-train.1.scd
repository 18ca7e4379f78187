grabar-train(1)

# NAME

grabar-train - train or fine-tune a hand or scene model

# SYNOPSIS

*grabar-train* *-o* _MODEL_ [_OPTION_...] [_INPUT_...]

# DESCRIPTION

## Hand models

Trains a hand segmenter and an occlusion net as the GrabAR paper does: the
segmenter first, then both together. Each stage has its own schedule, in which
the learning rate falls as (1 - step/steps)^0.9.

Every sample needs *image* and *hand* layers. One that also has *object* and
*mask* trains both nets; one without a *mask* trains the segmenter alone. If no
sample has one, the occlusion net stays as it began, so start from *--init hand*
to keep a useful one. Pictures may have any size and shape.

## Scene models

With *--task scene*, trains a net to give each pixel one of 2 to 255 classes, under
the same schedule. Every sample needs *image* and *classes*: a grey or palette PNG of
ids from 0. The id 255 is unlabelled, and any other that is neither a class nor
*--ignore* is an error. Pictures may have any size and shape, 360 ones too.

Each step takes a square crop from each of *--batch* samples. The loss is the
cross-entropy, weighted by class. Batch norm looks across the crops, so all are in
memory at once: under 30 MB each by default, and 220 MB for *segnet*. A batch that
needs more than the machine has is refused.

## Both

The input is read in a new order each epoch. A pipe is first spooled, compressed,
to an unlinked file in *$TMPDIR*. A _DATASET_ is a folder or an archive of
samples, or per-layer folders written as image=DIR,hand=DIR.

Each thread takes whole samples, so threads beyond *--batch* add little, and a
batch that is a multiple of *-j* keeps them all busy. Started by *mpirun* or *srun*, the
processes share each batch in the same way; see *grabar-cluster*(7).

# OPTIONS

Where two defaults are given, the second is that of *--arch paper*, or for the
optimiser's settings that of *sgd*. An option for the other task is refused.

*-o*, *--output* _MODEL_
	The safetensors file to write. See *grabar-model*(5).

*--half*
	Store 16-bit floats, for half the size. Arithmetic is always 32-bit.

*--force*
	Replace an existing model or checkpoint.

*--resume*
	Continue from the checkpoint. With none, start; with a finished model, do
	nothing.

*--alone*
	Under *mpirun* or *srun*, do not join the other processes: each trains a model of
	its own, as in a sweep of seeds.

## Model

*--task* hand|scene
	The default is that of *--init*, *scene* for *--arch segnet*, and else *hand*.

*--arch* light|paper|mobile|segnet
	For hands, *light*, the default, takes under a twentieth of the arithmetic of *paper*,
	the authors' own nets. It learns occlusion in a window round the grasp; see
	*grabar-model*(5). First weights are He's for *light*, and Gaussian with
	deviation 0.1 for *paper*. *mobile*, the built-in model's, is *light* with a
	segmenter that was pretrained on ImageNet, and so learns far more from a few
	real photos. It needs *--backbone* or *--init*.

	For scenes, *light* learns from nothing, and *mobile*, the built-in model's, is
	the same on that pretrained encoder. *segnet* is Bayesian SegNet-Basic, with the
	batch, steps and optimiser of Roxas et al., _Occlusion Handling using Semantic
	Segmentation and Visibility-Based Rendering for Mixed Reality_, but for the
	falling rate. Its steps take some forty times the arithmetic.

*--backbone* _PATH_
	Start a *mobile* model from the *model.safetensors* of
	timm/mobilenetv4_conv_small.e2400_r224_in1k on Hugging Face, which
	*grabar-fetch-backbone*(1) downloads. With *--init*, that hand model gives only the
	occlusion net, and the run is otherwise a new one.

*--no-gc*, *--no-de*
	For ablations: leave global context, or detail enhancement, out of a new
	model's occlusion net.

*--size* _N_
	The side of the training pictures, 32 to 1024 (default 160; 320), or that of
	the *--init* model. It also sets the size at which inference works. A scene model
	scales each frame to the area of that square. Its default is 4/3 of the root of
	the frames' mean area, from 64 to 554; for *segnet*, the root itself, up to 416.

*--init* _MODEL_
	Fine-tune a built-in model or a file. The default rate is then a fifth, and
	there is no segmenter stage. A scene model may be given other classes; those that
	it has by the same name keep their weights.

## Data

*--real* _DATASET_
	Real samples to mix into each batch; repeatable. Their sets are pooled. With
	no other input, they are the whole batch. Standard input is another input if it
	brings samples, as *grabar*(1) says of the layer options.

*--real-share* _X_
	Their share of a batch. The default, 1/9, is the paper's 1:8.

*--val* _DATASET_, *--validations* _N_
	Score these samples _N_ times in the run (default 10), as *grabar-infer*(1)
	and *grabar-odsc*(1) would. The model that is written is the last, whatever
	its score.

*--augment* none|paper|strong
	*paper* is the paper's five: flip, rotation (up to 30 degrees), sharpness,
	brightness and contrast. *strong* adds quarter turns, zoom, shift, colour,
	gamma, blur and noise. With either, a window is mirrored, and a little turned,
	zoomed and shifted. Default *strong*; *paper*.

	For scenes, *paper* is flip, sharpness, brightness and contrast. *strong* adds
	zoom from 0.43 to 1.45, a slight tilt, colour, gamma, blur and noise, and aims
	three crops in five at a class, rare ones as often as common ones. The default is
	*strong*, and *none* for *segnet*.

*--backgrounds* _DATASET_
	Pictures without hands, which replace the background of half the samples. Some
	are enlarged and dyed nearly like the skin, some get the hand's shadow, and a few
	are shown with no hand at all.

## Schedule

*--steps* _N_, *--epochs* _X_
	The length of the whole run, in batches or in passes over the input
	(default 5 epochs; 50). A scene model takes 3000 steps, and *segnet* 10000.

*--segmenter-steps* _N_
	How many of the steps train the segmenter alone (default a fifth).

*--occlusion-steps* _N_
	How many then train the occlusion net alone, shown the true hand (default 0).
	The paper has no such stage; its steps cost half as much as joint ones.

*--batch* _N_
	Samples in a step (default 16; for a scene model 6, and for *segnet* 4).

*--seed* _N_
	Decides the first weights, the order, augmentation and dropout.

## Optimiser

*--optimiser* sgd|adamw|muon
	Default *muon*; *sgd*, as for *segnet*. The first two are as in PyTorch, with AdamW's second
	moment at 0.99. *muon* orthogonalises the momentum of each filter bank, which
	learns more from each sample, and leaves the other weights to AdamW.

*--rate* _X_, *--momentum* _X_, *--weight-decay* _X_
	Defaults 0.005, 0.9 and 0.03; 0.01, 0.9 and 0.0005. The paper gives no rate.
	*segnet* takes 0.001.

*--clip-norm* _X_
	Scale down a gradient longer than this; 0 never does (default 1; 0).

*--warm-up* _N_
	Steps of rising rate, up to a fifth of a stage (default 100; 0).

## Losses of a hand model

Each but the last is a mean over pixels, and a weight of 0 turns it off. The segmenter's
cross-entropy has weight 1. The occlusion net sees the picture blended with green
by the segmenter's probability, so its losses train the segmenter too.

*--deep-loss* _X_
	The cross-entropy of each coarser output (default 0.2).

*--focus-loss* _X_, *--focus-alpha* _X_
	The progressively focusing cross-entropy of Eq. 3 (default 0.2), and its
	alpha (default 0.4), by which the overlap comes to count for more. With
	alpha and *--overlap-weight* at 0, it is a plain cross-entropy.

*--overlap-weight* _X_
	In both of those, a pixel where hand and object overlap counts 1 + _X_ times
	from the first step (default 8; 0).

*--smooth-loss* _X_
	The squared angle between predicted and true edges, of Eq. 4 and 5 (default
	1/30). Pixels where either has no edge are left out.

*--parts-loss* _X_
	For *light* and *mobile*: the cross-entropy of naming the hand's parts, in samples with a
	*parts* layer, as *grabar-synth*(1) writes (default 1). Telling the palm's side
	from the back is most of telling what is in front.

*--dice-loss* _X_
	One less the soft Dice score, of the hand for the segmenter and of the overlap
	for the occlusion net (default 0.3; 0). It makes a small hand, or a fingertip in
	front, count as much as a large one.

## For scene models

*--class-names* _LIST_
	The classes in the order of their ids: *camvid*, *paper*, or
	_NAME_[=_CATEGORY_],... or a file of those, as in *grabar-compose*(1). The model
	carries them. The default is the samples' *class_table*, or else the classes of
	*--init*. With neither, the ids are their own names, and all are simple.

*--categories* _CLASS_=_CATEGORY_,...
	Move these classes to another category.

*--ignore* _ID_
	Leave this id out of the loss and the scores. The default is 11 for CamVid's
	classes, and that of *--init* for its own.

*--class-weights* _W_,...
	A weight for each class. The default is median frequency: the median of the
	classes' frequencies over the class's own, which is its share of the pixels of the
	samples that have it. Only the ratios matter.

*--balance* _X_
	Raise the weights to this power (default 1). Full weights find the most of rare
	classes, and draw them too wide; about 0.3 gives a better mIoU.

*--crop* _N_
	The side of a crop, at the model's scale (default 320; for *segnet* 360). It is
	kept within *--size*, and rounded down to a multiple of 32 (8).

## Other files

For *-o my.safetensors* these are *my.log.jsonl*, *my.curves.png* and
*my.checkpoint*.

*--log* _PATH_
	JSON Lines, at most about 500. A line has *step*, *stage*, *rate*,
	*step_seconds*, and the means since the line before of *loss* and its terms
	*hand*, *deep*, *focus*, *smooth*, *parts* and *dice*. After a validation it
	also has *val_hand_iou* and *val_odsc*. A scene model has *fine* and *coarse*, and
	*val_miou* and *val_accuracy*.

*--plot* _PATH_
	A PNG of those curves, redrawn with each checkpoint.

*--checkpoint-every* _SECONDS_
	Default 60. SIGINT and SIGTERM also save one, and then exit 1.

The options for input are in *grabar*(1).

# RESUMING

Repeat the command with *--resume*. With the same *-j* on the same machine, the
model is the one that an unbroken run would have made, byte for byte. A change of
options or of the samples' keys is refused by name. The checkpoint is removed
once the model is written.

A loss that is not finite ends the run with status 1, and leaves the last
checkpoint, whose weights gave a finite one. It is a safetensors file with the
arrays *weights* and *moments*, and is meant for the release that wrote it.

# EXAMPLES

```
grabar-synth -n 20000 | grabar-train -o my.safetensors
grabar-train synthetic/ --real image=photos,hand=masks --val held-out/ -o my.safetensors
grabar-train labelled/ --init hand --steps 500 -o tuned.safetensors
grabar-train synthetic/ --real labelled/ --arch paper -o paper.safetensors
grabar-train --task scene --image train/ --classes trainannot/ --class-names camvid \\
	--val image=val,classes=valannot -o street.safetensors
grabar-train labelled/ --init scene --class-names paper --steps 500 -o park.safetensors
```

# SEE ALSO

*grabar*(1), *grabar-synth*(1), *grabar-infer*(1), *grabar-model*(1),
*grabar-models*(7), *grabar-cluster*(7)
