grabar-ar(7)

# NAME

grabar-ar - tutorial: train a hand model, and hold a virtual object

# DESCRIPTION

Steps 1 to 6 go from nothing to a video of a hand that grabs a virtual phone. They need no
data and no camera: run them in order, in an empty folder, with *jq*(1) installed. Steps 7
and 8 use a webcam.

# 1. SYNTHESISE

```
grabar-synth -n 120 --size 224 -o synthetic/
grabar-data sheet synthetic/ -n 12 -o synthetic.png
```

Each sample is a few files: the *image* of an empty hand, the virtual *object*, the whole
*hand*, and the *mask* that says which of the two is in front. _synthetic.png_ shows the
first twelve, with the hand orange and the object blue. *--mesh* puts your own object in
the hand, and *--backgrounds* your own room behind it.

# 2. LABEL PHOTOS

A model learns your camera and light only from photos. Here twelve renders, with nothing but
their landmarks, stand in for photos of an empty hand that mimes a grip:

```
grabar-synth -n 12 --seed 2 --keep image -o photos/
grabar-label photos/ --joints own --per-photo 2 -o real/
```

That fits a hand to each photo and tries two objects in its grip, which gives about twenty
tuples. Correct them in a browser, the most doubtful first, and stop with Ctrl-C:

```
grabar-label --edit real/ --force
```

With your own photos, find the landmarks first:

	grabar-mediapipe-joints photos/ -o joints.jsonl++
grabar-label photos/ --joints joints.jsonl --per-photo 4 -o real/

# 3. TRAIN

```
grabar-train synthetic/ --real real/ --init hand --steps 15 -o my.safetensors
```

This fine-tunes the built-in model, and draws the losses in _my.curves.png_. A real run
takes some thousands of renders, a few hundred photos, and *--steps 500* or more. Without
*--init* it starts from nothing.

# 4. INFER AND SCORE

Test on samples that training never saw, so on another seed:

```
grabar-synth -n 40 --seed 3 -o test/
grabar-infer test/ -m my.safetensors -o predicted/
grabar-odsc predicted/ --group-by grasp --worst worst.png
```

ODSC says how well the overlap of hand and object is shared out, from 0 to 1. In the row
_all_ it is about 0.8, where always drawing the _hand in front_ scores about 0.4.
_worst.png_ shows the failures. Was the built-in model better?

```
grabar-infer test/ | grabar-odsc --group-by grasp --compare predicted/
```

The two differ by less than 0.05, as these few steps showed the model nothing new. For your
own test set, label photos of another day, or of another person.

# 5. COMPOSE

```
grabar-compose predicted/ --frames 0:11 --keep image,object,composite |
    grabar-data sheet -o grabbed.png
```

In each third tile of _grabbed.png_, the fingers close round the object. For one photo of
your own, with a can 40 cm from the lens:

	grabar-render can photo.jpg --fov 65 --at 0,0,0.4 | grabar-infer | grabar-compose -o can.png

# 6. TRACK

In a video the object must move with the hand, so the wrist wears a marker. This clip
stands in for a recording:

```
grabar-synth --scene grab -n 90 --size 480x360 -o clip.mp4
grabar-track clip.mp4 --fov 60 --hold phone -o held/
grabar-compose held/ -o ar.mp4
jq -c '{frame} + .events[]' held/clip/*.json
```

In _ar.mp4_ the hand grabs the phone, moves it, and presses its button twice, which turns
the screen off and on again. The last line lists those events. Add *-m my.safetensors* to
use your model.

*--hold* also takes a mesh, or an object of your own with buttons, sliders and dials; see
*grabar-object*(5). With *--joints*, hand landmarks take the marker's place.

# 7. RECORD YOUR OWN

```
grabar-track --print 0 --marker-size 0.05 -o marker.pdf
```

Print it at 100%, and measure the black square: that is your *--marker-size*. Keep
the white margin. Glue it to card, and strap it below your hand, on the side that faces
the camera. The object follows the marker, so keep the wrist stiff.

*--fov 65* is enough for a start. To measure yours, hold a ruler across the frame's
longer side, square to the camera. If a length _L_ just fills it at a distance _D_, the
field of view is 2 atan(_L_ / _D_ / 2). A wide lens needs its distortion too: calibrate it
with OpenCV, and give the file as *--camera*; see *grabar-camera*(5).

Light the hand well, so that the marker is not blurred. Start with the hand out of view.
Bring it in, close it round the spot 40 cm in front of the camera, pause, and then move.

```
ffmpeg -nostdin -v error -f v4l2 -video_size 640x480 -i /dev/video0 -t 20 take.mp4
grabar-track take.mp4 --fov 65 | tar xO --wildcards '*.json' | jq -r .tracking | uniq -c
```

The marker should be _seen_ from when the hand comes in. Then repeat step 6 with _take.mp4_.
If the hand closes beside the object, move the object with *--at*. If the grab is missed,
name its frame, as in *--grab 45*.

# 8. GO LIVE

```
ffmpeg -nostdin -v error -f v4l2 -video_size 640x480 -i /dev/video0 -c:v rawvideo -f nut - |
    grabar-track --live --fov 65 --hold phone |
    grabar-compose --video |
    ffplay -v error -flags low_delay -probesize 32 -vf setpts=0 -
```

*--live* always takes the newest frame, so a slow machine shows fewer frames and does not
fall behind. The options of *ffplay* make it show each at once; *-vf setpts=0,hflip* is a
mirror. Close its window to stop.

With *--grab key*, Enter on the terminal grabs and releases. To try the line without a
webcam, start it with *ffmpeg -nostdin -re -i clip.mp4 -c:v rawvideo -f nut -*.

# SEE ALSO

*grabar-synth*(1), *grabar-label*(1), *grabar-train*(1), *grabar-infer*(1), *grabar-odsc*(1),
*grabar-compose*(1), *grabar-track*(1), *grabar-models*(7)
