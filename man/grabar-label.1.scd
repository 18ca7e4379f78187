grabar-label(1)

# NAME

grabar-label - turn real photos into labelled tuples

# SYNOPSIS

*grabar-label* *--joints* _PATH_ [_OPTION_...] [_INPUT_...]++
*grabar-label* *--sensor* *raw*|*filtered* [_OPTION_...] [_INPUT_...]++
*grabar-label* *--annotations* _PATH_ [_OPTION_...] [_INPUT_...]++
*grabar-label* *--edit* [_OPTION_...] _FOLDER_

# DESCRIPTION

Makes each sample a tuple of *image*, *object*, *hand* and *mask*, from one source:
hand landmarks, a depth sensor, annotation files, or an editor in the browser.
*grabar*(1) describes the input, the output and the common options.

A label is never replaced without *--force*, though the editor may go on with its own.
A sample that has the layer to be made is passed on as it is. One that the source has
nothing for is skipped. Both are counted on standard error, and a run that labels
nothing fails, unless it is a shard.

Each label is recorded in the sample's JSON, under *label*:

[[ *source*
:< *joints*, *depth*, *labelme*, *coco*, *cvat*, *painted* or *editor*
|  *hand*, *object*
:  where those layers came from, such as *given*, *drawn* or *predicted*
|  *method*, *layer*
:  the *--sensor*; the layer that annotations were made into
|  *classes*
:  the id of each label that was drawn
|  *start*
:  what the editor started from: *model*, *pred* or *label*
|  *previous*
:  what *label* held before

# OPTIONS

*--as* *mask*|*hand*|*classes*|*pred*
	The layer to make. The default is *mask*, or *hand* for an annotated sample
	with no object. *hand* and *classes* are for *--annotations*, and *pred* is for
	*--sensor*.

*-m*, *--model* _MODEL_
	The model that predicts what a sample lacks, and helps *--joints* to cut out a hand.
	It is loaded only if it is needed. The default is *hand*.

# FROM HAND LANDMARKS

*--joints* _PATH_
	Fit grabar's hand to each photo's 21 landmarks, put an object in its grip, and
	snap the boundary to the photo's edges. A sample with *object* and
	*object-depth* keeps that object. Poses that hold nothing are skipped.
	*grabar-joints*(5) has the files, the method and its accuracy.

*--per-photo* _N_
	Try up to 64 objects in each grip. The tuples are keyed _KEY_, _KEY_+2 and so
	on, and share the JSON field *photo*: use *grabar-data split --by photo*.

*--objects* _NAME_,..., *--mesh* _FILE_, *--mesh-size* _METRES_
	What to put in the grip, as in *grabar-synth*(1).

*--open-hands*
	Rest the object on an open hand, instead of skipping it.

*--camera* _CAMERA_, *--fov* _DEGREES_
	The camera, for landmarks that name none; see *grabar-camera*(5).

# FROM DEPTH

*--sensor* *raw*|*filtered*
	The paper's baselines DS and DSP. The hand is in front where *depth* is known
	and less than *object-depth*; the two must be registered to the image.
	*filtered* then applies the median and the closing of *grabar-infer*(1).

	The whole hand is the sample's *hand*, or else its *pred-hand*, or else the
	model's. With *--as pred*, ODSC therefore scores the sensor alone, but the IoUs
	also reflect that outline.

# FROM ANNOTATIONS

*--annotations* _PATH_
	A LabelMe, COCO or CVAT file, or a folder of LabelMe files or of painted masks.
	They pair with samples by the picture's name, without its extension; one path
	must end with the whole of the other. The sizes must agree.

	With no input, and no pipe on standard input, LabelMe's files give the photos
	too.

*--labels* _NAME_=_MEANING_,...
	What the labels mean, in any letter case. Once some are named, the shapes of
	the others are left out, and listed. The meaning *skip* leaves one out too.

*--class-names* _LIST_
	With *--as classes*, the classes from 0: a file with a name on each line, such as
	LabelMe's _labels.txt_, or a list as in *grabar-compose*(1). A meaning in *--labels*
	may then be one of these names.

## Hands and masks

A label that is one of these meanings needs no *--labels*. Later shapes cover earlier
ones.

[[ *hand*
:< the hand, where it is seen
|  *object*
:  the object, where it is seen; a hand drawn earlier is behind it there
|  *hidden*
:  the hand, where it is behind the object
|  *background*
:  nothing: it cuts a hole

A sample's own *hand* is kept, and the shapes only decide where it is in front.
Otherwise *hand* is drawn. If none of it was drawn as behind the object, the part
there is taken from *pred-hand* or the model, and recorded as *completed*. To import
whole hands alone, use *--as hand*. A sample with no *object* gets the drawn one, as a
silhouette.

## Classes

A meaning is an id from 0 to 255. With neither option, the ids are COCO's own (plus 1
if 0 is not background), CVAT's labels in their order from 1, LabelMe's in the order
of their names from 1, or a painted mask's values. *\_\_ignore\_\_* is 255. Pixels
under no shape are 0, or what *--labels \_background\_=*_ID_ says. With a list that is no
file and does not start with _background_, they are 255.

## Formats

LabelMe
	Polygons, rectangles, oriented rectangles, circles, lines, line strips, points
	and masks. The pixels are those of LabelMe's exports with Pillow 13: lines are
	10 pixels wide and points 11. Older versions of Pillow differ by a few pixels
	at some corners.

COCO
	Polygons, and RLE both plain and compressed, with the pixels of pycocotools. As
	there, an object's polygons are joined: a hole is made by RLE, or by an outline
	that runs in round it. A box with no segmentation is an error. A bare list of
	results pairs by the last number in a key, and its labels are category ids. The
	file is parsed an annotation at a time.

CVAT
	XML 1.1, for images or for video: polygons, boxes and ellipses, also rotated, and
	masks, in their *z_order*. Lines, points, skeletons and cuboids have no area, and
	are passed over. Tracks pair by a sample's *frame*, or else by the last number
	in its key.

Painted masks
	One picture for each photo. Any one value or colour, on black or on a clear
	layer, is the hand. Otherwise the labels are its values or colours, as in
	*--labels '1=object,2=hand'* or *--labels '#804080=3'*, and all but 0 and
	black must be named.

The limits are 16 GiB a file, 10,000 labels, 100,000 points a shape, and coordinates
of a million pixels.

# IN THE BROWSER

*--edit*
	Print the address of an editor for _FOLDER_, and serve it until Ctrl-C. Each
	sample starts from its own label, or else its *pred*, or else the model's
	prediction. Every stroke is saved in the folder at once, with all of the sample's
	labels. If a kill interrupts that, other commands refuse the folder until the editor has
	been started again. A sample that is only looked at is not written.

	To go on another day, give the same command: the samples that are left come
	first, and what was painted before can be painted further. A label or a *hand*
	from another source can be seen, but is changed only with *--force*. A save is
	refused if another window or program has changed the label since it was shown.

*--order* *doubt*|*name*
	With *doubt*, the default, the least certain samples come first. Doubt is the
	share of the overlap that the model, or *pred-prob*, expects to be labelled
	wrong. Finding it runs the model on every sample that is left, before the editor opens.

*--port* _N_
	The server's port. The default is any free one. From another machine, forward
	the same port: *ssh -L 8000:127.0.0.1:8000*.

The object is shown half transparent. Where it meets the hand, orange is the hand in
front and blue the object in front, and the tools paint only there. The whole hand has
a mode of its own, which is all there is for a sample with no object. *?* lists every
key; these are the main ones:

[[ *B*, *P*, *F*
:< brush; polygon; a fill that stops at the photo's edges
|  *1*, *2*, right button
:  paint the hand, the object, or the other of the two
|  *[*, *]*
:  the brush's size, or the strength of edge that stops the fill
|  *O*, *H*
:  edit the overlap, or the whole hand
|  *V*, *D*
:  show the bare photo, or where the model has doubts
|  wheel, *Space*, *Z*, *0*
:  zoom; drag to pan; zoom to the work; the whole photo
|  *Ctrl+Z*, *Ctrl+Y*
:  undo and redo
|  *Enter*, arrows
:  accept and go on; move among the samples

The server listens on 127.0.0.1 alone, and answers only requests that name it as their
host and carry the random token in its address. The page loads nothing from the
network. A sample with a link that leads out of the folder is a bad one, and no label
is written through a link. Pictures may have up to 33 million pixels.

# EXAMPLES

Make four tuples from each photo of an empty hand, and correct the doubtful ones:

	grabar-label photos/ --joints joints/ --per-photo 4 -o real/++
grabar-label --edit real/ --force

Score a depth camera, whose frames are in millimetres, against the true masks:

	grabar-label take/ --sensor filtered --depth-scale 0.001 --as pred | grabar-odsc

Import hands from COCO, and scene classes from LabelMe:

	grabar-label photos/ --annotations coco.json --labels 'left hand=hand' -o hands/++
grabar-label street/ --annotations street/ --as classes --class-names labels.txt -o scenes/

# SEE ALSO

*grabar*(1), *grabar-joints*(5), *grabar-sample*(5), *grabar-train*(1)
