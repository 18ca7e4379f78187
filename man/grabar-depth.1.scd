grabar-depth(1)

# NAME

grabar-depth - add depth, from the frames of a moving camera

# SYNOPSIS

*grabar-depth* [_OPTION_...] [_INPUT_...]

# DESCRIPTION

Adds or replaces the layer *depth* of every frame, the first and the last too: metres
of z for a pinhole or fisheye camera, of range for a 360 one, and 0 where it is not
known. It sets *camera* and *camera_pose*, so *grabar-render --at* keeps an object
still in the world.

It needs the camera, and how far that moves: from one of *--poses*, *--speed* and
*--step*, or else from each sample's *camera_pose*.

It uses the samples' *flow* and *back-flow* where they join neighbouring frames, and
else computes them as *grabar-flow*(1) does. It passes *back-flow* on, for
*grabar-compose*(1). Where *pred-classes* shows a class named *sky*, the depth is 0.

Clips are as for *grabar-flow*(1), and nothing carries over from one to the next. A
sample is written once the next has been read. *grabar*(1) describes the input, the
output and the common options.

# OPTIONS

*--poses* _PATH_
	A KITTI or TUM file, or one of positions alone; see *grabar-poses*(5). For
	several clips, a folder with a _CLIP_.txt for each.

*--pose-start* _SECONDS_
	The time in that file at which the clip's *time* is 0.

*--exact-poses*
	Triangulate with the poses as they are, and do not check them.

*--speed* _METRES_, *--step* _METRES_
	The camera moves this far in each second, or in each of the source's frames.
	Depths are wrong by the same share as this is.

*--camera* _CAMERA_, *--fov* _DEGREES_
	See *grabar-camera*(5). KITTI's _calib.txt_ is read as it is.

*--fuse* _N_
	A depth averages about this many measurements, 4 by default. With 1, it comes
	from the two neighbouring frames alone.

*--tolerance* _SHARE_
	A depth whose expected error is more than this share of it is unknown. The
	default is 0.3.

# METHOD

*The move*
	The rotation and the direction of travel are fitted to up to 2,048 points of
	the flow, with weights that leave out moving things. Given only positions or a
	speed, that is the move, and *camera_pose* is the chain of such moves, which
	drifts slowly.

	A given pose is always what *camera_pose* says. For triangulating, the fit
	replaces its rotation and direction if it explains the flow clearly better, since
	a tenth of a degree spoils distant depths. If most fits are over 3 degrees of
	rotation or 30 of direction away, the poses are in other axes or for other frames,
	and the run fails.

*Triangulation*
	With the rotation removed, the range is _b_ sin _a'_ / sin(_a_ - _a'_). _b_ is the
	distance moved, and _a_ and _a'_ are the angles from the direction of travel to
	the point, in this frame and in the previous one. The next frame gives a second
	measurement.

	Each has an expected error. It grows towards the direction of travel, with the
	gap between the flow and its reverse, with motion that the camera's cannot
	explain, near the poles of a 360 frame, and the less the flow lines up the two
	frames' texture. There is none where 3 pixels less of parallax fit about as well.

*Fusion*
	A frame's inverse ranges are carried along the flow to the next frame, moved by
	the camera's advance, and averaged with the new ones by their errors.

# UNKNOWN DEPTH

These have no measurement: all that a standing camera sees, the few degrees round the
direction of travel, what is too far for the distance moved, blank surfaces, lines that
run the way the camera goes, the 15 degrees round a pole, and what neither neighbouring
frame shows. They keep the depth that was carried to them, if any. So a camera that
stops keeps its depths, for the things that stay still. For a slow camera,
*--frames ::4* or so makes the moves longer.

A pixel that looks just as it would if it were infinitely far is unknown too, whatever
its flow says. That keeps a roof's depth from the sky beside it.

The scene is taken to stand still. A thing that crosses the view is mostly unknown,
but one that moves along the camera's own line gets a wrong depth, or none: oncoming
cars seem nearer, and those ahead further.

The gaps in foliage, and a rim of a few pixels, may get the depth of what is in front;
so may sky there, without *pred-classes*. A row of like things, such as a fence's
posts, may be matched one out. On the street of *grabar-synth*(1) at 960x320, these
leave about 2% of the depths wrong by a factor of two, and more in smaller frames.

# ACCURACY

*grabar-performance*(7) has the errors against KITTI's LiDAR.

On a 360 frame, the ground just below a quick camera changes too much to be followed,
and is unknown.

# LIMITS

Frames are limited as in *grabar-flow*(1), and a clip has one lens. It takes about 210
bytes a pixel, and 80 a pose, however long the clip.

# EXAMPLES

```
grabar-depth drive/ --poses poses.txt --camera calib.txt --keep depth -o deep/
grabar-depth ride.mp4 --camera 360 --speed 5 | grabar-render temple --at 4,0,20 \\
	| grabar-compose -o mr.mp4
```

# SEE ALSO

*grabar*(1), *grabar-flow*(1), *grabar-poses*(5), *grabar-camera*(5), *grabar-compose*(1)
