grabar-model(5)

# NAME

grabar-model - model files, their architectures, and ONNX exports

# THE FILE

A model is a safetensors file, which PyTorch and NumPy read through the
*safetensors* package. Its metadata, all text, is:

*format_version*
	1.

*task*
	hand or scene.

*architecture*
	light or mobile; or paper for hands, or segnet for scenes.

*gc*, *de*
	off, if the occlusion net lacks global context or detail enhancement. Optional.

*size*
	The side of the squares that it was trained on, 32 to 1024. A scene model scales
	each frame to the area of such a square.

*classes*
	JSON. For a hand model, the names of each net's classes, in order; it is there for
	other programs. For a scene model, a *class_table* as in *grabar-sample*(5).

*ignore*
	The class id that a scene model's training left out. Optional.

*recipe*
	JSON: how it was trained. Optional.

Tensors are named _NET_._LAYER_.weight and _NET_._LAYER_.bias, where _NET_ is
*hand*, *occlusion* or *scene*, and *grabar-model info* lists the layers. A batch norm
also has running_mean and running_var. They have
PyTorch's shapes: (out, in, height, width) for a filter, and one dimension for
the rest. Each may be F32, F16 or BF16; grabar computes in 32 bits.

A file is refused if it is cut short, or if a tensor is missing, unknown, of
another shape or not finite. The limits are 16 GiB, and 16 MiB of header.

# HAND ARCHITECTURES

A hand model has two nets, after Tang et al., _GrabAR: Occlusion-aware Grabbing
Virtual Objects in AR_. Both take any size. _tests/parity/twin.py_ in the source
has them as PyTorch modules that load a model file.

## Parts

A _block_ is a convolution (*conv*), GroupNorm with epsilon 1e-5 (*norm*) and
LeakyReLU 0.2. Convolutions are 3x3 unless stated, and pad each side with
dilation × floor((kernel − 1) / 2) zeros. To _enlarge_ is to resize bilinearly,
with half-pixel centres, to the size of the skip that comes next.
In the name of a layer, *N* is its stage, from 1.

_Global context_ (*contextN*) scores each position with a 1x1 convolution
(*scores*), and averages the features by a softmax over the scores. That pixel
passes through a 1x1 convolution to a quarter of the channels, rounded up to a
multiple of 16 (*squeeze*), LayerNorm, ReLU and a 1x1 convolution back
(*expand*), and is added to every position. All three have a bias.

_Detail enhancement_ multiplies a skip by the enlarged 2 − 1.5 × _p_, where _p_
is the largest class probability of the previous stage's head. The first stage
has none.

## light

Both nets are one U shape. Blocks have 4 groups and no bias.

. Five blocks of stride 2 (*down1* to *down5*) go to 16, 16, 48, 64 and 96
  channels in the segmenter, and to 16, 32, 64, 96 and 96 in the occlusion net.
  One residual block, _x_ + block(_x_), follows the second (*down2a*), and two
  follow each later one. Each level's last result is its skip.
. Four stages return to half size. Each enlarges, applies a block to the
  skip's channels (*upN*), adds the skip and applies another block
  (*mergeN*), which in the last stage is 1x1.
. A head (*headN.logits*) is a 1x1 convolution with a bias. The last
  stage's logits are enlarged to the input's size.

The segmenter has global context before its first stage, and only the last head.
The occlusion net has global context before its first three stages, detail
enhancement, and a head on every stage. For training, one more head on its third
stage (*parts.logits*) names the hand's 14 parts.

The segmenter looks at the whole frame, and then both nets look at a window in
which the hand has a usual size and direction. A small net learns that far sooner
than every size and direction, and a distant hand gets all of its pixels.

## mobile

*light*, with another segmenter. Its encoder (*encoder.\**) is MobileNetV4-Conv-Small
(Qin et al., 2024) up to *blocks.3.5*, under timm's names. Each batch norm is a
scale (*weight*) and a shift (*bias*) that ignore the batch, and the first layer
takes colours in [−1, 1]. In training, the layers before *blocks.2* stay as they
are, and the rest of the encoder takes AdamW at 0.04 of the rate.

A 1x1 block (*skipN*, from 0) brings each of its five levels, coarsest first, to
96, 64, 32, 16 and 16 channels. The coarsest has global context. Four stages and a
head follow, as in *light*.

## paper

Blocks have a bias and 32 groups, or 16 at 16 channels. The _middle_ is three
blocks with dilations 2, 4 and 2. A head is a block, dropout of 0.1 in training,
and a 1x1 convolution with a bias (*logits*).

The segmenter has a block to 32 channels (*down0*), blocks of stride 2 to 64,
128 and 256, and the middle. Three times it then adds the skip of its own size,
enlarges, and applies a block with plain ReLU, to 128, 64 and 32 channels. It
adds the first skip and ends in a head of 32 channels.

The occlusion net has a block to 16 channels (*down0*), blocks of stride 2 to 32
(3x3), 64 and 128 (4x4), 256 and 512 (5x5), and the middle. Each of five stages
enlarges, halves the channels by a convolution without bias (*upN*), adds the
skip with detail enhancement, applies a block (*mergeN*) and has a head of 16
channels. The first three begin with global context.

# SCENE ARCHITECTURES

A scene model has one net, which takes any size. _tests/parity/scene_twin.py_ in the
source has the three as PyTorch modules. Here a _block_ is a convolution (*conv*), batch
norm with epsilon 1e-5 and momentum 0.1 (*norm*), and ReLU. _N_ is a layer's level, at
which the picture has been halved _N_ times.

## light

. Five blocks of stride 2 (*downN*) go to 16, 32, 64, 96 and 96 channels. A residual
  block follows each from level 3 (*nearN*), and one of dilation 2 from level 4
  (*farN*). No block has a bias.
. From level 5 back to level 2, a 1x1 block (*skipN*) brings the encoder's features to
  96, 96, 64 and 32 channels. The coarser result, if any, is enlarged, passed through a
  block to those channels (*upN*) and added. Another block follows (*mergeN*).
. Dropout of 0.1 and a 1x1 convolution with a bias (*logits*) end it, at a quarter of
  the input's size.

The loss is that of the logits enlarged to half the input's size, and a quarter each
of their own and of a head on level 4 (*coarse_logits*).

## mobile

*light*, with the encoder of the *mobile* hand model, which here learns at 0.015 of the
rate.

## segnet

Bayesian SegNet-Basic (Kendall, Badrinarayanan and Cipolla, 2015). The input is taken back to 0..255,
and through local response normalisation (size 5, alpha 1e-4, beta 0.75). Four 7x7
blocks to 64 channels, with a bias (*encode1* to *encode4*), are each followed by a
2x2 max-pool that rounds the size up. Four times, the result is unpooled to the places
of those maxima and passes through a like block without ReLU (*decode4* to *decode1*).
A 1x1 convolution (*logits*) ends it. Dropout of 0.5 follows the last two pools,
*decode4* and *decode3*.

## Inference

. Resize the frame, with a triangle filter, to a width of *size* × sqrt(_W_ / _H_), and
  likewise the height. Each is rounded to a multiple of 32, or of 8 for *segnet*. A 360
  frame gains 64 columns from its other end on each side.
. Average the softmax over the samples of dropout. In a 360 frame, the two views of the
  columns near the seam are blended, each fading towards its own edge.
. Enlarge the logarithm of that mean to the frame, bilinearly, and take its softmax.

# ONNX

*grabar-model export* writes opset 13, with one float input, *input*, and one
float output, *logits*. Both are (batch, channels, height, width), of one size; but
a *light* or *mobile* scene model's logits have a quarter of the input's sides. The
metadata has *net*, *architecture*, *size* and *recipe*, and a scene model's *classes*.
Dropout is left out, as by *grabar-infer --samples 1*.

[[ *Net*
:[ *Input channels*
:[ *Logits*
|  hand
:  R, G, B
:  background, hand
|  occlusion
:  matted R, G, B; painted R, G, B
:  background, object, hand
|  scene
:  R, G, B
:  one for each class

For a hand model, these steps give what *grabar-infer --no-refine* does for a _W_×_H_ photo and the alpha of
the object. A pixel is _covered_ where that alpha is at least 128, and every
colour is scaled as _level_ / 127.5 − 1. A net's _margin_ is its last logit less
the one before, kept within ±16.

. Resize the frame, with a triangle filter. The width is _z_ × *size* ×
  sqrt(_W_ / _H_), rounded to a multiple of 32 and kept from 32 to 4 × *size*;
  likewise the height. _z_ is 1.4, but for *paper* it is 1, and a square
  frame becomes *size*×*size*.
. Run the segmenter, and resize its margin bilinearly to _W_×_H_.
. Except for *paper*: find the window (below), and resample it to *size*×*size*,
  with grey 128 beyond the frame. Run the segmenter on that. Blend its margin into
  the frame's, by a share that rises from 0 at the window's border by 0.1 for each
  hundredth of its side, up to 0.75.
. Let _p_ be the segmenter's last probability of hand, and bring the alpha to the
  same view. _Matted_ is _p_ × picture + (1 − _p_) × green, where green is
  (78, 178, 119). _Painted_ is blue, (0, 4, 118), where covered, and matted
  elsewhere. Run the occlusion net on the two, and bring its margin back to the
  frame. Outside the window it is negative.
. The _hand_ is where the segmenter's margin is not negative, filtered. To filter
  a mask is to take a 7x7 median and then a 3x3 closing; in a frame of another
  area than 320x320, a side _n_ becomes 2 × floor(_n_ × sqrt(_W_ × _H_) / 640) + 1.
. The _front_ is the covered hand where the occlusion net's margin is not
  negative, filtered. In the median, pixels that are not covered hand count as yes
  where (_x_ + 3 _y_) mod 7 < 3, and they are cleared before the closing.
. A pixel shows the hand if it is in the hand, and uncovered or in the front.
  Else it shows the object if covered, and else the background.

The window comes from the hand's pixels, sampled on a lattice about 96 across:

. The _focus_ is those that are covered, or all if none is.
. Put a disc on the focus's mean, with 1 / 0.36 times the hand's area. Four times,
  take the hand's pixels in the disc, give it 1 / 0.36 times their area, and move
  it half way between their mean and the focus's.
. The window is the square round that disc. Its bottom faces the mean of the
  hand's pixels within two radii. It grows, if it must, to reach 1.12 times as far
  as the focus does.

_scripts/benchmarks/peers/photo.py_ in the source does this with ONNX Runtime and
OpenCV.

By default the segmenter's margin is also refined before it is judged. The frame is
cut into square cells, about 64 across. In the 3x3 cells round each, _F_ and _B_ are
the mean colours where the margin is over 1.5 and under −1.5. If both exist, a pixel
of colour _I_ gains 8 (_I_ − (_F_ + _B_) / 2)·(_F_ − _B_) / (|_F_ − _B_|² + 1600),
kept within ±4.

# SEE ALSO

*grabar-model*(1), *grabar-infer*(1), *grabar-train*(1), *grabar-models*(7)
