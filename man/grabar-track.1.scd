grabar-track(1)

# NAME

grabar-track - follow a marker or a hand, and let the hand hold an object

# SYNOPSIS

*grabar-track* [_OPTION_...] [_INPUT_...]++
*grabar-track --hold* _OBJECT_ [_OPTION_...] [_INPUT_...]++
*grabar-track --print* _ID_ *-o* _FILE_

# DESCRIPTION

Finds the ArUco markers in each *image*. Given a camera, it also follows the pose of
one, smoothed through the clip and carried over dropouts of up to half a second.
Each result uses only the frames so far, and nothing passes from one clip to the
next. Photos are not smoothed, unless *--clip* or *--hold* makes them a clip.

*grabar*(1) describes the input, the output and the common options, and
*grabar-ar*(7) is a tutorial. These fields are set in the JSON:

*markers*
	All that were found, as *[{"id": 7, "corners": [[x, y], ...]}]*. The corners are
	in OpenCV's order and pixels, clockwise from the marker's top left.

*camera*, *pose*
	See *grabar-camera*(5). The pose is the marker's: x right, y up, and z out of its
	face. There is none while it is lost.

*tracking*
	*seen*, *bridged* or *lost*.

# OPTIONS

*--dictionary* _NAME_
	One of OpenCV's, from *4x4_50* to *7x7_1000*. The default is *6x6_250*.

*--marker-size* _METRES_
	The side of the black square, up to 2. The default is 0.05.

*--id* _N_
	The marker to follow. By default it is the largest, until that is lost.

*--print* _ID_
	Write this marker to *-o*, a _.pdf_, _.svg_ or _.png_ that prints at
	*--marker-size*.

*--joints* _PATH_
	Follow the palm of these hand landmarks, and look for no markers; see
	*grabar-joints*(5). MediaPipe's need no camera: one of 60 degrees is assumed.
	It is an error if no sample has any.

*--camera* _CAMERA_, *--fov* _DEGREES_
	The camera, if the samples have none or to replace theirs; see
	*grabar-camera*(5).

# HOLDING

*--hold* _OBJECT_
	For each frame, draw the object, predict what the hand hides of it, and react.
	_OBJECT_ is as for *grabar-render*(1). It waits until the grab, moves with the
	marker or the palm until the release, and then stays where it is. If that is out
	of sight, it goes back to where it waited.

	This adds the layers *object*, *object-depth*, *pred* and *pred-hand*, ready for
	*grabar-compose*(1). *pose* is then the object's, and *tracked_pose* the marker's
	or the palm's. *grabar-object*(5) describes the object's controls, and the fields
	*held*, *controls* and *events*.

*--grab* _WHEN_
	*auto*, the default: when the hand has been at rest behind the object for 0.2
	seconds, and either has a finger in front of it or has just curled its fingers.

	*key*: when Enter is pressed on the terminal.

	_FRAME_,...: at these frames of each clip, or the first that is read after each.

	*never*.

*--release* _WHEN_
	The same choices. *auto* is when no finger has been in front of the object for 0.25
	seconds, and the hand has spread or gone. The default is as *--grab*, or *never* if
	that gives frames.

*--at* _X_,_Y_,_Z_, *--turn* _X_,_Y_,_Z_, *--mesh-size* _METRES_, *--seed* _N_
	Where the object waits, and the rest as in *grabar-render*(1). The default place
	is 40 cm straight ahead.

*-m*, *--model* _MODEL_
	The hand model, as in *grabar-infer*(1).

*--truth*
	Take each sample's *hand* and *mask* as the prediction. With
	*grabar-synth --scene grab*, that tests an object or the tracking without a model.

Grabs and touches are told from the picture alone. A hand that looks as if it holds
the object, from any distance, does, and a fingertip that hovers over a button presses
it.

# EXAMPLES

List the markers of some photos:

```
grabar-track photos/ --dictionary 4x4_50 | tar xO --wildcards '*.json' | jq -c .markers
```

Hold a phone, from frame 30 on:

```
grabar-track clip.mp4 --camera cam.yml --hold phone --grab 30 |
    grabar-compose -o ar.mp4
```

Use no marker:

```
grabar-track clip.mp4 --joints clip.jsonl --hold loupe | grabar-compose -o ar.mp4
```

# SEE ALSO

*grabar*(1), *grabar-render*(1), *grabar-object*(5), *grabar-camera*(5), *grabar-ar*(7)
