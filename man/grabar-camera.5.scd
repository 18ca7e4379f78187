grabar-camera(5)

# NAME

grabar-camera - cameras, poses and markers

# SPACE

Lengths are metres. In a camera's frame x points right, y down and z forward.

Pixel positions are OpenCV's: the centre of the top left pixel is (0, 0), so the
middle of a 640x480 frame is (319.5, 239.5). That holds for _cx_ and _cy_, and for
the corners of markers.

# GIVING A CAMERA

A command takes *--camera* or *--fov*, or else each sample's own *camera*.

*--fov* _DEGREES_
	A perfect lens, with this field of view across the frame's longer side. A
	phone's main camera has about 65.

*--camera* '_FX FY CX CY_ [_WIDTH HEIGHT_]'
	Focal lengths and centre in pixels, and the size that they are for. The 9
	numbers of a camera matrix, or the 12 of a projection matrix with no rotation,
	do too. Spaces, commas, semicolons and brackets may part them.

*--camera 360*
	An equirectangular frame, twice as wide as high, with z at its middle. For a
	stretched one, give a file with *model*, *width* and *height*.

*--camera* _FILE_
	The same numbers, perhaps with their names or in a table (*grabar-table*(5)), or a
	calibration.

# CALIBRATION FILES

YAML, XML and JSON are read as OpenCV's FileStorage, ROS and Kalibr write them, up
to 16 MiB. The camera may lie inside other fields; a file with two is refused. In
a name, letter case, punctuation and a leading *camera* or *image* do not count.

[[ *Value*
:[ *Usual names*
|  Matrix
:  camera_matrix, K, M, mtx, intrinsics, intrinsic_matrix; or fx, fy, cx and cy
|  Size
:  image_width and image_height; or image_size or resolution, width first
|  Distortion
:  distortion_coefficients, dist_coeffs, distortion, dist, D; or k1, k2, p1, p2, k3
|  Model
:  distortion_model, camera_model, model; or fisheye_model: 1

KITTI's _calib.txt_ and _calib_cam_to_cam.txt_ give the lens that their rectified
projections share.

The models are OpenCV's:

*pinhole*, *plumb_bob*, *rational_polynomial*, *radtan*
	The default, with the first of k1 k2 p1 p2 k3 k4 k5 k6 s1 s2 s3 s4.

*fisheye*, *equidistant*
	With k1 k2 k3 k4. Four coefficients are a pinhole's unless the file names
	this model.

*equirectangular*
	With no numbers.

Another model, a tilted sensor, and a skew of over 0.1% are refused.

# FRAME SIZES

A calibration is scaled to frames of the same shape, to within a pixel. One for
another shape is refused, since the frame may be cropped or turned in a way that
cannot be known.

A calibration with no size is taken to be for the frames at hand. It is refused
if its centre is further than an eighth of the frame from their middle; add the
size then.

# IN A SAMPLE'S JSON

```
"camera": {"width": 640, "height": 480, "fx": 600, "fy": 600,
           "cx": 319.5, "cy": 239.5, "distortion": [-0.1, 0.02, 0, 0]},
"pose": [[1, 0, 0, 0], [0, -1, 0, 0], [0, 0, -1, 0.4], [0, 0, 0, 1]],
"markers": [{"id": 7, "corners": [[282, 202], [357, 202], [357, 277], [282, 277]]}]
```

*camera*
	Written as above, with *distortion* and *model* only where they are needed.
	Whatever a JSON calibration may hold is read.

*pose*
	The rows of the matrix from the object's frame to the camera's. The last may
	be left out, and the numbers may be one flat list.

*camera_pose*
	The same, from this sample's camera to the first camera of its clip. Without
	it, the camera is taken to stand still.

*markers*
	By rising id. The corners are those of the black square: top left, top right,
	bottom right and bottom left of the upright marker.

# MARKERS

The dictionaries are OpenCV's: *4x4*, *5x5*, *6x6* and *7x7*, each with *\_50*,
*\_100*, *\_250* or *\_1000*. Their codes are by Garrido-Jurado, Munoz-Salinas,
Madrid-Cuevas and Medina-Carnicer (2016), from OpenCV (Apache-2.0). A marker's frame
is OpenCV's too: x right, y up, and z out of its face.

To be found, a marker needs about two pixels a cell, all four sides in view, and a
lighter margin, best a cell wide. A mirrored picture shows no markers. Up to five
wrong bits are corrected, but only as many as leave a random pattern a chance of 1
in 1000: none for 4x4, and four for 6x6_250. Prefer 5x5 or more in clutter.

A printed PDF, SVG or PNG has the margin and states its true size. Print it at
100%, and measure the black square.

# TRACKING

A square fits two poses, which lean opposite ways. A track keeps to one, and
changes only when several frames together speak for the other. It is smoothed most
at rest and least in a quick move, from earlier frames alone. Through a dropout it
coasts to a halt, and after half a second it is lost.

_tests/marker/test_track.c_ simulates a 5 cm marker at 30 Hz, in 640x480 frames of
60 degrees, with corners 0.2 pixels out at random. These are root mean squares over
1,500 frames of each path, leaving out the first second of each clip. Each frame's own
best pose is in brackets.

[[ *Path*
:] *Error, mm*
:] *Degrees*
:] *Jitter, mm*
:] *Flips*
:] *Lag, ms*
|  At rest, 0.4 m
:  0.2 (1.2)
:  0.1 (0.6)
:  0.1 (2.0)
:  0 (0)
:  0
|  At rest, 1 m
:  0.7 (7.3)
:  0.2 (12.9)
:  0.2 (32.0)
:  0 (136)
:  0
|  Slow, 0.5 m
:  0.9 (1.9)
:  0.7 (1.9)
:  0.9 (5.2)
:  0 (2)
:  0
|  Halting, 0.6 m
:  1.5 (2.7)
:  0.8 (2.1)
:  1.6 (6.3)
:  0 (4)
:  1
|  Quick, 0.5 m
:  1.7 (1.9)
:  1.1 (1.5)
:  3.0 (4.3)
:  0 (0)
:  0
|  Through head-on, 0.8 m
:  2.0 (4.5)
:  1.3 (4.9)
:  1.5 (12.1)
:  0 (28)
:  9

Jitter is the error's change between frames, 10 cm above the marker. A flip is a
jump of over 25 degrees. A small or bent marker may start on the wrong pose, and
then flips once to the right one.

# SEE ALSO

*grabar-track*(1), *grabar-render*(1), *grabar-sample*(5)
