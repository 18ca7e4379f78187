grabar-odsc(1)

# NAME

grabar-odsc - score predicted occlusion, hands and scene classes

# SYNOPSIS

*grabar-odsc* [_OPTION_...] [_INPUT_...]++
*grabar-odsc --merge* [*--json*] [_REPORT_...]

# DESCRIPTION

Compares each sample's predictions with its truth, and prints a table with a row
per group and a row for all. The predictions may come from any program.
*grabar*(1) describes the input and the common options.

Every figure is from 0 to 1, and all but the last are means over samples. The set's
layers decide which are given:

*ODSC* (object, hand, mask, pred)
	The Dice score of the overlap. The overlap is where the true whole *hand*
	meets the *object* (alpha of 128 or more). If P and G are its pixels that
	*pred* and *mask* give to the hand, ODSC is 2|P∩G| / (|P|+|G|), and 1 when
	both are empty. A sample with no overlap is left out, and counted.

*hand in front* (object, hand, mask)
	The ODSC of giving the whole overlap to the hand: the figure to beat.

*hand IoU* (hand, pred-hand)
	Intersection over union of the whole hand; 1 when both are empty.

*background*, *seen object*, *seen hand* (mask, pred)
	The same for each class of the occlusion, over the whole frame. A prediction
	that marks only the hand has a meaningful score in the last alone.

*mIoU*, *accuracy* (classes, pred-classes)
	From one confusion matrix over the whole set, or the group: the mean of the
	classes' IoU, and the share of pixels that are right. A class that is in neither
	truth nor prediction is left out of the mean. A pixel is left out if its true id is
	255, is ignored, or lies past the named classes. Another table has each class.

The 95% interval is Student's, for the table's first measure. It takes samples
as independent, so it is too narrow for the frames of one clip.

These are errors: a sample that lacks a layer which the others have, layers of
different sizes, a *mask* that contradicts *hand* or *object*, and a set with
none of the measures.

No sample's scores are kept. Memory grows only by the check for repeated keys (see
*grabar-sample*(5)), by about 1 KB for each group, or 7 KB with classes, and by the keys that a
shard's JSON lists.

# OPTIONS

*--group-by* _FIELD_|_REGEX_
	Group by a field of the sample's JSON. The default is *object*; samples
	without it count only under "all". Text with any of ^ $ ( [ \* + ? | \\ is an
	extended regular expression, searched for in the key: the group is its first
	parenthesis, or else the whole match. Every sample must have the field or
	match. At most 100,000 groups.

*--compare* _PATH_
	Score a second set of predictions against the same truth, paired by key: a
	dataset, a plain folder of *pred* pictures, or *pred-hand=*_FOLDER_. It must
	hold every key of the input, and *--pred-values* applies to it too. A second
	table gives the mean difference (input less other), its interval, the
	p-value of the paired t-test, and how many samples are better and worse.

*--json*
	Print the report as JSON.

*--merge*
	The inputs are reports made with *--json*. Print the one report that a single run
	over all their samples would, byte for byte. See MERGING.

*--no-truth*
	Give two shares of a frame's pixels that need only *pred-hand*, in place of the
	scores. _Hand area_ (*hand_area* in JSON) is those called hand: on frames with no
	hand, all are false. _Flicker_ (*flicker*) is those whose *pred*, or else
	*pred-hand*, differs from the frames before and after in their clip, while those
	two agree.

*--per-sample* _PATH_
	Write a CSV row per sample: key, group, overlap (in pixels) and the measures
	by their JSON names, empty where undefined. With *--compare* it adds
	other_odsc and other_hand_iou. Text that starts with = + - or @ gets an
	apostrophe before it, so that spreadsheets do not run it. With *-* the rows
	are printed in place of the report. A set with classes alone has the columns key,
	group, ignored_pixels, miou and pixel_accuracy.

*--worst* _PATH_
	Write a PNG or JPEG of the samples with the lowest ODSC, or hand IoU in a set
	without ODSC. Each shows the truth, the prediction and the errors: red is
	wrongly given to the hand, yellow is hand that was missed, white is rightly
	hand and black rightly object.

*--worst-count* _N_
	How many it shows, 1 to 200. The default is 8.

*--class-names* _LIST_
	The scene's classes, as in *grabar-compose*(1). The default is the samples'
	*pred_class_table* or *class_table*, which must agree. With none, every id is a class.

*--ignore* _ID_
	A true class id to leave out. The default is the samples' *ignored_class*.

*--compare* and *--worst* are for hands, and *--class-names* and *--ignore* for scenes. A set
that lacks their layers is an error.

# MERGING

The reports may come in any order, several to a file, or on standard input. They are
of shards, of ranges of *--frames*, of separate datasets, or of earlier merges. They
carry their own options, so *--merge* needs none. *grabar-cluster*(7) has examples.

These are errors, which name the reports:

- Different layers, classes, numbers of shards, or options that change the figures.
  Paths are compared as they were typed.
- Shards whose samples have different *pred_model* fields, which *grabar-infer* writes.
- A shard that is repeated or missing. Only pipes and tars say which shard they are: the
  report of a folder is of a separate dataset, unless it was made with *--shard*.
  With *--keep-going* a missing one is named, the rest are merged, and the exit status is 1.
  It is also 1 if a report skipped bad samples.
- One key in two reports; under *--no-truth*, also one clip. The report of a shard or of
  *--frames* lists all its keys, in 16 bytes each, so this is certain. Any other lists
  256 at most, chosen by their hash: an overlap of 2% of the larger set is then found 99
  times in 100.

A file may have 256 MiB. *--per-sample* and *--worst* need the samples, so give them to
each shard.

# JSON

A measure whose layers the set lacks is null, as is an interval of one sample.

*count*, *no_overlap*
	The samples read, and those among them that ODSC leaves out.

*odsc*, *hand_in_front*, *hand_iou*
	The means.

*class_iou_background*, *class_iou_object*, *class_iou_hand*
	The means for the classes.

*miou*, *pixel_accuracy*
	Of the scene's classes.

*classes*, *ignored_pixels*
	With those, and for the whole set alone: each class's *id*, *name*, true *pixels*
	and *iou*; and the pixels that were left out.

*odsc_interval*, *hand_iou_interval*
	Arrays of the low and the high end.

*comparison*
	With *--compare*, for each measure of a prediction: *other*, *difference*,
	*interval*, *p_value*, *better* and *worse*.

*groups*
	An array of the same figures for each group, with its *name*.

*sums*
	For *--merge*, on the last line: the settings, the shard, the keys' hashes, and the
	integers that the figures come from. *jq 'del(.sums)'* drops it.

# EXAMPLES

Score the built-in model on fresh tuples, and see where it fails:

	grabar-synth -n 500 --seed 2 | grabar-infer | grabar-odsc --worst worst.png

Score another program's black and white masks of the hand in front:

	grabar-odsc test/ --pred theirs/ --pred-values 255=hand --json

Ask whether a new model is better than the old:

	grabar-infer test/ -m old.safetensors --keep pred,pred-hand -o old.tar++
grabar-infer test/ -m new.safetensors | grabar-odsc --compare old.tar

Score hand masks alone, by the start of their names:

	grabar-odsc --hand masks/ --pred-hand found/ --group-by '^([a-z]+)\_'

Score another program's classes on CamVid:

	grabar-odsc --classes testannot/ --pred-classes theirs/ --class-names camvid --json

# SEE ALSO

*grabar*(1), *grabar-infer*(1), *grabar-sample*(5), *grabar-cluster*(7)
