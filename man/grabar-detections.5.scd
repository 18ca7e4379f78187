grabar-detections(5)

# NAME

grabar-detections - files of detections and of true boxes

# DESCRIPTION

*grabar-timeline*(1), *grabar-pano*(1) and *grabar-view*(1) read boxes in the same
way, and share the options below. The format is told from the contents. Where it
leaves a convention open, the command stops and names the option that settles it.

A _record_ is what a file says of one picture or one moment. Pixels count from the
top left corner of the upright picture, after any EXIF rotation. A file with no scores
scores every box 1; one with only some is refused.

# OPTIONS

*--detections*, *--truth* _PATH_
	A file, a pipe, a folder, or *own* for the samples' JSON.

*--min-confidence* _N_
	Leave out lower detections. By default all count.

*--label* _NAME_
	Keep only this label; repeat it for more.

*--max-gap* _SECONDS_
	How far a frame may be from its timed record. The default is the median interval
	between records, kept within 0.05 to 1. With a row for each box it is three quarters
	of that interval, and at most 1.

*--log-start* _SECONDS_
	Add this to the time of every timed record. Beside dated detections, truth in seconds
	stays as it is.

*--skip-difficult*
	Ignore the objects that Pascal VOC calls difficult. By default they count.

*--names*, *--truth-names* _FILE_
	The names of numbered classes: one on each line from class 0, the *names* of a
	YAML or JSON file, or the *categories* of a COCO file.

*--same-classes*
	The detector numbers its classes as the truth does.

*--box*, *--truth-box* *xywh*|*xyxy*|*cxcywh*
	The four numbers are a corner and a size, two corners, or a centre and a size.
	This also overrides the usual reading of YOLO, MOT and COCO.

*--units*, *--truth-units* *pixels*|*relative*
	Relative numbers run from 0 to 1 across the frame. It is asked for if no box of a
	file reaches past 2 and its format does not say.

*--score-column* *2*|*6*
	In rows of six, the score follows the class, or the box.

*--first-frame*, *--truth-first-frame* _N_
	The file's number for a clip's first frame: by default 1 in MOT, and else 0.

*--time-unit* *s*|*ms*|*us*|*ns*
	Of a numeric *timestamp* or *time*. It is asked for if a timestamp is too small to
	be a date.

With two detectors, *--names* may be given for each, and the rest apply to both. If
their conventions differ, convert one with *grabar-timeline --export*.

# FORMATS

*ARPOV*
	An array of *timestamp* and *values*, each value with *xyxyn*, *confidence* and
	*label*. Its truth has *frame*, *text_prompt*, and *box*: a list of corners in pixels.

*COCO*
	A dataset, or a list of results. One with no *bbox* gets the box around its
	*segmentation*, and the area of an RLE. Results take their pictures and
	categories from a COCO truth. *area* and *iscrowd* are read from the truth. Any id
	may be 0, and a list may be empty. A second category of one name gets its id added.

*JSON Lines*
	A record on each line, or in an array. See JSON.

*YOLO*
	A folder with a _.txt_ for each picture, and a row for each box: a class, a relative
	centre and size, and perhaps a score. The class may be a name. A _classes.txt_,
	_labels.txt_ or _obj.names_ in the folder names the classes.

	The score's column is asked for, unless one reading puts scores outside 0 to 1, or
	puts boxes far outside the frame while the other keeps all within it. *--box* is
	asked for if the rows are in pixels, or cannot be centres. Polygons are refused.

*Pascal VOC*, *LabelMe*
	A folder with an _.xml_ or a _.json_ for each picture, paired by its own stem. VOC's
	numbers are taken as they stand, and a *score* or *confidence* element is read.

*CVAT*
	XML 1.1, of images or of a video's tracks. In CVAT and LabelMe a shape with an inside
	gives the box around it, and points and lines are left out.

*MOT*
	Rows of frame, id, left, top, width, height and score, taken as they stand. In the
	truth a score of 0 marks a box to ignore. The label is *person*, unless rows of nine
	have other classes in their eighth column; class 1 is then the first of the names.

*CSV*
	A table (*grabar-table*(5)) with a heading, whose columns have the names under JSON.

Labels that differ between two files only in the case of ASCII letters
are one label.

# JSON

This is what *grabar-timeline --export* writes, one line for each frame:

```
{"key": "walk/000012", "clip": "walk", "frame": 12, "time": 0.8, "detections":
  [{"label": "cup", "score": 0.9, "xyxy": [310, 120, 390, 230]}]}
```

A record needs one way to find its frame. It holds a list of boxes, or is a box itself.
Keys may be in any letter case, and others are passed over. An object may hold the whole
log as its *frames*; its own name and time are then passed over too.

*key*, *image*, *file_name*, *filename*, *image_path*; *image_id*
	The picture.

*frame*, *frame_id*, *frame_index*, *frame_idx*, *frame_number*; *clip*
	The frame, and the clip of a file that has several.

*time*, *timestamp*
	Seconds into the clip; or a date, as ISO 8601 (UTC unless it has a zone) or as a number of
	any unit since 1970.

*detections*, *boxes*, *objects*, *predictions*, *values*
	The list. The picture's *width* and *height* may stand beside it.

*label*, *name*, *class_name*; *class*, *class_id*, *cls*, *category*, *category_id*
	A name counts before a number. With neither, the label is *object*.

*score*, *confidence*, *conf*; *track*, *track_id*; *iscrowd*, *ignored*, *area*
	All optional.

*xyxy*, *xyxyn*
	Two corners; the second is relative.

*bbox*, *box*, *xywh*, *xywhn*
	Tools disagree about these, so they need *--box*, unless *bbox* has COCO's
	*category_id* beside it. *box* may also be an object of the following.

*x1 y1 x2 y2*, *xmin ymin xmax ymax*, *left top right bottom*, *left top width height*, *cx cy w h*
	A box as four members. *x y w h* needs *--box*.

A sample's JSON holds such lists as *detections* and *true_boxes*.
*grabar-timeline --samples* puts them there, and *own* reads them.

# PAIRING

*By name*
	A picture pairs with the frame of its stem; folders in the name decide between equal
	stems. Results with no COCO truth pair with the number that ends the stem. A size in
	the file that is not the frame's is an error.

	A video's frames have no names, so the number that ends a picture's name is its frame.
	*--first-frame* is asked for, unless one is 0, the names are CVAT's _frame_000123_, or
	the last is the count of the frames.

*By number*
	*--first-frame* is asked for if the file has no frame 0 and ends one past the clip, or
	starts at 1 as the MOT file beside it does, or has frames 1 to 10 while only part of
	the clip is read by order. With *--frame-from name* it is asked for MOT too, unless the names
	start at 0, or all are read and they start at 1.

*By time*
	Each frame takes the nearest record within *--max-gap*, so the output of a slow
	detector stands for several frames. Dated records start the clip at their first; dated
	truth that overlaps them keeps to their clock. Loose frames need *--fps*.

Where a loose frame's name and its order give different numbers, as with _000240.png_
and _000270.png_, *--frame-from* is asked for.

*Many clips*
	A folder holds a file for each clip, with the clip's stem: _walk.jsonl_ for _walk.mp4_.
	MOT's _CLIP/det/det.txt_ and _CLIP/gt/gt.txt_ are found too, and the other files are
	then left alone. A clip with no file of detections is an error.

*Frames with no record*
	In YOLO, MOT, COCO results and other files with a row for each box, such a frame has
	nothing on it; timed rows must then be over three quarters of their interval away.
	In the rest the file says nothing of it: the detector gave no output, or
	the truth is unknown. These frames are counted on standard error. A file that pairs
	with no frame of a whole input is an error.

*Classes*
	If only one side has names, or neither has and there are several classes, the order is
	asked for.

# LIMITS

[[ Frames, and records of one source
:[ 4,194,304
|  Frames between records, with no _INPUT_
:  500,000, and 100 more for each record
|  Labels
:  10,000, of 1,000 bytes each
|  Boxes of one frame
:  10,000
|  Boxes of one source
:  268,435,456
|  One file
:  16 GiB
|  Nesting of XML
:  256 deep

# SEE ALSO

*grabar*(1), *grabar-timeline*(1), *grabar-pano*(1), *grabar-view*(1), *grabar-sample*(5)
