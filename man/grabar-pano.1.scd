grabar-pano(1)

# NAME

grabar-pano - stitch frames into a panorama

# SYNOPSIS

*grabar-pano* [_OPTION_...] [_INPUT_...] *-o* _PICTURE_ [*--report* _FILE_]

*grabar-pano* [_OPTION_...] _INPUT_... *-o* _FOLDER_

# DESCRIPTION

Makes one panorama of each clip: a video, a folder of frames or photos in any order,
or a list of pictures. The camera may turn, up to a full circle, or move before a
flat scene. Every dropped frame is named on standard error, with the reason; a long run
of them shares a line. If no two frames can be joined, it says why and writes nothing.

*grabar-pano*(5) describes the report. *grabar*(1) describes the input and the common
options. Here *--frames* counts within each _INPUT_, and loose frames need no *--clip*.

# ALIGNING

*--detector* *auto*|*orb*|*brisk*|*akaze*|*kaze*
	What finds the keypoints. *orb* (corners) is the quickest. *brisk* also locates
	its corners in scale, and is the weakest under blur. *akaze* (blobs) is slower,
	and steadier under blur. *kaze* is the slowest, and seldom better than *akaze*.
	*auto* is ORB, and then AKAZE for neighbours that ORB cannot join. A long clip is
	followed between its key frames with ORB in any case.

*--ratio* _N_
	A match must be nearer than this share of the second best. The default is 0.8.

*--ransac-threshold* _PIXELS_
	How far from the homography an inlier may be; the default is 3. Frames are
	matched at no more than 0.75 megapixels, or 0.25 in a long clip, and these are
	pixels at that size.

*--base* _N_
	The frame that the others are mapped to, counting the panorama's own frames
	from 0. The default is the median frame, or the nearest used one if that is
	dropped or the clip's length is not known ahead.

*--no-filter*
	Keep frames that would be stretched, flipped or twisted.

*--all-frames*
	Use every frame of a long clip, not only key frames.

*--camera* _CAMERA_, *--fov* _DEGREES_
	The focal length and the optical axis; see *grabar-camera*(5). They are
	estimated otherwise. Lens distortion is not corrected, and fisheye and 360
	cameras are refused.

*--alignment* _PATH_
	Redraw from a report, without matching. Frames are found by their file name's
	stem, or in a video by their key. For several panoramas it is the folder of
	their reports.

# DRAWING

*--projection* *auto*|*planar*|*cylindrical*|*spherical*
	*planar* is the base frame's own plane, and keeps lines straight. The other two
	have a level horizon. *auto* is planar for a flat scene or a view of up to 100
	degrees, cylindrical while the view stays within 65 degrees of the horizon, and
	else spherical.

	A turning camera's plane, and a cylinder, end 75 degrees from their middle. A
	view that points up or down by more than 40 degrees on average is tipped to
	face the middle, so someone who turns while looking at the floor gets a map of it.

*--blend* *seams*|*feather*|*median*|*opacity*
	*seams*, the default, cuts frames where they agree and blends each scale of
	detail across the cut. A moving thing is shown whole or not at all, where the
	overlap leaves room to cut around it.

	*feather* averages, and favours the middle of each frame.

	*median* removes whatever is in a place for under half of the frames that see it.

	*opacity* lays each frame see-through over the earlier ones, and so keeps
	everything that moves. It is the only blend that does not even out exposure and
	colour.

*--opacity* _N_
	Of each frame; the default is 0.5. It implies *--blend opacity*.

*--crop*
	Keep the largest rectangle that has no gap. Gaps are otherwise clear in a PNG,
	and black in a JPEG.

*--megapixels* _N_
	Scale a larger picture down to this size, before any of it is allocated. The
	default is 50, and the most is 268.

# DETECTIONS

*grabar-detections*(5) describes *--detections*, *--truth*, their conventions, and the
filters *--min-confidence* and *--label*. Each output of the detector is drawn once, by the
nearest of its frames that has a homography. The truth is dashed, or crosses. To change the
marks without matching again, use *--alignment*.

*--style* *boxes*|*centroids*|*arrows*
	Each box as it lies in the panorama, its centre, or arrows from centre to centre. Where
	a label has several boxes, each continues the nearest free trail.

*--highlight* _N_
	Outline this frame in white, counting as *--base* does.

*--no-legend*
	Leave out the labels' colours, which stand in a corner that has no mark. If there is
	none, they go in a strip that is added under the picture.

# OUTPUT

*-o*, *--output* _PATH_
	A _.png_, a _.jpg_, or a folder, which gets _NAME_.png and _NAME_.json for each
	clip. A second clip of one name is _NAME_-2. With no *-o*, a PNG goes to standard
	output, unless a report is asked for: then nothing is drawn.

*--report* _PATH_
	Write the report to this file, or the reports to this folder.

*--json*
	Print each report as one line.

*--window* _N_
	Make a panorama of every _N_ frames, named _NAME_-000240 by its first frame.
	Memory then does not grow with the video's length. A last window of one frame
	gives that frame. One that ends before *--base* or *--highlight* is made without
	that option.

*--shard* _I_/_N_
	Make part _I_ of the clips and windows. Give each shard the same arguments
	otherwise; together they write the same files as one run.

*--force*, *--resume*
	Replace the panoramas that the folder holds, or make only those that it lacks. They
	are replaced one by one, so after an interrupted *--force*, give it again.

*--keep-going*
	Drop a frame that cannot be read, instead of failing its clip. A clip that fails
	never stops the others. Either way the exit status is 1.

# METHOD

*Key frames*
	A clip of up to 24 frames uses them all. In a longer one, each frame is followed
	from the latest key frame, and so gets a homography too. Before their overlap
	falls under 70%, the sharpest recent frame becomes the next. A camera that comes
	back takes up an earlier key frame, and a still one adds them ever more seldom.

*Links*
	Each key frame is matched to its neighbour and to those that look most like it.
	Of rival motions, the one that spans most of the frame wins over a hand. Inliers are
	made exact on the pixels, and neighbours that fail are tried again as if seen from
	aside. The largest group of linked frames is chained to the base.

*Filters*
	These are from ARPOV (McGowan et al.). Frames are clustered by the singular values
	of K^-1 H K, with k-means and the elbow. One outside the base's cluster is
	_stretched_ if the largest value of the step to it is also over 1.6 times the
	least; so when all frames are good, none is dropped. Corners out of order, as
	seen from the frame that it is chained to, make it _flipped_ or _twisted_. A frame
	that is only scaled, cropped, or turned on its side is kept.

*Joint refinement*
	Levenberg-Marquardt fits all links at once, which closes loops. It fits both a
	rotation and a focal length for each frame, and free homographies. Those are kept
	if they fit clearly better and distort little. Otherwise each rotation is allowed
	to bend slightly, to take up parallax.

# LIMITS

A panorama has at most 1,048,576 frames, and 500 key frames. Past 256 MiB, key frames
are kept in a file under *TMPDIR*. Near things seen from a walking camera have no true
panorama: the picture is then a collage, and the report's *error* is high. Two scenes
that share one rigid, detailed thing over a third of the frame are taken to overlap.
Frames much under 100 pixels across are too small to match. A frame's alpha is ignored.

# EXAMPLES

```
grabar-pano photos/ -o pano.png --report pano.json
grabar-pano photos/ --alignment pano.json --blend median --crop -o empty.jpg
grabar-pano headset.mp4 --frames 240:390:30 --blend opacity -o stack.png
grabar-pano walks/*.mp4 --window 150 --shard 0/4 -o panoramas/
```

# SEE ALSO

*grabar*(1), *grabar-pano*(5), *grabar-camera*(5), *grabar-detections*(5),
*grabar-timeline*(1)
