grabar-compose(1)

# NAME

grabar-compose - blend the virtual object into the frame

# SYNOPSIS

*grabar-compose* [_OPTION_...] [_INPUT_...]

# DESCRIPTION

Lays each sample's *object* over its *image*, leaves out the part that the hand
hides, and adds the result as the layer *composite*. With *-o* _FILE_.png or
*-o* _FILE_.mp4 it writes that layer as a picture or a video. *grabar*(1)
describes the input, the output and the common options.

The object keeps its own outline, from its alpha. The hand's edge is softened on
the hand's side, so no background shows round the fingers. The object's
outermost pixels follow those further in, so a mask that misses the outline by a
pixel leaves no line across a finger.

An object that is only a silhouette (solid white, or a picture of two levels
with no alpha) is painted blue, with a smoothed outline.

# OPTIONS

*--method* _METHOD_
	What decides who is in front:

	*occlusion*, the default: the layer *pred-prob* (grey, the probability from
	0 to 255 that the hand is what is seen) if the sample has it and *--pred* is
	not given, and else *pred*.

	*over*: the object always hides the hand.

	*under*: the hand, from *pred-hand*, always hides the object.

	*transparent*: the object is see-through where it meets *pred-hand*.

	*depth*: whatever is nearer, by *depth* and *object-depth*. Where either is
	unknown, the object is shown.

*--truth*
	Use the true *mask* or *hand* in place of the prediction.

*--softness* _PIXELS_
	The sigma of the hand's edge, 0 to 50; 0 follows the mask exactly. The
	default is 0.8 for frames up to 512x512, and grows to 2.25 at 1920x1080.

*--opacity* _X_
	Of the object over the hand with *--method transparent*, 0 to 1. The default
	is 0.5.

*--color* _RRGGBB_
	Paint the object in one colour.

*--video*
	Write the composites to standard output as a video, each at once, for *ffplay*(1)
	or *ffmpeg*(1). It is uncompressed PNG in IVF, with the frames' times.

# EXAMPLES

Put a can in a photographed hand:

	grabar-infer --image photo.jpg --object can.png | grabar-compose -o grabbed.png

See what synthetic tuples should look like:

	grabar-synth -n 20 | grabar-compose --truth --keep composite -o true/

Use a depth camera's frames, stored in millimetres:

	grabar-compose take/ --method depth --depth-scale 0.001 -o depth.mp4

# SEE ALSO

*grabar*(1), *grabar-infer*(1), *grabar-sample*(5)
