libgrabar(3)

# NAME

libgrabar - put virtual objects into real video, from C

# SYNOPSIS

```
cc grab.c $(pkg-config --cflags --libs grabar) -o grab
```

If grabar is installed in a _PREFIX_ of your own, first set *PKG_CONFIG_PATH* to
_PREFIX/lib/pkgconfig_. In C++, include the headers inside *extern "C" { }*.

# EXAMPLE

This program reads raw 640x480 frames, each an RGB picture and then an RGBA object. It draws
the object into the picture, behind the fingers that hold it, and writes the result. The
pixels are those of *grabar-infer --clip | grabar-compose*.

```
#include <err.h>
#include <grabar/compositor.h>
#include <stdio.h>

int main(void)
{
    enum { W = 640, H = 480 };
    static uint8_t rgb[W * H * 3], rgba[W * H * 4];
    gr_image frame = {W, H, 3, rgb}, object = {W, H, 4, rgba};
    gr_error error;
    gr_compositor *hands = gr_compositor_new("hand", 0, &error);
    if (!hands)
        errx(1, "%s", error.message);
    while (fread(rgb, sizeof rgb, 1, stdin) && fread(rgba, sizeof rgba, 1, stdin)) {
        if (gr_compositor_draw(hands, &frame, &object, &error) < 0)
            errx(1, "%s", error.message);
        fwrite(rgb, sizeof rgb, 1, stdout);
    }
    gr_compositor_free(hands);
}
```

# CONVENTIONS

- A function that can fail takes a *gr_error* last, and returns -1 or NULL with a one-line
  message in it. The library prints nothing and has no mutable globals.
- A *gr_image* is 8-bit grey, RGB or RGBA, top row first, with no padding; alpha is not
  premultiplied. It may point at your own memory.
- What *\_new*, *\_open*, *\_load* or *\_decode* gives is yours to release, as its header
  says. Every *\_free* accepts NULL.
- Space is in metres: x right, y down, z forward.
- The built-in models are found at _../share/grabar_ from _libgrabar.so_, wherever your
  program is. Their terms are not the code's: see *grabar-models*(7).
- The API may change with the minor version, which is part of the library's name. Build
  your program again after such an upgrade.

# HEADERS

The contracts are in the headers, in _include/grabar_. Start from these:

```
compositor.h                     a frame and an object in, the composite out
hand.h  infer.h  compose.h       its steps: the model, the masks, the blend
base.h  image.h  draw.h          errors, threads; pictures and their codecs
sample.h                         datasets, streams and videos
geom.h  calibration.h  marker.h  poses and cameras; ArUco markers
render.h  gadget.h  ar.h         meshes; objects with controls; the grab loop
synth.h  label.h  score.h        making tuples, and scoring predictions
nn.h  train.h  onnx.h            nets, training, export
scene.h  outdoor.h               outdoor classes and blending
flow.h  depth.h                  optical flow, and depth from motion
pano.h  detect.h  timeline.h     panoramas; detections against the truth
```

# SEE ALSO

*grabar*(1), *grabar-infer*(1), *grabar-compose*(1), *grabar-architecture*(7)
