grabar-outdoor(7)

# NAME

grabar-outdoor - tutorial: put a virtual building behind real trees and cars

# DESCRIPTION

One moving camera is enough. A model labels each pixel, the camera's motion gives depth,
and the two decide what hides the object. These steps need no data: run them in order, in an
empty folder, with *jq*(1) installed.

# 1. GET A DRIVE

You need a video, its camera, and where that was at each frame. A rendered street stands in
for them here:

```
grabar-synth --scene street -n 10 --size 768x384 -o street/
grabar-data cat street/ -o drive.mp4
jq -r '.camera_pose | flatten | @tsv' street/*/*.json >poses.txt
```

From now on only _drive.mp4_ and _poses.txt_ are used, and the field of view, 80 degrees.
_street/_ keeps the truth, to compare with.

With your own drive, a folder of frames does as well as a video. Give a calibration as
*--camera* in place of *--fov*; see *grabar-camera*(5). *grabar-poses*(5) lists the kinds of
pose file. With none, give the speed in metres a second, as in *--speed 8*.

# 2. FIND CLASSES AND DEPTH

```
grabar-infer drive.mp4 -m scene | grabar-depth --poses poses.txt --fov 80 -o seen/
```

Each frame in _seen/drive/_ now has *pred-classes* with its *uncertainty*, and *depth*. They
take most of the time and do not depend on the object, so keep them while you try places.

# 3. PLACE THE BUILDING

```
grabar-render temple seen/ --at 17.1,1.65,44 | grabar-compose -o temple.mp4
```

In _temple.mp4_ the temple stands still in a square on the right, behind a parked car and a
tree. *--at* is in metres from the first frame's camera: right, down and ahead. The temple's
origin is its base, so the second number is the camera's height.

A mesh's origin is its middle. A glTF keeps its size in metres, and other meshes need
*--mesh-size*. With your own:

	grabar-render hall.glb seen/ --mesh-size 20 --at -14,-4,60 | grabar-compose -o hall.mp4

# 4. COMPARE WITH THE TRUTH

```
grabar-render temple seen/ --at 17.1,1.65,44 -o placed/
grabar-compose placed/ --frames 9 -o visibility.png
grabar-compose placed/ --frames 9 --method alpha -o alpha.png
grabar-compose placed/ --frames 9 --method over -o over.png
grabar-data cat street/ --frames 9 --layer true-composite -o true.png
```

_over.png_ has no occlusion, so the temple covers the car and the tree. The other two are
much nearer to _true.png_. *visibility*, the default, lets the temple show faintly through
foliage, which hides a wrong outline; *alpha* does not. *grabar-blending*(7) explains and
measures them.

# 5. LOOK ROUND A 360 DRIVE

With a 360 camera every stage wraps at the seam, and *--view* shows what a headset sees:
here 25 degrees to the right and 5 up, 70 degrees wide. This render brings its own classes,
camera and poses:

```
grabar-synth --scene street --camera 360 -n 4 --keep image,classes | grabar-depth |
    grabar-render temple --at 17.1,1.65,44 |
    grabar-compose --view 25,5,70 -o headset.mp4
```

A file in place of the three numbers follows a moving head; see *grabar-compose*(1). With
your own 360 video, start the line with:

	grabar-infer ride.mp4 -m scene --camera 360 | grabar-depth --camera 360 --speed 5

# WHEN IT LOOKS WRONG

This writes what was taken to be in front of the object, in white:

```
grabar-compose placed/ --keep foreground-prob -o front/
```

[[ *What you see*
:[ *What to do*
|  The object slides over the ground
:  Check the poses and the calibration.
|  It shows through trunks, hedges or walls
:  *--categories tree=simple,fence=simple*, or a lower *--visibility complex=0.7,0.5,4,2.5*
|  It is drawn over a slope or a kerb
:  Background never hides it: *--categories road=simple,pavement=simple*
|  It is drawn over things while the camera stands
:  They have no depth yet: *--prior simple=0.9*, if most are nearer than the object
|  Edges shimmer, or lag
:  Raise *--steadiness*, or lower it.
|  Whole things have the wrong class
:  Fine-tune on your own streets; see *grabar-train*(1).

Depth from motion is wrong for things that move, and poor straight ahead and far away.
The object casts no shadow, and is not lit by the scene.

# SEE ALSO

*grabar-infer*(1), *grabar-depth*(1), *grabar-render*(1), *grabar-compose*(1),
*grabar-blending*(7)
