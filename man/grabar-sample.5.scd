grabar-sample(5)

# NAME

grabar-sample - samples, and the folders, archives and streams that hold them

# DESCRIPTION

A sample is a key and its layers. Each layer is a file, _KEY_._LAYER_._EXTENSION_.
A command decodes only the layers that it uses, and passes on all the others,
including those that it does not know.

# LAYERS

The layers of one sample have one size. *grabar-image*(5) lists the picture formats.

*image*
	The camera frame.

*object*
	The whole virtual object, RGBA; it covers the pixels with an alpha of 128 or
	more. An opaque picture of two levels is a silhouette, and the brighter level
	is the object. Any other picture without alpha is an error. So is an object on
	a solid ground that would be taken for part of it, unless the JSON has a *pose*.

*hand*, *pred-hand*
	The whole hand and bare forearm, true and predicted: 0 or 255. Any one value
	or colour on black reads the same, and so does a cut-out on a clear ground. Soft
	edges are cut at 128.

*mask*, *pred*
	The occlusion, true and predicted: 0 background, 1 object, 2 hand. See MASKS.

*pred-prob*
	The soft form of *pred*; see *grabar-infer*(1). Replacing *pred* with *--pred*
	drops it.

*classes*, *pred-classes*, *uncertainty*
	Scene class ids, their prediction, and its uncertainty, 0 to 1 as 0 to 255.

*parts*
	Optional, and speeds up training. 0 is not hand, or unknown. The outer sides of
	the arm, the palm, the thumb, the index finger's first link, the rest of it, the
	other fingers' first links and the rest of those are 1, 3, 5 and so on to 13.
	The palm's side of each is one more.

*depth*, *object-depth*
	Metres, as PFM; 0, infinity and NaN are unknown. A grey PNG needs
	*--depth-scale*, and is passed on as PFM.

*foreground-prob*
	The probability, 0 to 1 as 0 to 255, that the scene is nearer than the object. It holds
	only on and near the object.

*flow*, *back-flow*
	How many pixels right and down each pixel has moved in the next frame, and in the
	previous one, as a Middlebury _.flo_ file. A value over 10^9 is unknown.

*flow-picture*
	The flow in colours; see *grabar-flow*(1).

*composite*, *true-composite*
	The blended frame, and what it should be.

# MASKS

grabar writes *mask* and *pred* with a palette: black, blue (#0072b2) for the object
and orange (#e69f00) for the hand. It also reads those colours as RGB, the indices
0/1/2 of any coloured palette, and grey 0/1/2 or 0/128/255. Other values need
*--mask-values* or *--pred-values*.

A mask of only 0 and 1, or only 0 and 255, may be a binary mask. It is read as three
classes only if another mask of its set has the third value. In a pipe or a
compressed archive that must be an earlier one, or else the mask must account for
all of the sample's *object*.

A *mask* contradicts *hand* or *object* where it shows one outside its whole shape,
or background inside it. A rough edge is allowed: a band 2 pixels wide, and 2 more
for each 128 pixels of the longer side, and beyond that one pixel in 2000.

# JSON

_KEY_.json is an object in UTF-8. It is passed on byte for byte unless a command
sets a field; the other fields then keep their values.

*object*, *grasp*
	What *grabar-synth*(1) rendered.

*clip*, *frame*, *time*
	The clip's name, the frame's number from 0, and its time in seconds. They are
	the source's own, whatever *--frames* selects. A number names a clip as text does.

*camera*, *pose*, *camera_pose*
	See *grabar-camera*(5).

*class_table*, *pred_class_table*
	The classes of *classes* and of *pred-classes*, in the order of their ids, such as
	*[{"name": "sky", "category": "background"}, "car"]*. *grabar-compose*(1) explains
	the categories, and those that a bare name gets.

*flow_frame*, *back_flow_frame*
	The *frame* that each flow leads to. Without them, it is the next number and the
	previous one.

*pred_model*
	A fingerprint of the weights that *grabar-infer*(1) last predicted with.

*ignored_class*
	The id of *classes* that the predicting model's training left out, and that
	*grabar-odsc*(1) does too.

*markers*, *tracking*, *tracked_pose*, *held*, *controls*, *events*
	See *grabar-track*(1) and *grabar-object*(5).

*detections*, *true_boxes*
	See *grabar-detections*(5).

*label*, *photo*
	How its label was made, and from which photo; see *grabar-label*(1).

*video*, *video_bytes*
	The video that the frame came from, for its sound, and its size.

*frame_source*, *frame_order*
	Which input a loose picture is from, if there were several, and its place there, if
	*--frames* skipped some. A later command makes its *clip* and *frame* of these.

*stem*
	The name that a loose frame had before *--clip*, to pair layers by.

Samples get shared, so the path of a video or a mesh is kept only if it was given as one
below the current folder. Of any other the file's name is kept, with as many folders as
tell it from the command's other meshes.

# KEYS

A key is any text. A slash in it is a subfolder, as in a clip's _NAME_/000123.
WebDataset cuts a name at its first dot, so a key's dots are written as *%2E*, and
a *%* that would be mistaken for such an escape as *%25*. Names with plain dots, such
as _take.2.image.png_, are read too. In Python, the key is
*name.replace("%2E", ".").replace("%25", "%")*.

# FOLDERS

A folder is read in the natural order of its keys. Hidden files and files of no
sample are left out. If no file is named _KEY_.image._EXTENSION_, a picture with no
layer in its name is the *image* of the sample that its stem names. A folder of such
frames is read without its subfolders, unless one of them is a clip that grabar stored.

grabar writes each sample's JSON last, even an empty one. *--resume* takes a sample
with a JSON file as finished. Until then that file is called _.new-KEY.json_, and the
sample is not read. Samples that are to replace others wait in _.replacement_, and
_.writing_ holds the locks of the folder's writers. _.unsaved_ lists the renames of a save
that the editor has begun.

# ARCHIVES AND STREAMS

Both are tars in the WebDataset convention, and tars that were joined with *cat*(1)
are read whole. In a pipe the files of a sample must be together, as
*tar --sort=name* leaves them. An archive that is named as an input may be in any order;
it is read in its own order if each sample's files are together, and else in natural
order. Links, and members that point outside the archive, are refused.

WebDataset's usual fields, such as _KEY_.cls, _KEY_.txt and _KEY_.npy, are layers that pass
through. _KEY_.jpg or _KEY_.png is the *image*, and a sample may have only one of the two.
Beside other fields it keeps its name in a tar, while a folder gets _KEY_.image.jpg. A
sample needs a picture, or else two fields of which one is a class or an array, so a
_README.txt_ is left out. Pictures such as _take.1.png_ and _take.2.png_, with digits or
capitals after the first dot, are separate frames in a tar that is named as an input. So are
_a.left.png_ and _a.right.png_ in a zip, or in a tar where such files lie apart.

grabar's own tars have these properties:

- They start with a pax global header, which other tools skip, with the comment
  *grabar samples:* _N_. _N_ is how many samples to expect, -1 if that is unknown, or
  -2 for a live stream, of which each command then holds one sample at a time.
- A shard's comment goes on with *, shard* _I_/_N_. If other streams turn out to be joined
  to its input, a later comment *grabar shard:* _I_/_N_ corrects that. An empty shard has
  one empty member, _\_\_empty\_\__, which WebDataset skips.
- Each sample ends with its JSON and is written at once, so the next command need
  not wait for the one after it.
- Tar's closing blocks of zeros are written only on success. A stream without them
  is an error downstream, even if it ends between two samples.
- In a pipe, the first member from each of several inputs has the pax comment
  *grabar input:* _NAME_, which keeps their frames apart.
- In a pipe, new PNGs are not compressed. They are compressed when they are written
  to a file.

# LIMITS

[[ Key
:[ 1023 bytes; in a folder, the file system's limit on a name applies too
|  Layers of a sample
:  64
|  One layer's file
:  1 GiB
|  JSON
:  16 MiB, nested 1000 deep
|  A compressed archive, unpacked
:  500 times its size, or 128 MiB and 4 GiB of pictures, depth, flow and arrays
|  Keys checked for repeats in a stream
:  each against the first 1,048,576

Streaming takes the memory of two samples for each thread, and at most 32 MiB for
keys. A folder or an archive adds the list of its files.

# SEE ALSO

*grabar*(1), *grabar-data*(1), *grabar-image*(5)
