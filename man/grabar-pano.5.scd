grabar-pano(5)

# NAME

grabar-pano - the report of a panorama

# DESCRIPTION

A JSON object of at most 1 GiB. *grabar-pano*(1) writes it, and reads it back with
*--alignment*. Later releases read every earlier *version*. They may add keys without
raising it, so ignore those that you do not know.

*format*, *version*
	*"grabar-pano"* and 1.

*clip*
	The clip's name.

*base*
	The base frame's index in *frames*.

*motion*
	*"rotation"* for a camera that mostly turns, or *"plane"* for one that moves
	before a flat scene.

*camera*
	The base frame's *width*, *height*, *fx*, *fy*, *cx* and *cy*, as in
	*grabar-camera*(5). An estimated focal length means little if the camera hardly
	turned.

*error*
	The median distance between matched points once they are aligned, in pixels.

*canvas*
	The picture; see below. It is not read back.

*frames*
	Every frame, in the order of the input.

# FRAMES

*key*, *frame*, *time*, *stem*
	As in *grabar-sample*(5). The last two are there only if they are known.

*width*, *height*
	Its size, or 0 if it could not be read.

*used*
	Whether it is drawn. To redraw without a frame, set this to *false*; any frame
	with a homography can be set to *true*.

*status*, *reason*
	One of the words below, and the same for people. A used frame's reason is *null*.

*homography*
	Nine numbers, row by row, from this frame's pixels to the base frame's, or *null*
	if it was dropped. As in OpenCV, (0, 0) is the centre of the top left pixel. The
	last number is 1 or -1, and the third coordinate of a mapped point is negative if
	the point lies behind the base camera. One that scales a used frame over 1000 times is
	refused.

*outline*
	Of a used frame: its border as [x, y] points of the picture, clockwise from the top
	left. In a full circle they may run past a side. It is not read back.

[[ *status*
:[ *Meaning*
|  used
:  It is in the panorama
|  skipped
:  It is no key frame, but has a homography
|  unreadable
:  It could not be decoded, with *--keep-going*
|  featureless
:  It has too little detail to match
|  unmatched
:  It overlaps no other frame
|  apart
:  It overlaps others, but none that is joined to the base
|  stretched, flipped, twisted
:  A filter dropped it

# CANVAS

*projection*, *width*, *height*
	*"planar"*, *"cylindrical"* or *"spherical"*, and the picture's size, without any strip
	that a legend adds under it.

*scale*
	Under 1 if the picture was scaled down to fit *--megapixels*.

*wraps*
	Whether it is a full circle, whose right side goes on at the left.

*field_of_view*
	Across and down, in degrees, before any cropping.

*to_ray*, *radius*, *origin*
	These place a frame's pixel _p_ in the picture, where (0, 0) is the top left corner:

```
(x, y, z) = to_ray * homography * (p.x, p.y, 1)
planar:       (u, v) = (x / z, y / z)
cylindrical:  (u, v) = (atan2(x, z), y / hypot(x, z))
spherical:    (u, v) = (atan2(x, z), atan2(y, hypot(x, z)))
point = origin + radius * (u, v)
```

# DETECTIONS

*--detections* adds *detections*, and *--truth* adds *truth*. Each is an object of three
lists. Points are on the picture, from its top left corner; in a full circle, a box's corners
stay beside its centre and may lie past a side.

*labels*
	*name* and *color*.

*boxes*
	*key*, *frame*, *label*, *confidence*, four *corners* clockwise from the top left,
	*centroid*, the index of its *trail*, and the *distance* from the box before it there, or
	null.

*trails*
	*label*, the count of its *boxes*, its *first* and *last* frames, the *distance* along it,
	and the *shift* straight from end to end.

# SEE ALSO

*grabar-pano*(1), *grabar-sample*(5), *grabar-camera*(5)
