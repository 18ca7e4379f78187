grabar-object(5)

# NAME

grabar-object - objects with buttons, sliders and dials

# DESCRIPTION

A JSON file describes an object as *parts* to draw and *controls* that change them.
*grabar-track --hold* works the controls from where the hand covers them and how it
turns. This torch has a button that lights it:

```
{
  "controls": [
    {"name": "on", "type": "button", "at": [0, 0.02, 0.016], "toggle": true}
  ],
  "parts": [
    {"shape": "box", "size": [0.03, 0.12, 0.03], "corner": 0.008, "color": "#303040"},
    {"shape": "cylinder", "size": [0.012, 0.012, 0.004], "at": [0, 0.02, 0.015],
     "color": "#e02820"},
    {"shape": "box", "size": [0.04, 0.02, 0.04], "at": [0, 0.07, 0],
     "glow": {"by": "on", "values": ["#000000", "#ffe080"]}}
  ]
}
```

Lengths are metres and angles degrees. x is right, y up, and z out of the front, which
faces the camera while the object waits. A colour is *"#RRGGBB"*. Files are named
relative to the description. An unknown field is an error.

The top level may also have *about*, a comment, and *anchored*. An anchored object
stays where it is when it is held. Covering it is enough to grab it, and uncovering
most of that releases it.

# BUILT-IN OBJECTS

*grabar-render --describe* _NAME_ prints each.

[[ *lightsaber*
:< The red button, *power*, lights the blade.
|  *loupe*
:  A touch on the lower glass, *magnify*, switches between plain and 2.5 times.
|  *camera*
:  Its screen shows what it is aimed at. The red *shutter* takes a picture with a flash, and the blue *reveal* shows greys as colours.
|  *phone*
:  The red slider, *fade*, goes from a virtual background to the real one, and the blue one picks a *filter*. *power* turns the screen off and on.
|  *walkie-talkie*
:  The red button is *power*. Scrolling along its left side changes the *channel*.
|  *knob*
:  Half a turn of the *dial*, clockwise and in any number of grips, opens the safe.

# CONTROLS

A control has a value from 0 to 1, and works only while the object is held.

Only a fingertip touches: the last 2 cm of the hand in front of the object. A finger
that crosses one control on its way to another leaves it alone, and so does one that
was there at the grab, until it moves. A touch must last 0.06 seconds and two frames.
A control that the object itself hides cannot be touched.

*name*, *type*
	Required. The type is *button*, *slider* or *dial*.

*value*
	The first value; 0 by default.

*needs*
	An earlier control, which must be over 0.5 for this one to work.

*rise*, *fall*
	The seconds that the parts take to follow the value from 0 to 1, and back.

A *button* is a disc of *radius* (0.006 by default) about the point *at*, pressed when
60% of it is covered. It is 1 while it is pressed, or with *toggle* each press turns it
over. With *photo*, a press takes the picture for screens.

A *slider* runs *from* a point *to* another, and reaches *radius* to each side. It goes
to the fingertip, or with *scroll* moves by as much as the fingertip does.

A *dial* follows the hand's turn about *axis*, right-handedly; the default,
*[0, 0, -1]*, is clockwise. It takes *degrees* (360 by default) to go from 0 to 1.

*steps* gives a slider or a dial that many evenly spaced values.

# PARTS

*shape*
	*box*: of *size* [_X_, _Y_, _Z_]. *corner* rounds its edges along z, and *bevel*
	the others.

	*cylinder*: along z, with *size* and *bevel*.

	*lathe*: the *outline* [[_RADIUS_, _Z_], ...], turned about z.

	*mesh*: the mesh in *file*, centred, with an optional longest side, *size*.

	*group*, the default: nothing of its own.

*at*, *turn*, *scale*
	Its place in its parent. It turns about x, y and z, in that order. A scale of 0
	hides it.

*parts*
	Its children.

*copies*, *step*
	Draw it this many times, each moved from the last by the *at* and *turn* of *step*,
	about its parent's origin.

*color*, *gloss*, *light*, *glow*
	The colour multiplies any picture. *gloss* is 0 to 1, and so is *light*, at which 1
	needs no lamp. *glow* is the colour of a halo.

*scenery*
	If true, it and its children are always behind the hand, and cannot be grabbed. The
	model is not shown them.

*name*
	A comment.

The front of a box or a cylinder can show:

*picture*
	A file, or a list of colours from top to bottom.

*text*
	One line, in the colour *ink* on *paper*.

*screen*
	*scene* is the camera's picture as a pane of glass in that place would show it,
	enlarged by *zoom* about the point *aim* metres behind the screen. While an object is
	held, the hand is left out: those pixels are as they were last seen. *photo* is the
	last picture taken. *blend*, 0 to 1, fades a screen to its *picture*, and *filter* is
	*none*, *mono*, *sepia*, *negative* or *heat*.

# DRIVEN VALUES

In place of *at*, *turn*, *scale*, a box's or cylinder's *size*, *corner*, *bevel*,
*color*, *gloss*, *light*, *glow*, *text*, *zoom*, *aim*, *blend* or *filter*, write:

```
{"by": CONTROL, "values": [FIRST, ..., LAST], "between": [LOW, HIGH]}
```

As the control goes from _LOW_ to _HIGH_, by default 0 and 1, the field passes evenly
through the values. Texts and filters jump to the nearest.

# EVENTS

Each sample's JSON gets the state after its frame, and what happened in it. The next
frame shows the result.

```
"object": "phone", "held": true,
"controls": {"power": 1, "fade": 0.5, "filter": 0},
"events": [{"type": "slide", "control": "fade", "value": 0.5}]
```

The types are *grab* and *release*, which have no control, *press* and *lift* for a
button, *slide* for a slider, and *turn* for a dial.

# LIMITS

A file of 1 MiB; 16 controls; 256 parts, nested 16 deep, and 4096 with their copies; 16
values in a driven field or a list of colours; 64 points in an outline; 200 bytes of text.

# SEE ALSO

*grabar-track*(1), *grabar-render*(1), *grabar-ar*(7)
