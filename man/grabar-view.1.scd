grabar-view(1)

# NAME

grabar-view - a detector's timeline, video and panoramas, linked in a browser

# SYNOPSIS

*grabar-view* [_OPTION_...] [_INPUT_...] [*--detections* _PATH_] [*--truth* _PATH_]

# DESCRIPTION

Prints an address to open in a browser, and serves it until it is interrupted. The server
listens on 127.0.0.1 alone, and the page loads nothing from anywhere else.
*grabar-detectors*(7) walks through a session.

```
grabar-view headset.mp4 --detections detic.json --truth boxes.json
grabar-view headset.mp4 --detections old.jsonl --detections new.jsonl
grabar-view headset.mp4 --detections detic.json -o report.html
```

The input is one clip: a video, or frames as in *grabar*(1). The detections are read as in
*grabar-detections*(5), and measured as in *grabar-timeline*(1), with the same options. A
second *--detections* is compared with the first; the page calls them A and B. With none,
the boxes are those in the samples' JSON. Without truth there is no IoU, and the bars count
detections.

The address keeps the frame, the range, the zooms, the filters and the panorama. The part
after its # also works in a later run on the same clip. *?* lists the keys.

# THE PAGE

*The range slider*
	Drag its handles, or drag across the chart, to select frames. The wheel zooms; with
	Shift it pans. Ticks mark a label's first sighting (green), a label seen twice in a
	frame (orange) and one gone missing (red). Point at a tick to read it, and click to go
	there. The strip above shows the faults of the whole clip.

*Confidence*, *IoU*
	The summary matrix, with a row for each label. An IoU too low for a true positive is
	red. Where frames outnumber pixels, a column shows their mean, and is fainter the fewer
	of them have the label. Frames with no output, or no truth, are black.

*Classification*
	False and true positives and negatives, for each frame.

*Distance*
	How far each object moved in the panorama since it was last seen. A still object that
	seems to move was detected in the wrong place.

*The labels*
	The legend of every view. Click one to hide it, and double-click to see it alone. The
	figure beside it sums up the chart that is shown.

*The video*
	Each picture comes with its own boxes, by frame number. A false positive has a cross,
	and truth is dotted: white if it was found. With two detectors B is dashed. Playing
	loops within the range, and slows down rather than skip a frame. *V* swaps it with the
	panorama.

*The panorama*
	*Stitch* aligns the range as *grabar-pano*(1) does. The default step leaves at most 48
	frames. *Frames* lists them, with the reason for each that was dropped. Drag and use the
	wheel to look around, and click a mark to go to its frame. The video's frame is
	outlined and drawn in place. *Layers* lays the frames over each other, to keep what
	moves. Of the truth, only what was missed is marked.

	No control under *Show* stitches again. *Confidence from* applies to the video, the
	panorama and the distances; the other charts follow *--min-confidence*.

# OPTIONS

*--port* _N_
	The server's port. The default is any free one.

*-o*, *--output* _FILE_.html
	Write a report, and start no server. It is the same page in one file, which needs
	nothing else. It has the whole timeline, but cannot stitch. The *Report* button saves
	one too, with the panoramas that you made, and it opens as you left it.

*--panoramas* _N_
	How many panoramas *-o* makes, of the first detector's worst stretches; 3 by default.
	A clip of up to 300 frames is stitched whole as the first. One that fails is named and
	left out.

*--pictures* _N_
	How many frames a report shows besides those of its panoramas; 200 by default, at 800
	pixels. In a longer clip, half of them go to the worst stretches. The report's video
	steps through these frames alone.

# LIMITS

A panorama takes up to 400 frames and 12 megapixels, and the last 12 are kept. The video is
shown at up to 1920 pixels, and 96 MiB of its frames are kept.

A video file is not decoded beforehand, so a long one opens quickly. A jump decodes from the
key frame before it. A file that does not state its frames' times, such as an AVI with B
frames, is decoded once to count them, and from its start for each jump back. Input from a
pipe is first copied to *TMPDIR*.

# SEE ALSO

*grabar-detectors*(7), *grabar-timeline*(1), *grabar-pano*(1), *grabar-detections*(5)

The interface follows McGowan and others, "ARPOV: Expanding Visualization of Object Detection
in AR with Panoramic Mosaic Stitching".
