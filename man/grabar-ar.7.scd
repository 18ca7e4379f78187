grabar-ar(7)

# NAME

grabar-ar - hold a virtual object, in a video and live

# TRY IT WITHOUT A CAMERA

```
grabar-synth --scene grab | grabar-track --hold phone | grabar-compose -o ar.mp4
```

A synthetic hand, with a marker on its wrist, reaches for a phone, grabs it, moves it
and presses its button. *grabar-track* sees only the frames and the camera.

# PRINT A MARKER

```
grabar-track --print 0 --marker-size 0.05 -o marker.pdf
```

Print it at 100%, and measure the black square: that is your *--marker-size*. Keep
the white margin. Glue it to card, and strap it below your hand, on the side that faces
the camera. The object follows the marker, so keep the wrist stiff.

# CALIBRATE

*--fov 65* is enough for a start. To measure yours, hold a ruler across the frame's
longer side, square to the camera. If a length _L_ just fills it at a distance _D_, the
field of view is 2 atan(_L_ / _D_ / 2).

A wide lens needs its distortion too. Calibrate it with OpenCV, in the frame shape that
you will record, and give the file as *--camera cam.yml*; see *grabar-camera*(5).

# RECORD

```
ffmpeg -f v4l2 -video_size 640x480 -framerate 30 -i /dev/video0 -t 20 clip.mp4
```

Light the hand well, so that the marker is not blurred. Start with the hand out of view.
Bring it in, close it round the spot 40 cm in front of the camera, pause, and then move.
Check that the marker is followed:

```
grabar-track clip.mp4 --fov 65 | tar xO --wildcards '*.json' | jq -r .tracking | uniq -c
```

# HOLD AN OBJECT

```
grabar-track clip.mp4 --fov 65 --hold lightsaber | grabar-compose -o ar.mp4
```

If the hand closes beside the object, move the object with *--at*. If the grab is missed,
name its frame, as in *--grab 45*. To see what happened:

```
grabar-track clip.mp4 --fov 65 --hold lightsaber | tar xO --wildcards '*.json' |
    jq -c '{frame} + .events[]'
```

*--hold* also takes a mesh, or an object of your own with buttons, sliders and dials; see
*grabar-object*(5). With *--joints*, hand landmarks take the marker's place; see
*grabar-joints*(5).

# GO LIVE

```
ffmpeg -nostdin -v error -f v4l2 -video_size 640x480 -framerate 30 -i /dev/video0 \\
        -c:v rawvideo -f nut - |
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

*grabar-track*(1), *grabar-render*(1), *grabar-compose*(1), *grabar-object*(5)
