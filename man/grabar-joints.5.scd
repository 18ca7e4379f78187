grabar-joints(5)

# NAME

grabar-joints - hand landmarks, and the labels made from them

# DESCRIPTION

*--joints* gives *grabar-label*(1), *grabar-track*(1) and *grabar-synth*(1) one
hand for each picture, as 21 points in MediaPipe's order: the wrist, then four from
base to tip for each digit, thumb first. It names a file, a folder of .json, .jsonl,
.txt, .csv and .tsv files, or *own* for the JSON of each sample.

*grabar-mediapipe-joints*(1) writes them for photos, folders and videos:

```
pip install mediapipe==0.10.21
grabar-mediapipe-joints photos/ -o joints.jsonl
grabar-label photos/ --joints joints.jsonl --per-photo 4 -o tuples/
```

Where both hands show, give the script *--side left* or *--side right*.

# TEXT

An optional line *fx fy cx cy*, which is that picture's own camera, then *x y z*
for each joint in the camera's space: x right, y down, z forward. The unit is m, cm
or mm, and is told from the hand's size. A file holds one hand.

A heading (*grabar-table*(5)) may name *x*, *y* and *z* over a row for each joint, or
*x0* or *wrist_x* and so on over one row; and *fx*, *fy*, *cx* and *cy*, there or in a
table of their own. Joints may come in any order if the heading, or a column such as
*joint*, *name* or *id*, gives MediaPipe's names or numbers them from 0 or 1.

# JSON

A file holds one record, one on each line, or an array of them. A point is an
array of three numbers, or an object with *x*, *y* and *z*. Of a list of hands the
first is taken, and an empty list or null means that none was seen.

*joints*
	Points in the camera's space, as in a text file. *grabar-synth* writes these.

*hand_landmarks*
	Or MediaPipe's points, as shares of the frame. The hand's distance is then
	guessed from an adult's size. Also *landmarks* and *multi_hand_landmarks*.

*hand_world_landmarks*
	Optional: MediaPipe's points in metres, which steady the depths. Also
	*worldLandmarks* and *multi_hand_world_landmarks*.

*side*, *handedness*
	Optional: left or right, as the picture shows it. *multi_handedness* is read as
	MediaPipe's older interface means it, for a mirrored picture. Without any, the
	bend of the digits decides, which it cannot do well for a flat hand.

*camera*, *width*, *height*
	Optional: the camera as in *grabar-camera*(5), and the frame's size. Landmarks
	for a frame of another shape are refused.

*key*, *frame*
	Optional: which picture it is.

# PAIRING

A record belongs to the sample that its *key* names. Without one, the only record
of a file takes the file's stem, and each of several is a frame of the clip with
that stem: the one that *frame* gives, or else its place from 0. A file given alone
need not have the clip's name, and if it has one record, with no *key* or *frame*,
that serves every sample. A sample with no record takes that of its *photo*. Two
records for one picture are an error.

A file may have 1 GiB. Each record takes 600 bytes of memory.

# LABELS

*grabar-label --joints* works in these steps.

. The synthetic hand is fitted to the landmarks: its side, proportions and joint
  angles. Depths count for less than places in the picture. A fit that misses by
  8 mm, or lies mostly outside the *hand* layer, is skipped.
. A sample without *hand* gets one, cut from the photo by the colours on and round
  the fitted hand, by the guess of *--model*, and by the photo's edges.
. An object is settled in the grip. It must touch two digits and be held from
  opposite sides, and may sink 5.5 mm into the skin. A place where the label would
  be a guess, as on a second hand, is passed over. An open hand holds nothing,
  unless *--open-hands* lets the object rest on it.
. Depth decides front and back, and the boundary between them moves up to 5 mm to
  the photo's edges.

Where a photo's pixels are much finer than half a millimetre on the hand, the outlines
are found at that scale and enlarged. The object is drawn at the photo's own size.

A sample with *object* and *object-depth* keeps its object. A hand from MediaPipe
has no true distance, so it is slid along the line of sight until it holds that
object. This is the weakest case: check such labels with *--edit*.

The JSON gets *side*, and *label* with the *source* joints, *hand* (given or
photo), *object* (given or placed), *fit_error* in metres, and the *seed* of a
placed object. That object also adds *object-depth*, and *object*, *grasp*, *camera*
and *pose* as in *grabar-synth*(1).

# ACCURACY

Against the exact truth of 200 synthetic tuples, from
*build/tests/label/test_joints 200*. The noise has a deviation of 2 mm each way
across the picture and 8 mm in depth, and the side is not given.

[[ *Joints*
:[ *Hand*
:[ *Object*
:] *Labelled*
:] *ODSC*
:] *Hand IoU*
|  exact
:  given
:  given
:  199
:  0.983
:  1
|  noisy
:  given
:  given
:  200
:  0.953
:  1
|  noisy
:  photo
:  given
:  199
:  0.944
:  0.948
|  noisy
:  photo
:  placed
:  176
:  0.873
:  0.952

The synthetic hand is the one that is fitted, and the model was trained on its like, so
real hands will score lower.
MediaPipe's own errors are larger than that noise. Its labels round a given object
are rough, so check them in the editor of *grabar-label*(1).

# SEE ALSO

*grabar-label*(1), *grabar-synth*(1), *grabar-track*(1), *grabar-camera*(5)
