grabar-synth(1)

# NAME

grabar-synth - render hands grasping objects, as labelled tuples

# SYNOPSIS

*grabar-synth* [_OPTION_...]

# DESCRIPTION

Makes training and test data for hand occlusion, in software, with no display,
GPU or downloaded asset. Each sample is a new hand, object, grasp, view and
light. It depends on the options and its index alone, so *-j*, *--shard*,
*--frames* and *--resume* give the same bytes on one machine. Keys are
synth-_SEED_-_INDEX_. *grabar*(1) describes the output and the common options.

The hand is one skinned surface with its arm, left or right, of varied
proportions and complexion, and sometimes with a sleeve, watch or ring. Its
fingers close until they touch the object, in a *power*, *handle*, *trigger*,
*flat* or *pinch* grip. People who hold a virtual object mime the grip, so many
grasps are loose or partly open, or have fingers held straight or tucked away,
and a few are too tight. A few samples show the other hand too.

The camera looks from any side, at any roll, and often down the arm as the hand's
owner would. The hand spans from a sixth of the frame's shorter side to more than
all of it. Views where it is partly before the object and partly behind it are
favoured. The two always overlap. The backdrop is clutter or a desk, sometimes with
wood, cardboard or a face in the hand's own colour.

# LAYERS

*image*
	The hand alone over its backdrop, with blur, noise and sometimes the marks of
	JPEG. Nothing of the object shows, not even its shadow.

*object*
	The whole object, RGBA, with antialiased edges.

*hand*
	Every hand and bare arm, whole. A ring counts; a sleeve, watch or face does not.

*mask*
	From exact depth (but see *--tight*): 2 where *hand* is set and no object is nearer, else 1 where
	the object's alpha is 128 or more, else 0.

*parts*
	Which part of the hand each pixel shows; see *grabar-sample*(5).

*depth*, *object-depth*
	With *--depth*: z in metres of the hands with all they wear, and of the object.
	The backdrop is 0, for unknown.

The JSON has these fields. Space is the camera's: metres, x right, y down, z
forward.

*object*, *grasp*, *side*
	The family's name or the mesh's, as *grabar-sample*(5) shortens paths; the grip;
	left or right.

*skin_tone*
	1, the lightest, to 6, the darkest, before any lighting. A hand mesh with its
	own colours has none.

*hand_mesh*
	The same for *--hand-mesh*, if any.

*tightness*
	How many metres the fingers close into the object; 0 unless the grip is tight.

*camera*
	*width*, *height*, *fx*, *fy*, *cx* and *cy*, in pixels. As in OpenCV, the
	centre of the top left pixel is (0, 0).

*pose*
	The four rows of the matrix from the object's frame to the camera's. A mesh
	keeps its axes, and its origin is the centre of its bounding box.

*joints*
	21 points in MediaPipe's order: the wrist, then four from base to tip for
	each digit, thumb first.

*other_hand*, *other_joints*
	Only with two hands: *holding* or *idle*, and that hand's joints. The fields
	above are of the first hand.

# HAND MESHES

The file holds one hand, left or right, in any units and any pose in which its
fingers stand apart, with at most 500,000 triangles. Its mesh is skinned to the 25
joints of WebXR Hand Input, which are nodes with these names:

- *wrist*;
- *thumb-* and then *metacarpal*, *phalanx-proximal*, *phalanx-distal* or *tip*;
- *index-finger-*, *middle-finger-*, *ring-finger-* or *pinky-finger-*, and then
  *metacarpal*, *phalanx-proximal*, *phalanx-intermediate*, *phalanx-distal* or *tip*.

Capitals, other separators and a prefix, as in Armature:Thumb\_Tip, are accepted. Any
further joint follows the named one above it. Meshes without a skin are left out.

The rig's weights bring the mesh to the built-in skeleton, with fingers of that length
and thickness so that they still meet the object. From there it is varied, mirrored,
posed and labelled as the built-in hand is. It is cut at the wrist and joined to the
built-in arm. A mesh of one plain colour gets each sample's complexion, creases and
nails. One with a texture or several colours keeps them, to a detail of about 3 mm
or that of its vertices, and *--skin-tone* does not change it.

# THE GRAB SCENE

*--scene grab* makes one clip, grab-_SEED_, on which to test tracking, occlusion
and controls against the truth. A fixed camera sees a desk and a right hand with a
marker on its wrist: id 0 of 6x6_250, 5 cm wide. The built-in phone waits upright,
40 cm ahead.

[[ *Seconds*
:[ *phase*
:[ *What happens*
|  0 to 1.15
:  reach
:  The open hand comes in behind the phone.
|  1.15 to 1.8
:  grab
:  The fingers close. From 1.5 the phone moves with the hand.
|  1.8 to 3.8
:  move
:  The hand carries it aside and nearer, and tilts it.
|  3.8 to 6
:  press
:  The thumb presses *power* at 4.3 and 5.2, for 0.3 each time.

The clip has 180 frames of 640x480, with a field of view of 60 degrees. *-n*
samples the same six seconds in another number of frames, and an event belongs to
the first frame at or after its time. The seed changes the complexion and the noise.

The layers are as above, and the marker and its band are not *hand*. The JSON adds
*clip*, *frame*, *time* and *phase*; *camera_pose*, which is the identity;
*marker_pose*, and the true corners as *markers*; and the phone's *held*,
*controls* and *events*, as in *grabar-object*(5).

# THE STREET SCENE

*--scene street* makes one clip, street-_SEED_, on which to test flow, depth and
outdoor blending. A camera 1.65 m above the road advances 0.8 m a frame, at 10 frames
a second, and weaves by up to 1.6 degrees a frame. It passes houses, parked cars,
poles, signs, a fence, people, and trees with gaps between their leaves. Nothing
else moves. The seed arranges them, and the street has no end.

The virtual object is the built-in *temple*, in a square on the right, as
*grabar-render temple --at 17.1,1.65,44* draws it. There are trees before and behind it.

The clip has 30 frames of 1024x512, with a field of view of 80 degrees. Colours are
antialiased; the other layers hold what each pixel's centre sees.

*image*, *object*, *object-depth*
	The street alone, and the whole temple.

*depth*
	z, or range for a 360 camera. The sky is 0.

*flow*, *back-flow*
	Where each point goes, even if it is hidden there. The first frame has no
	*back-flow*. On a 360 frame a vector takes the short way across the seam.

*classes*
	CamVid's eleven. A trunk is *tree*, and a gap in the leaves is what shows through it.

*mask*
	1 where the temple is seen, and 2 where something real hides it.

*true-composite*
	What *composite* should be.

The JSON has *clip*, *frame*, *time*, *camera*, *camera_pose*, *class_table*, and the
temple's *object* and *pose*, so later commands need no *--poses* or *--camera*.

# OPTIONS

*-n*, *--count* _N_
	How many samples to make. The default is 1000.

*--size* _N_|_WxH_
	The frame's size, with sides of 32 to 8192 pixels. The default is 320.

*--seed* _N_
	The default is 1. Give a test set a seed of its own.

*--objects* _NAME_,...
	The procedural families to hold, each equally often. *default* stands for
	ball, bottle, box, camera, can, card, cup, flashlight, gun, hammer, loupe,
	paddle, pen, phone and rod. *all* adds knob, lightsaber, pistol and
	walkie-talkie, which are left out so that they can serve as unseen objects.
	A paddle is held by its handle (shakehand) or pinched at its neck (penhold).

*--list-objects*
	Print the families' names.

*--mesh* _FILE_
	Hold this OBJ, STL, PLY or glTF (.gltf or .glb) mesh, with its colours and
	textures. Repeat it for several. Meshes replace the families, unless
	*--objects* names some too; each then counts as one family. Grips are chosen
	from the mesh's shape, which need not be watertight. A file may have 1 GiB
	and 5,000,000 triangles. A missing texture is an error.

*--mesh-size* _METRES_
	Scale each mesh's longest side to this, from 0.01 to 2. Without it a mesh is
	read in metres or millimetres, whichever makes it 3 to 60 cm long, and is
	refused if neither does.

*--hand-mesh* _FILE_
	Use this rigged glTF hand (.gltf or .glb) in place of the built-in one; see
	*HAND MESHES*. Repeat it for several, which samples take in turn.

*--joints* _PATH_
	Pose the hand from a file or folder of captured landmarks; see
	*grabar-joints*(5). The hand takes their proportions, pose and side, an object
	is settled in its grip, and the view is random as before. Samples take the
	poses in turn, and a random one in place of any that holds nothing. The JSON's
	*posed_from* names the one taken.

*--scene* grab|street
	Make one of the clips described above. Neither takes *--objects*, *--mesh*,
	*--joints*, *--tight-share* or *--two-hands*. The grab takes one *--hand-mesh* at
	most, and the street no option for the hand, nor *--backgrounds*.

*--camera* _CAMERA_, *--fov* _DEGREES_
	The street's camera, such as *360*; see *grabar-camera*(5).

*--tight*
	Close the fingers 8 to 35 mm into the object, as people do who mime a grip round
	nothing. So that a finger wrapped towards the camera is still in front, the backs
	of the digits count as that much nearer, and their inner sides as 0.4 of it, in
	*mask* and in *depth*. It has no effect on *--joints* or *--scene grab*.

*--tight-share* _SHARE_
	Make this share of the grips tight, from 0 to 1. The default is 0.05. With 0,
	every *mask* and *depth* is that of the true surfaces.

*--two-hands* _SHARE_
	Show the same person's other hand in this share of the samples, from 0 to 1. It
	holds the object too, or is idle or pointing beside it. The default is 0.05.

*--skin-tone* _N_
	Use only this tone, from 1 to 6. By default each comes equally often. One seed
	gives the same grasps and views in every tone, so scores can be compared.

*--backgrounds* _DIR_
	Put random crops of these pictures behind the hand, in place of procedural
	clutter. They should show no hands, which would go unlabelled. Up to 384 MiB
	of them are kept decoded.

*--depth*
	Add the two depth layers, as *grabar-compose --method depth* needs.

# EXAMPLES

Train from a pipe, over your own rooms:

	grabar-synth -n 20000 --backgrounds rooms/ | grabar-train -o my.safetensors

Score on objects that training never showed:

	grabar-synth --seed 2 --objects knob,lightsaber,pistol | grabar-infer | grabar-odsc

Look at grasps of your own object:

	grabar-synth -n 12 --mesh mug.obj --mesh-size 0.11 | grabar-data sheet -o mug.png

Train on the hand that your headset draws:

	grabar-synth -n 20000 --hand-mesh right.glb | grabar-train -o my.safetensors

Compare a model's scores across skin tones:

	grabar-synth --seed 2 | grabar-infer | grabar-odsc --group-by skin_tone

Render poses that you mimed before a webcam, from all sides:

	grabar-mediapipe-joints mime.mp4 -o mime.jsonl++
grabar-synth -n 5000 --joints mime.jsonl -o mimed.tar

# SEE ALSO

*grabar*(1), *grabar-train*(1), *grabar-data*(1), *grabar-sample*(5),
*grabar-joints*(5)
