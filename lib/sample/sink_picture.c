/* One layer of one sample, as a PNG or a JPEG. */
#include "sink.h"

#include <grabar/encode.h>

#include <stdlib.h>

typedef struct {
    gr_sink base;
    const gr_output *output;
    bool written;
} picture_sink;

static int put(gr_sink *sink, gr_sample *sample, const gr_files *files, gr_error *err)
{
    (void)files;
    picture_sink *s = (picture_sink *)sink;
    const char *path = s->output->path;
    if (s->written)
        return gr_fail(err,
                       "'%s' holds one picture, but there are several samples; write a folder or "
                       "a video, or choose one with --frames",
                       path);
    s->written = true;
    gr_layer *layer = gr_sample_find(sample, s->output->picture);
    /* The layer's own PNG keeps its palette or alpha. */
    if (gr_has_extension(path, "png") && layer && gr_has_extension(layer->suffix, "png")) {
        if (gr_layer_encode(sample, layer, GR_PNG_FAST, err) < 0)
            return -1;
        fwrite(layer->bytes.data, 1, layer->bytes.size, sink->file.stream);
        return 0;
    }
    size_t size = 0;
    const gr_image *rgb = gr_sample_rgb(sample, s->output->picture, err);
    void *data = rgb ? gr_encode_for(rgb, path, &size, err) : NULL;
    if (!data)
        return -1;
    fwrite(data, 1, size, sink->file.stream);
    free(data);
    return 0;
}

static int finish(gr_sink *sink, gr_error *err)
{
    const picture_sink *s = (picture_sink *)sink;
    return s->written ? 0 : gr_fail(err, "there is no sample for '%s'", s->output->path);
}

static void destroy(gr_sink *sink)
{
    free(sink);
}

gr_sink *gr_sink_picture(const gr_output *output, gr_error *err)
{
    picture_sink *s = gr_alloc(1, sizeof *s, err);
    if (!s)
        return NULL;
    *s = (picture_sink){.base = {.put = put, .finish = finish, .destroy = destroy},
                        .output = output};
    if (gr_atomic_open(&s->base.file, output->path, err) == 0)
        return &s->base;
    free(s);
    return NULL;
}
