grabar-timeline(1)

# NAME

grabar-timeline - show where a detector fails, frame by frame

# SYNOPSIS

*grabar-timeline* [_OPTION_...] [_INPUT_...] [*--detections* _PATH_] [*--truth* _PATH_]

# DESCRIPTION

Compares a detector's boxes with the truth. It prints a table with a row for each label,
COCO's figures, and the worst stretches of video. Without truth it gives confidence,
events, distances and the least steady stretches.

*grabar-detections*(5) describes the files, *--detections*, *--truth* and their
conventions. *grabar*(1) describes the input and the common options.

_INPUT_ gives the frames' names, times and sizes; a video is not decoded. With no _INPUT_,
a pipe on standard input gives them, as *grabar*(1) says of the layer options. With neither,
or with *--size*, the frames are those that the files speak of. Timed
records are then one frame each, unless *--fps* is given. With no *--detections*, the
boxes are those in the samples' JSON.

# MEASURES

A frame is _judged_ if its truth is known. Where the detector gave no output, its truth
is missed. For each frame and label:

*confidence*
	The highest score.

*TP*, *FP*, *FN*
	From the highest score down, each detection takes the free true box that it overlaps
	most, if their IoU reaches *--iou*. Detections left over are false positives, and true
	boxes false negatives. A detection on a crowd or an ignored box is neither.

*TN*
	The label has no detection and no true box. Every label of the files counts.

*IoU*
	The mean over the true boxes: with its match, or else with the detection that overlaps
	it most. It is 0 if only one side has the label.

*distance*
	How far the centres of its boxes moved since they were last seen, in pixels of the
	panorama that *grabar-pano*(1) draws by default. Each box continues the nearest free
	trail of its label.

The table sums the counts and distances, and averages confidence and IoU.

*Events* count the detector's outputs, each at its nearest frame, and start anew with each
clip. A label is *new* at its first output, a *duplicate* wherever it has several boxes,
and *missing* after *--missing-after* outputs without it.

The *worst stretch* is the run of frames whose faults, in sum, most exceed the mean. Each
next one is the worst of what is left. Faults are FP and FN, or without truth the boxes
that each output gains or loses. Give its range to *grabar-pano --frames*; with
several clips it counts within the clip named.

*COCO's figures* are those of pycocotools for boxes, with its handling of crowds and ties,
over the judged frames. *--min-confidence* and *--iou* do not change them. A figure with no
truth to measure is -1. Those by size are null if the boxes are relative and a frame's size
is unknown. Unlike pycocotools, an annotation with the id 0 can be matched, and results for
a picture that the truth lacks are left out with a note.

# OPTIONS

*--iou* _N_
	The least IoU of a true positive. The default is 0.5.

*--missing-after* _N_
	The default is 10.

*--stretches* _N_, *--stretch-length* _N_
	The most stretches to list, and the most frames in one: by default 10 and 150.

*--alignment* _PATH_
	A report of *grabar-pano*(1) for some or all of these frames. It removes the camera's
	motion, and so gives distances.

*--size* _N_|_WxH_
	The frames' size, when none are named and the files do not give it.

*--json*, *--summary*
	Print JSON; with *--summary*, without *frames* and *events*.

*--csv* _PATH_
	Write a row for each frame and label: key, frame, time, output, label, detections,
	confidence, iou, truths, tp, fp, fn, tn, distance and events. A frame that is not judged
	has only the labels with a box or an event, or else one row with none. Text that starts
	with = + - or @ gets an apostrophe before it, so that spreadsheets do not run it.

*-o*, *--output* _PATH_
	Draw the events, the stretches, the measures of the 60 commonest labels and the outcomes,
	as a PNG or a JPEG. Frames that share a column show their mean, or their longest distance.

*--export*, *--export-truth* _PATH_
	Write the boxes of each frame: a COCO dataset for _.json_, or JSON Lines for _.jsonl_.
	*--export-truth* needs no detections.

*--samples* _PATH_
	Write the input, as a folder or a tar, with the boxes in each sample's JSON. *--keep* and
	*--force* apply to it.

*--csv*, *--export* (as JSON Lines) and *--samples* take *-* for standard output, in place
of the table.

# JSON

What is not known is null.

*count*, *judged*
	Of frames.

*detections*, *truth*
	*path*, *format*, *records*, *unpaired_records*, *silent_frames* and *max_gap*.

*coco*
	*AP*, *AP50*, *AP75*, *APsmall*, *APmedium*, *APlarge*, *AR1*, *AR10*, *AR100*,
	*ARsmall*, *ARmedium* and *ARlarge*.

*all*, *labels*
	*frames* with a detection, *detections*, *confidence*, *truths*, *iou*, *tp*, *fp*, *fn*,
	*tn*, *precision*, *recall*, *ap*, *new*, *duplicate*, *missing* and *distance*. Each of
	the labels has its *name* and *color* too.

*stretches*
	*frames*, the range; *clip*; *first* and *last*, as frames; *start* and *end*, as times;
	*faults*, *fp*, *fn*, and the *label* with most faults.

*trails*
	With *--alignment*; see *grabar-pano*(5).

*events*
	*key*, *frame*, *time*, *kind*, *label*, and the *count* of its boxes or of the outputs
	without it.

*frames*
	*key*, *frame*, *time*, whether the detector gave an *output*, the *gap* in seconds to a
	timed record, *detections*, *tp*, *fp*, *fn* and *tn*. Under *labels*, each that has a box
	has *detections* and *confidence*; if judged, *iou*, *truths*, *tp*, *fp* and *fn*; and with
	an alignment, *distance*.

# EXAMPLES

Find the worst stretch, and look at it:

```
worst=$(grabar-timeline headset.mp4 --detections detic.json --truth boxes.json \\
    -o timeline.png --json | jq -r '.stretches[0].frames')
grabar-pano headset.mp4 --frames "$worst" --detections detic.json -o pano.png
```

Score COCO results:

```
grabar-timeline --detections results.json --truth instances.json --json --summary
```

Convert YOLO's labels to COCO:

```
grabar-timeline photos/ --truth labels/ --truth-names data.yaml --export-truth coco.json
```

# SEE ALSO

*grabar*(1), *grabar-detections*(5), *grabar-pano*(1), *grabar-view*(1),
*grabar-detectors*(7)
