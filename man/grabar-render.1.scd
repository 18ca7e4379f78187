grabar-render(1)

# NAME

grabar-render - draw an object into each sample

# SYNOPSIS

*grabar-render* [_OPTION_...] _OBJECT_ [_INPUT_...]

# DESCRIPTION

Draws _OBJECT_ at each sample's *pose*, or at a fixed place, and adds the layers
*object* and *object-depth* at the size of *image*. It sets *object*, *camera* and
*pose* in the JSON, and drops a *pred* and *pred-prob*, which were of another object.
*grabar*(1) describes the input, the output and the common
options.

_OBJECT_ is one of:

- a built-in object that works: *camera*, *knob*, *lightsaber*, *loupe*, *phone* or
  *walkie-talkie*, or a _.json_ description like theirs; see *grabar-object*(5);
- *temple*, a building 14 m wide and high, with its origin in the middle of its base;
- a procedural family of *grabar-synth*(1), such as *can* or *hammer*. Write
  *synth:phone* for one that shares its name with the first kind;
- an OBJ, STL, PLY or glTF mesh, with its colours and base textures. Transparency
  and animation are ignored.

Lengths are metres. In a camera's space x is right, y down and z forward. An
object's own y is up and its z points out of its front, as in glTF and on a marker.
A mesh or a family has its origin at the centre of its bounding box.

A sample with no pose gets empty layers. If no frame of the run sees the object,
that is an error.

Edges are anti-aliased with four samples to a pixel, and textures are filtered to
their size in the picture. Lens distortion is followed. A 360 frame wraps at its
seam, and an object may cover a pole or surround the camera. *object-depth* is z, or
range for a 360 camera, where alpha is 128 or more, and 0 elsewhere.

# OPTIONS

*--at* _X_,_Y_,_Z_
	Stand the object here, upright and facing the camera's plane, in place of each
	sample's *pose*. The place is relative to the clip's first camera and fixed in
	the world: where a sample has a *camera_pose*, the matrix from its camera's
	space to the first camera's, the object and its lighting move against it.

*--turn* _X_,_Y_,_Z_
	Turn it by these degrees about its x, y and z axes, in that order. *-90,0,0*
	stands up a mesh whose z is up.

*--offset* _X_,_Y_,_Z_
	Move it along those axes, as they were before the turn: to lift it off a
	marker, for example.

*--mesh-size* _METRES_
	Scale the object to this longest side. A mesh needs it, unless it is 3 to 60 cm
	long in metres or in millimetres. A glTF placed 5 m or more away by *--at* keeps its
	own size in metres, up to four times that distance.

*--seed* _N_
	Which member of a procedural family to draw.

*--set* _CONTROL_=_VALUE_
	Draw a control at this value, 0 to 1. It may be repeated. The others are as in
	the sample's *controls*, or else as they start.

*--camera* _CAMERA_, *--fov* _DEGREES_
	The camera, if the samples have none or to replace theirs; see
	*grabar-camera*(5).

*--list*
	Print the names of the built-in objects.

*--describe*
	Print the description of _OBJECT_, to start your own from.

# LIMITS

A mesh has at most 5,000,000 triangles, in files of at most 1 GiB. The nodes of a glTF
file may be nested 256 deep, and a mesh counts once for each that shows it. What lies within a
millimetre of the camera is cut off.

# EXAMPLES

Put a can in a photographed hand:

```
grabar-render can photo.jpg --fov 65 --at 0,0,0.4 | grabar-infer |
    grabar-compose -o out.png
```

Stand a 10 cm mesh on a marker that lies on a table:

```
grabar-track clip.mp4 --camera cam.yml --marker-size 0.05 |
    grabar-render mug.glb --mesh-size 0.1 --turn 90,0,0 --offset 0,0,0.05 |
    grabar-compose --method over -o mug.mp4
```

# SEE ALSO

*grabar*(1), *grabar-track*(1), *grabar-compose*(1), *grabar-object*(5),
*grabar-camera*(5)
