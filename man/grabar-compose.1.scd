grabar-compose(1)

# NAME

grabar-compose - blend the virtual object into the frame

# SYNOPSIS

*grabar-compose* [_OPTION_...] [_INPUT_...]

# DESCRIPTION

Lays each sample's *object* over its *image*, leaves out the part that the hand or
the scene hides, and adds the result as the layer *composite*. With *-o* _FILE_.png or
*-o* _FILE_.mp4 it writes that layer as a picture or a video. *grabar*(1)
describes the input, the output and the common options.

The object keeps its own outline, from its alpha. The hand's edge is softened on
the hand's side, so no background shows round the fingers. The object's
outermost pixels follow those further in, so a mask that misses the outline by a
pixel leaves no line across a finger.

An object that is only a silhouette (solid white, or a picture of two levels
with no alpha) is painted blue, with a smoothed outline.

# OPTIONS

*--method* _METHOD_
	What decides who is in front. By default it is *occlusion* for a sample with
	*pred* or *pred-prob*, and else *visibility* for one with classes, or with
	*depth* and no *hand*. Any of the outdoor options chooses *visibility* too.

	*occlusion*: the layer *pred-prob* (grey, the probability from
	0 to 255 that the hand is what is seen) if the sample has it and *--pred* is
	not given, and else *pred*.

	*over*: the object always hides the hand.

	*under*: the hand, from *pred-hand*, always hides the object.

	*transparent*: the object is see-through where it meets *pred-hand*.

	*depth*: whatever is nearer, by *depth* and *object-depth*. Where either is
	unknown, the object is shown.

	*visibility*: outdoors, solid things that are nearer hide the object, and foliage
	leaves it faintly visible.

	*alpha*: outdoors, it is as transparent as the scene is likely to be nearer.

	*bistable*: like *visibility*, but foliage is multiplied or screened with it.

*--truth*
	Use the true *mask*, *hand* or *classes* in place of the prediction.

*--softness* _PIXELS_
	The sigma of the hand's edge, 0 to 50; 0 follows the mask exactly. The
	default is 0.8 for frames up to 512x512, and grows to 2.25 at 1920x1080.
	Outdoors it is 0.5.

*--opacity* _X_
	Of the object over the hand with *--method transparent*, 0 to 1. The default
	is 0.5.

*--color* _RRGGBB_
	Paint the object in one colour.

*--video*
	Write the composites to standard output as a video, each at once, for *ffplay*(1)
	or *ffmpeg*(1). It is uncompressed PNG in IVF, with the frames' times.

# OUTDOORS

*visibility*, *alpha* and *bistable* need *depth* and *object-depth*, both z or both
range. They use *pred-classes* with its *uncertainty*, or else *classes*, and
*back-flow* if it is there. With no classes, everything that has a depth is solid. They
add the layer *foreground-prob*. *grabar-blending*(7) explains the method and these
settings.

Each class is in one of three categories:

[[ *Category*
:[ *Meaning*
:[ *camvid*
:[ *paper*
|  background
:  Never hides the object
:  sky, road, pavement
:  grass, ground, road, sky, unknown
|  simple
:  Solid
:  building, pole, sign, car, pedestrian, bicyclist
:  building, car, tree trunk
|  complex
:  Full of gaps
:  tree, fence
:  tree

The table comes in the samples' JSON, from the model or from *grabar-synth*(1). Ids past
its end are background. In your own table, sidewalk, terrain, floor, water, parking, void,
unlabeled, unlabelled and background are background too; vegetation, foliage, bush, hedge
and plant are complex; and any other name is simple. Letter case does not count.

*--class-names* camvid|paper|_NAME_[=_CATEGORY_],...
	The classes in the order of their ids, for samples with no table or to replace
	theirs. *camvid* is sky, building, pole, road, pavement, tree, sign, fence, car,
	pedestrian, bicyclist. *paper* is building, grass, car, ground, road, sky, tree,
	tree trunk, unknown. This option and the next also take a file, with an item a line.

*--categories* _CLASS_=_CATEGORY_,...
	Move these classes, given by name or id: *fence=simple*.

*--visibility* _CATEGORY_=_F1_,_F2_,_B1_,_B2_
	How visible the object should be where a thing of this category is in front of it
	(_F_) and behind it (_B_), when the class is sure (1) and in doubt (2), from 0 to 16.
	It may be repeated. The defaults are *background=10,10,10,10*,
	*simple=0.0005,0.001,5,4* and *complex=1.5,1,4,2.5*. A category hides the object only
	if _F1_ is below _B1_. *bistable* uses _F1_ and _B1_ alone.

*--opaque* _V_
	From this visibility on, the object is opaque. The default is 3.2. At 100, every target
	is met as the paper has it, and what is behind the object may show through.

*--prior* _CATEGORY_=_P_
	The probability that a thing is in front, if no part of it has a depth. It may be
	repeated. The defaults are *simple=0.1* and *complex=0.4*.

*--spread* _METRES_
	The gap in depth that makes it 73% sure who is in front. The default is 5% of the
	object's depth; the paper has 1.

*--smoothing* _PIXELS_
	The reach of the edge-aware filter, 0 to 200. The default is 8 at 1024x512, and grows
	with the frame.

*--steadiness* _X_
	The share of the frame before, in a clip, 0 to 0.9. The default is 0.6. Frames more
	than four apart are not mixed, nor are those whose *back-flow* leads to another frame.

# 360 FRAMES

*--camera* _CAMERA_
	Give *360* if the samples have no *camera*, so that the outdoor filters wrap at the
	seam.

*--view* _YAW_,_PITCH_,_FOV_|_FILE_
	Show what a headset sees, in degrees: turned right from the middle of the frame, then
	up, with 5 to 175 across the view's longer side. The outdoor
	methods find the foreground on the sphere and blend in the view; the others blend first.

	The sample becomes that of the view. Its *image*, *object*, *camera*, *pose* and
	*camera_pose* are turned, and the other layers that grabar knows, such as depth and flow,
	are dropped. A frame with no *camera* counts as 360 if it is twice as wide as high.

*--view-size* _N_|_WxH_
	Up to 8192 a side. The default is half as wide as the frame, in the shape 4:3.

*--view-fov* _DEGREES_
	For poses that give none. The default is 90.

A _FILE_ of head poses, up to 64 MiB, has _YAW_,_PITCH_,_FOV_ on a line for each *frame*
from 0. Or its first line names its columns, in any order:

```
time,yaw,pitch,roll
0.0,20,0,0
1.5,45,10,-3
```

*yaw* is required, and *pitch*, *roll* (clockwise), *fov*, and *time* or *frame* are
optional. Other columns, such as *yaw_rate*, are ignored. *grabar-table*(5) gives the
units and the forms of a table. Poses are interpolated
the short way round, at each sample's own *time* or *frame*; a sample with no *frame*
counts by its place in the input, before *--frames* selects.
A sample outside the table is an error, with half a second's grace for a *time*.

A KITTI or TUM file (*grabar-poses*(5)) does too. Its rotations are the head's in the 360
camera's space, its positions are ignored, and its times count from its first line.

# EXAMPLES

Put a can in a photographed hand:

	grabar-infer --image photo.jpg --object can.png | grabar-compose -o grabbed.png

See what synthetic tuples should look like:

	grabar-synth -n 20 | grabar-compose --truth --keep composite -o true/

Use a depth camera's frames, stored in millimetres:

	grabar-compose take/ --method depth --depth-scale 0.001 -o depth.mp4

Follow a passenger's head through a 360 drive:

	grabar-synth --scene street --camera 360 | grabar-compose --view head.csv -o bus.mp4

# SEE ALSO

*grabar*(1), *grabar-infer*(1), *grabar-sample*(5), *grabar-outdoor*(7),
*grabar-blending*(7)
