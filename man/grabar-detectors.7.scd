grabar-detectors(7)

# NAME

grabar-detectors - tutorial: find where an object detector fails, and why

# DESCRIPTION

One score for a whole video does not say what to fix. These steps go from a detector's output
to the seconds in which it fails, and to a picture of what happened then. They need no data:
run them in order, in an empty folder, with *jq*(1) installed.

# 1. GET A VIDEO AND ITS BOXES

Make a head's turn across a street with two markers in it, and blur frames 30 to 39 as a quick
turn would:

```
grabar-synth --scene street -n 1 --size 1280x360 --fov 100 -o street.png
grabar-track --print 1 -o 1.png
grabar-track --print 2 -o 2.png
ffmpeg -nostdin -v error -loop 1 -i street.png -i 1.png -i 2.png -lavfi '
    [1] scale=80:80 [a]; [2] scale=80:80 [b]; [0][a] overlay=440:90 [c];
    [c][b] overlay=720:200, crop=480:360:12*n:0' -frames:v 60 sharp.mp4
ffmpeg -nostdin -v error -i sharp.mp4 \\
    -vf "avgblur=9:sizeY=1:enable='between(n,30,39)'" headset.mp4
```

The detector is the marker finder of *grabar-track*(1). What it finds in the sharp video serves
as the truth:

```
detect() {
    grabar-track -q "$@" | tar xO --wildcards '*.json' | jq -c '{frame, detections:
        [.markers[] | {label: "marker \\(.id)", xyxy: (.corners[0] + .corners[2])}]}'
}
detect headset.mp4 >found.jsonl
detect sharp.mp4 >truth.jsonl
```

With your own video, skip this step. The boxes may be COCO, YOLO, MOT or any other format of
*grabar-detections*(5), and the truth is optional. Where a file leaves a convention open, such
as pixels or fractions, each command names the option that settles it.

# 2. MEASURE

```
grabar-timeline headset.mp4 --detections found.jsonl --truth truth.jsonl -o timeline.png
```

This prints a row for each label, COCO's figures, and the worst stretches. Here the precision
is 1 and the recall about 0.75, and the worst stretch is frames 30:39, where boxes are missed.
In _timeline.png_ it is red in both rows of IoU. A red column like that is a moment when every
label fails; a red row would be a label that the detector does not know.

# 3. SEE THE SCENE

```
grabar-pano headset.mp4 --frames 20:50:5 --detections found.jsonl \\
    --truth truth.jsonl -o pano.png
```

_pano.png_ joins seven frames from before the stretch to after it, with the camera's motion
taken out. Each marker's boxes lie on one another, so the markers stood still and the boxes
that were found are right. With *--style arrows*, whatever moved would leave a trail.

# 4. FIND THE CAUSE

```
grabar-view headset.mp4 --detections found.jsonl --truth truth.jsonl
```

Open the address that it prints. Ctrl-C stops it.

- *Space* plays. Check that the boxes follow the objects. If a timed log's all lead or lag, it
  does not start with the video: give *--log-start*.
- *W* selects the worst stretch, and then the next; or drag across the chart. The video now
  shows the cause, the blur.
- *2* charts the IoU, and *3* says whether the faults are false boxes or missed ones. Without
  truth, go by the confidence (*1*) and the ticks: a run of orange and red ones is a label that
  flickers.
- *Enter* stitches the range. If frames are dropped, *Frames* says why: try a smaller step, a
  shorter range, or other features.
- With centroids (*C*), a still object is a tight cluster, and a dot far from it is a false
  detection. Click it to see its frame. With arrows (*A*), the distances (*4*) say how far
  each thing moved, and when.
- *E* leaves only the false and the missed boxes. Raise *Confidence from* until the false ones
  go, and see which right ones go with them.

# 5. COMPARE, AND SHARE

Would a third of the exposure cure it? Give a second *--detections* to compare two runs:

```
ffmpeg -nostdin -v error -i sharp.mp4 \\
    -vf "avgblur=3:sizeY=1:enable='between(n,30,39)'" short.mp4
detect short.mp4 >short.jsonl
grabar-view headset.mp4 --detections found.jsonl --detections short.jsonl \\
    --truth truth.jsonl -o report.html
```

_report.html_ is the same page in one file, which needs no server, with panoramas of the clip
and its worst stretch. Each row and chart has both runs, and *D* shows one at a time. The second
finds nearly every box.

# SEE ALSO

*grabar-timeline*(1), *grabar-pano*(1), *grabar-view*(1), *grabar-detections*(5)
