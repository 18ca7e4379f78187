grabar-flow(1)

# NAME

grabar-flow - add the optical flow between the frames of a clip

# SYNOPSIS

*grabar-flow* [_OPTION_...] [_INPUT_...]

# DESCRIPTION

Adds *flow*, the motion of each pixel to the next frame, and *back-flow*, that to
the previous one; see *grabar-sample*(5). A clip's last frame has no *flow*, and its
first no *back-flow*. A folder, an archive or a list of frames is a clip, also when it
comes down a pipe with others. It is an error if no clip has two frames.

A sample is written once the next has been read. *grabar*(1) describes the input,
the output and the common options. The result does not depend on *-j*.

# OPTIONS

*--direction* *both*|*forward*|*backward*
	Which layers to add. One takes a little over half the time of both.

*--picture*
	Add the layer *flow-picture*, in Middlebury's colours: white is rest, red is
	right, yellow down, sky blue left and violet up. *-o* _FILE_.mp4 writes it as a
	video. A frame with only *back-flow* shows that, reversed.

*--full* _PIXELS_
	Draw the picture with full colour at this length; longer motion is darker. By
	default 95% of the first frame's pixels stay within it, and it holds for the
	clip.

*--camera* _CAMERA_, *--fov* _DEGREES_
	See *grabar-camera*(5). Only *--camera 360*, or such a *camera* in the samples,
	makes a difference: the left and right edges then meet, and a vector may point
	across them.

# TV-L1

*--paper*
	The settings of Roxas et al. (2018), in the last column below, with *--plain*.
	The options that follow still replace them.

*--plain*
	Zach's method with nothing added: steps 1, 2 and 4 below are left out, and
	brightness is compared as it is.

*--lambda* _X_, *--theta* _X_, *--tau* _X_
	The weight of the data against smoothness, for intensities of 0 to 1; the
	coupling of the two; and the time step, at most 0.25.

*--scale* _X_, *--levels* _N_
	The pyramid's ratio, 0.25 to 0.9, and how many levels are solved. None has a
	side under 8 pixels.

*--warps* _N_, *--iterations* _N_
	On each level, and in each warp.

[[ *Option*
:[ *Default*
:[ *Paper*
|  --lambda
:  160
:  100
|  --theta
:  0.3
:  0.3
|  --tau
:  0.25
:  0.25
|  --scale
:  0.5
:  0.5
|  --levels
:  to half the size of the matches: 3 at 1024x512
:  6
|  --warps
:  2 at full size, 3 at half, 4 below
:  1; the paper does not say
|  --iterations
:  12; 24 below half size
:  115

# METHOD

. Patches of gradients, 3 pixels apart, are matched both ways by PatchMatch, from the
  top of the pyramid down to half size, or to 200,000 pixels if that is less.
. A match is kept if it stands out, if the reverse one agrees, and if it has company.
  Other places get the affine motion of the matches near them, so ground that leaves
  the frame keeps its motion.
. TV-L1 (Zach, Pock and Bischof 2007) refines that on each level. It compares a high
  pass of the brightness, which changes of light hardly touch.
. Flow is smoothed less across the picture's edges. On each level, a pixel beside a
  step in the flow tries its neighbours' motion, and a median follows each warp.

# ACCURACY

The default settings were chosen on synthetic scenes. *grabar-performance*(7) has their
errors on Middlebury and KITTI, and their speed.

# LIMITS

A frame has at most 33,554,432 pixels, and the frames of a clip have one size. It
takes about 150 bytes a pixel, however long the clip.

Every pixel gets a vector. Where the other frame does not show it, or nothing has
texture, that is a guess from its surroundings. Things narrower than about 8 pixels
tend to move with what is behind them, and near the poles of a 360 frame large
motion is lost.

# EXAMPLES

```
grabar-flow a.png b.png --direction forward --keep flow -o pair/
grabar-flow ride.mp4 --camera 360 -o colours.mp4
grabar-flow drive/ --paper | grabar-depth --poses poses.txt --camera calib.txt -o deep/
```

# SEE ALSO

*grabar*(1), *grabar-depth*(1), *grabar-sample*(5)
