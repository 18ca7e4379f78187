grabar-mediapipe-joints(1)

# NAME

grabar-mediapipe-joints - find hand landmarks with MediaPipe

# SYNOPSIS

*grabar-mediapipe-joints* [_OPTION_...] _INPUT_...

# DESCRIPTION

Writes the landmarks of one hand in each picture as JSON Lines, for *--joints*. An _INPUT_
is a photo, a folder of them, or a video. It is a Python script, which runs in the
*python3* of your PATH and needs MediaPipe there:

```
python3 -m venv mediapipe && . mediapipe/bin/activate
pip install mediapipe==0.10.21
grabar-mediapipe-joints photos/ -o joints.jsonl
```

# OPTIONS

*-o*, *--output* _FILE_
	Write this _.jsonl_, and not standard output.

*--side* left|right
	Where both hands show, take this one.

*--force*
	Replace the output.

# SEE ALSO

*grabar-joints*(5), *grabar-label*(1), *grabar-track*(1)
