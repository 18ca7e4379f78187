grabar-data(1)

# NAME

grabar-data - copy, list, check, split, shuffle and picture datasets

# SYNOPSIS

*grabar-data* *cat*|*ls*|*check*|*split*|*shuffle*|*sheet* [_OPTION_...] [_INPUT_...]

# DESCRIPTION

Every action takes the input options of *grabar*(1). Those that write samples take
its output options too.

# CAT

Copies samples, which converts among folders, archives, pipes and videos.

*--layer* _LAYER_
	The layer that a picture or a video shows. The default is *image*.

```
grabar-data cat a.tar b/ -o all.tar
grabar-data cat --image images/ --hand masks/ -o hands/
grabar-data cat clip.mp4 --frames 0:300:10 -o frames/
grabar-data cat frames/ --fps 25 -o clip.mp4
```

# LS

Prints a line for each sample: its key, a tab, and its layers.

*--json*
	Print an array of objects with *key*, *layers* and the sample's own *json*.

# CHECK

Decodes the JSON and every picture or depth layer that grabar knows. It checks that
their sizes agree, and that *mask* does not contradict *hand* or *object*. It then
prints how many samples are sound, and how many of those have each layer. Use
*--keep-going* to list all the bad ones.

*--json*
	Report as an object with *count* and *layers*.

# SPLIT

Divides the samples at random among parts, which it writes under the folder that
*-o* names. A clip stays whole, and no part is left empty.

*--parts* _NAME_=_SHARE_,...
	Two to eight parts and their relative sizes. A name that ends in _.tar_ is an
	archive. The default is *train=0.9,val=0.1*.

*--by* _FIELD_
	Keep the samples with one value of this JSON field together, in place of
	clips. Views of one object in both parts make validation look better than it
	is, so split rendered data by *object*. The shares are met as nearly as whole
	groups allow.

```
grabar-data split tuples/ --by object -o sets/
grabar-data split all.tar --parts train.tar=8,val.tar=1,test.tar=1 -o sets/
```

# SHUFFLE

Copies the samples in a random order, which *--seed* fixes. The frames of clips are
shuffled too.

# SHEET

Draws the first samples into the _.png_ or _.jpg_ that *-o* names. Each has a strip
of tiles, with its key under the first: the image, and the image under *object*,
*mask* (or *hand*), *pred* (or *pred-hand*) and *composite*, where the first sample
has them. The object is blue and the hand orange.

*-n*, *--count* _N_
	How many samples to show, up to 1000. The default is 24.

*--columns* _N_
	Samples in a row. The default fills about 1800 pixels.

*--size* _PIXELS_
	A tile's longer side. The default is 192.

```
grabar-synth -n 24 | grabar-infer | grabar-data sheet -o sheet.png
grabar-data sheet tuples/ --frames ::100 -o sheet.png
```

# SEE ALSO

*grabar*(1), *grabar-sample*(5)
