grabar-detectors(7)

# NAME

grabar-detectors - finding where an object detector fails, and why

# DESCRIPTION

One score for a whole video does not say what to fix. This guide goes from a detector's output
to the seconds in which it fails, and to a picture of what happened then. It needs a video,
_headset.mp4_, and the detector's output, _detic.json_, in any format of
*grabar-detections*(5). True boxes, _boxes.json_, are optional.

# 1. MEASURE

```
grabar-timeline headset.mp4 --detections detic.json --truth boxes.json
```

This prints a row for each label, and the worst stretches of the video. Where a file leaves a
convention open, such as pixels or fractions, the command names the option that settles it.
The other commands take the same options.

# 2. FIND THE MOMENT

```
grabar-view headset.mp4 --detections detic.json --truth boxes.json
```

Open the address that it prints. Press *Space*, and check that the boxes follow the objects.
If they all lead or lag, the log and the video do not start together: give *--log-start*.

Press *2* for the IoU of each label over time. A red row is a label that the detector does not
know. A red column is a moment when every label fails, often a fast turn of the head. Press *3*
to see whether the faults are false boxes or missed ones. Without truth, go by the confidence
(*1*) and the ticks: a run of orange and red ones is a label that flickers.

*W* selects the worst stretch, and then the next. Or drag across the chart to select your own.

# 3. SEE THE SCENE

Press *Enter* to stitch the range. All its detections now lie in one picture, with the camera's
motion taken out.

- With centroids (*C*), a still object is a tight cluster. A dot far from its cluster is a
  false detection. Click it to see its frame.
- With arrows (*A*), things that moved leave a trail. The distances (*4*) say how far, and
  when. If a jar that nobody touched has travelled, the detector took something else for it.
- *E* leaves only the false and the missed boxes.
- Raise *Confidence from* until the false boxes go, and see which right ones go with them.

If frames are dropped, *Frames* says why. Try a smaller step, a shorter range, or other
features.

# 4. COMPARE, AND SHARE

```
grabar-view headset.mp4 --detections detic.json --detections tuned.json \\
	--truth boxes.json
```

Each row and chart now has both detectors, and *D* shows one at a time. *Report* saves the page
as one file, with your panoramas. In a script, *-o report.html* does that for the worst
stretches, and *grabar-pano*(1) makes a picture for a paper:

```
grabar-pano headset.mp4 --frames 240:390:30 --detections detic.json \\
	--style arrows -o pano.png
```

# SEE ALSO

*grabar-view*(1), *grabar-timeline*(1), *grabar-pano*(1), *grabar-detections*(5)
