grabar(1)

# NAME

grabar - put virtual objects into real video

# SYNOPSIS

*grabar* _COMMAND_ [_OPTION_...] [_INPUT_...]

# DESCRIPTION

*grabar* _COMMAND_ runs *grabar-*_COMMAND_. The commands read samples, add layers
to them, and pass the rest on untouched, so they join with pipes:

```
grabar-synth -n 20000 | grabar-train -o my.safetensors
grabar-synth -n 500 --seed 2 | grabar-infer -m my.safetensors | grabar-odsc
grabar-infer --image photo.jpg --object can.png | grabar-compose -o out.png
```

This page describes what they share. *grabar-sample*(5) describes samples and
their layers.

# COMMANDS

*grabar-synth*(1)
	Render hands grasping objects, as labelled samples.

*grabar-label*(1)
	Turn real photos into labelled tuples.

*grabar-train*(1)
	Train or fine-tune a hand or scene model.

*grabar-infer*(1)
	Add a model's predictions to each sample.

*grabar-odsc*(1)
	Score predictions.

*grabar-render*(1)
	Draw an object into each sample.

*grabar-track*(1)
	Follow a marker or a hand, and let it hold an object; see *grabar-ar*(7).

*grabar-flow*(1)
	Add the optical flow between the frames of a clip.

*grabar-depth*(1)
	Add depth, from the frames of a moving camera.

*grabar-compose*(1)
	Blend the virtual object into the frame.

*grabar-pano*(1)
	Stitch frames into a panorama, and draw detections on it.

*grabar-timeline*(1)
	Show where a detector fails, frame by frame.

*grabar-view*(1)
	The linked timeline, video and panorama, in a browser; see *grabar-detectors*(7).

*grabar-data*(1)
	Copy, list, check, split, shuffle and picture datasets.

*grabar-model*(1)
	Describe and export models.

# GENERAL OPTIONS

*-j*, *--threads* _N_
	How many threads to use. The default is the cores that the process may use.

*-q*, *--quiet*
	Show no progress or notes. Progress is shown only on a terminal.

*--seed* _N_
	Where chance is used, the same seed gives the same bytes on one machine with
	the same *-j*.

*-h*, *--help*
	Show the options, their defaults, and examples.

*--version*
	Show the version.

Some options have two names, and a command that lists one takes the other too: *--by* is
also *--group-by*, *--csv* is *--per-sample*, *--list* is *--list-objects*, and *--names*
is *--class-names*.

# INPUT

With no _INPUT_, a command reads a stream of samples from standard input.
Otherwise it reads each _INPUT_ in turn:

- a folder of samples, with its subfolders;
- a tar, a zip, or a tar compressed with gzip, bzip2, xz or zstd;
- a folder of plain frames, or picture files, in natural order (_2.png_ before
  _10.png_), each keyed by its stem;
- a video, which needs *ffmpeg*(1);
- a folder for each layer, spelled _LAYER_=_PATH_,... as in
  *image=train/images,hand=train/masks*;
- *-* for standard input, or a named pipe.

An option that names a dataset takes any of these. An input with no samples is an
error, and so are two samples with one key.

*--image*, *--object*, *--hand*, *--mask*, *--pred*, *--pred-hand* _PATH_++
*--classes*, *--pred-classes*, *--depth*, *--object-depth* _PATH_
	Add or replace that layer of every sample. _PATH_ is one file for all of
	them, a folder of pictures, or a dataset that has the layer. Files are paired
	with samples by key, or else by stem. A sample with no partner is a bad one.

	With no _INPUT_, these options are the whole input if they give all that the
	command needs, and standard input is left alone. Otherwise they add to the
	samples on standard input. Name *-* to read it in any case.

	Where either may be meant, as in *grabar-data cat --hand masks/* or
	*grabar-odsc --mask masks/ --pred preds/*, a pipe from another command is waited for,
	however slow. A silent one, as under *ssh*(1), or the text of a *while read* loop is left
	alone. It takes up to two seconds to tell. An empty pipe is an error, as a command before
	may have died, unless the options give a truth and its prediction: under *parallel*(1),
	add *</dev/null*.

*--mask-values*, *--pred-values* _VALUE_=_CLASS_,...
	What the values of a *mask* or a *pred* mean, as in *1=hand* or
	*7=object,9=hand*. _VALUE_ is 0 to 255, or a colour, _#RRGGBB_. _CLASS_ is
	*background*, *object* or *hand*. 0 is background unless it is named, and
	any other unnamed value is an error. If no value is *object*, the rest of the
	mask is filled in from the *object* and *hand* layers. The layer is passed
	on in the usual form, so later commands do not need the option.

*--depth-scale* _METRES_
	The length of one unit of a depth PNG: 0.001 for millimetres.

*--clip*
	Each folder or list of loose frames is a clip, named after the folder and
	keyed _NAME_/000123. Commands that need motion imply it. Inputs stay apart
	down a pipe, and so do plain frames that one command stores together. Tars that
	*cat*(1) joins in a pipe are one input, until the first key comes again. Clips with
	no name are _clip_, _clip-2_ and so on.

*--fps* _N_, *--time-offset* _SECONDS_
	Give loose frames a *time*: the offset, plus their *frame* over the rate. A video
	keeps its own times; *--frames* thins it out.

*--frame-from* *name*|*order*
	Take a loose frame's *frame* from the last number in its name, or from its
	place, counting from 0. By default it keeps a *frame* that it has, and else
	goes by *order*.

*--live*
	Standard input, or the one named pipe, brings a camera's video, in any container
	that *ffmpeg*(1) can read from a pipe. Each sample of the clip _live_ is the newest
	frame, so those that come faster than the pipe takes them are dropped, and leave
	gaps in *frame*. Later commands need no option. Without it no frame is ever dropped,
	and a file refuses it. *grabar-ar*(7) has the whole line.

*--frames* _FIRST_:_LAST_:_STEP_
	Take these samples, by their place in the whole input, counting from 0.
	_LAST_ is included. Any part may be left out: *30:*, *::2*, *7*. Reading stops
	after _LAST_.

*--shard* _I_/_N_
	Of those, take every _N_th, starting at number _I_, from 0. A clip counts as
	one. The commands after it in a pipe are that shard too. See *grabar-cluster*(7).

*--keep-going*
	Name each bad sample and go on; the exit status is still 1. A damaged video
	then gives the frames that it can. A damaged or cut stream, and a failed
	write, always end the run.

# OUTPUT

Samples go to standard output as a stream, unless that is a terminal. Reports are
a table there, or JSON with *--json*.

*-o*, *--output* _PATH_
	Write a folder or a _.tar_. A command that makes one picture for each sample
	can also write a _.png_ or a _.jpg_, if there is one sample, or a video, such
	as a _.mp4_, _.mov_, _.mkv_, _.webm_ or _.gif_.

	A video holds one clip. It keeps the frames' times, or has 30 frames a second
	if they have none. An odd width or height is padded by one pixel.

	It gets the sound of the video that the frames came from. Samples know that by
	its name and size alone, so it is sought where this user last read it, from the
	current folder, and beside the output. A note says if it is not found.

	A picture, a video or a report is replaced without *--force*.

*--keep* _LAYER_,...
	Drop the other layers. The JSON is always kept. It is an error if no sample has
	any of them; *json* keeps the JSON alone.

*--force*
	Replace the samples that the folder or tar holds. They stay until the run has
	reached its end. Other files, and subfolders that are not clips, are left alone.
	With *--shard*, a folder also keeps the samples of the other shards.

*--resume*
	Keep the samples that the folder or tar holds, and add those it lacks. This
	finishes an interrupted run, which leaves no tar, so write a folder when the run is
	long.

An input is never overwritten. Samples are not written inside an input folder of samples,
where they would be read as input the next time, nor into a folder of plain frames, which
they would hide, unless it is the current folder. A picture that is written among plain
frames is one of them from then on.

# FAULTS

Whether a command is killed, runs out of disk or loses the command before it:

- It does not exit with 0. An output that cannot be written is refused before the work.
- Files appear whole or not at all, and so do the samples of a folder. Hidden files that
  a kill leaves are never read, and go when the job is run again.
- A stream or an archive that lacks its end is an error to read. An unfinished folder
  reads as the samples that it has, so check the writer's exit status.
- *--force* leaves the old samples or the new. A folder that was caught between the two
  is refused until *--resume* has finished it. If it had not begun to write, give
  *--force* again: *--resume* would keep the old results.
- Models, checkpoints, the editor's labels and samples that replace others are synced to
  the disk. After a power cut, other outputs of the last minute may be damaged.

A second writer of one file, model or folder is refused. Different shards may fill one
folder at once, and so may runs with *--resume*. Where the file system has no locks, as
on NFS with *nolock*, shards are still safe, but a second writer may go unnoticed.

# EXIT STATUS

0 on success, 1 on failure, and 2 on misuse: options that are wrong or contradict each
other. An input that is missing, or an output that is in the way, is a failure. When
the next command of a pipe closes it, a command ends quietly, by SIGPIPE.

# ENVIRONMENT

*TMPDIR*
	Where compressed archives are unpacked, and where a stream is kept when it
	must be read out of order. The default is _/tmp_. These files have no name,
	and vanish with the command.

*XDG_CACHE_HOME*
	Its _grabar/videos/_ has a link to each video that samples were made from, for
	the sound. The default is _~/.cache_. The links may be removed at any time.

*GRABAR_ISA*
	The highest instruction set to use: *portable*, *neon*, *avx2* or *avx512*.
	Any other word is misuse.

# SEE ALSO

Formats: *grabar-sample*(5), *grabar-image*(5), *grabar-model*(5), *grabar-camera*(5),
*grabar-poses*(5), *grabar-joints*(5), *grabar-object*(5), *grabar-pano*(5),
*grabar-detections*(5), *grabar-table*(5)

Tutorials: *grabar-ar*(7), *grabar-outdoor*(7), *grabar-detectors*(7)

Guides: *grabar-cluster*(7), *grabar-models*(7), *grabar-blending*(7),
*grabar-performance*(7), *grabar-architecture*(7)

Installing: *grabar-install*(7). The C API: *libgrabar*(3).
