grabar-blending(7)

# NAME

grabar-blending - how an object is blended into an outdoor scene

# DESCRIPTION

*grabar-compose*(1) follows Roxas and others, "Occlusion Handling using Semantic Segmentation
and Visibility-Based Rendering for Mixed Reality", whose equations are numbered here.
*grabar-outdoor*(7) is a tutorial.

# THE FOREGROUND PROBABILITY

The scene is in front with probability P = 1 / (1 + exp(-(object - scene) / s)), from the
two depths (Eq. 2); s is *--spread*. For a background class, P is 0.

A hole in the depth takes the geometric mean of what borders it in its own class,
anywhere in the frame. With no such border it takes its category's *--prior*.
*grabar-depth*(1) has already carried what it once knew along the flow.

The log-odds are limited to 8 either way. In a clip they are mixed with the last frame's,
along *back-flow*, wherever the colour still matches. They are then averaged along paths of
like colour. A path leaves its class only as far as *uncertainty* allows, so a doubtful
outline moves to the picture's own edge. All three blends use this one P.

# THE BLENDS

*alpha* is P times the scene, plus 1 - P times the object (Eq. 6).

*visibility* aims at V = (1 - w) Vf + w Vb (Eq. 3). The weight is exp(-pi P^2) (Eq. 4),
shifted and scaled to reach 0 at P = 1, so that solid things show no ghost. With an
uncertainty g, Vf = F1 + g (F2 - F1) / 2, and Vb likewise (Eq. 5), from *--visibility*.

Eight rounds of bisection find the opacity that has that visibility, at every other pixel.
It is averaged over a window 64 pixels square, harmonically, and only among pixels with a
like target, so it does not smear across an occluder's edge. It is raised to 1 as V nears
*--opaque*. The colours are mixed in sRGB.

*bistable* is a reconstruction of the bistable transparency of Fukiage and others (2012),
and may differ from their formulas. It multiplies the object with the scene where the window's
foreground is darker than its background, and screens it where that is lighter. V goes from
the scene at 0, through that blend at 1.5, to the object at *--opaque*.

# THE VISIBILITY PREDICTOR

It follows a later re-implementation of Fukiage, Oishi and Ikeuchi (ISMAR 2014). That its
constants equal those of 2014 is likely, but not confirmed.

. Take CIELAB's L\*, over 100.
. Split it with a 9-tap quadrature mirror filter into 4 scales e, from the finest, of 3
  orientations, with mirrored borders. The taps from the centre are 0.7973934, 0.41472545,
  -0.073386624, -0.060944743 and 0.02807382; the high-pass negates the odd ones. Bring each
  band to half the frame's size, bilinearly.
. A coefficient's contrast c is 40 exp(-((4 - e) / 1.5)^6) times it, and 0.8 of that on the
  diagonal. That is 0 for the finest scale, which is not computed.
. The response is sign(c) |c|^1.7 / (b^1.7 + the sum of H |c|^1.7 over the scale's
  orientations). b is 0.3, 0.8, 1.9 and 4.6, or 0.2, 0.5, 1.1 and 2.7 on the diagonal. H's
  rows are (0.3943 0.3529 0.2528), (0.3208 0.3585 0.3208) and (0.2528 0.3529 0.3943). The
  low-pass residue's response is 0.35 times it.
. V is twice the 4.5-norm of the 13 differences between the blend's responses and the scene's.

The bisection takes the opacity as constant under each filter, so the two pictures are split
once. The tests hold every instruction set to within 0.005 of a plain version in doubles, and
the mean visibility of a finished blend to within 15% of its target.

# THE BLENDS COMPARED

*scripts/score-blends* composes the 30 frames of *grabar-synth --scene street* with their
true classes; given a model, it adds rows for that model's. The figures are mean absolute
errors against *true-composite*, in levels of 255, over all of the temple; where it is in the
open; where something solid hides it; and where foliage does, gaps included. Flicker is the
mean change in a point's error from one frame to the next.

[[ *Depth*
:[ *Method*
:] *All*
:] *Open*
:] *Solid*
:] *Foliage*
:] *Flicker*
|  true
:  visibility
:  4.4
:  0.4
:  0.8
:  15.1
:  3.0
|  true
:  alpha
:  1.2
:  0.5
:  1.0
:  2.7
:  1.5
|  true
:  bistable
:  8.5
:  0.4
:  1.0
:  30.6
:  4.7
|  estimated
:  visibility
:  7.1
:  3.3
:  0.9
:  18.9
:  4.7
|  estimated
:  alpha
:  4.3
:  3.7
:  1.1
:  7.4
:  3.6
|  estimated
:  bistable
:  11.4
:  3.3
:  1.1
:  34.8
:  6.0

Outside foliage the three are alike. Within it, *visibility* and *bistable* show the object
on purpose, and this counts as error. They hedge against a wrong outline, whereas these
classes follow every leaf. For the result nearest to true occlusion, use *--method alpha*.

# SEE ALSO

*grabar-compose*(1), *grabar-depth*(1), *grabar-outdoor*(7)
