/* The inside of a sample. */
#ifndef GRABAR_SAMPLE_LAYER_H
#define GRABAR_SAMPLE_LAYER_H

#include <grabar/shard.h>

/* The ways to decode a picture, one for each accessor. */
typedef enum {
    GR_AS_RGB,
    GR_AS_OBJECT,
    GR_AS_BINARY,
    GR_AS_OCCLUSION,
    GR_AS_GREY,
    GR_PICTURE_VIEWS,
    GR_AS_DEPTH = GR_PICTURE_VIEWS,
    GR_AS_FLOW,
    GR_AS_BYTES,
} gr_view;

/* A whole file, a part of one, or a part of a file that someone else keeps open. */
typedef struct {
    enum { GR_IN_MEMORY, GR_IN_FILE, GR_IN_ARCHIVE, GR_IN_SPOOL } where;
    int fd;
    char *path;
    int64_t offset, size;
} gr_extent;

typedef struct gr_label_values gr_label_values;
typedef struct gr_label_set gr_label_set;

/* What a layer's values mean; borrowed from the reader. */
typedef struct {
    const gr_label_values *values;
    gr_label_set *set;
    double depth_scale;
} gr_reading;

typedef struct {
    char *name;   /* "image" */
    char *suffix; /* "image.png", or WebDataset's "png" */
    char *origin; /* "'photos/a.png'", for messages */
    gr_extent extent;
    gr_bytes bytes; /* the encoded layer, once loaded or encoded */
    /* Set by a setter, and then the truth. */
    gr_image picture;
    gr_map metres;
    bool made;
    bool compressed; /* we tried; noise stays stored */
    /* Decoded from `bytes`. */
    gr_image views[GR_PICTURE_VIEWS];
    int width, height;
    gr_reading reading;
} gr_layer;

struct gr_sample {
    char *key;
    gr_layer *layers[GR_MAX_LAYERS];
    int count;
    gr_layer *json_file; /* NULL if it had none */
    cJSON *json;         /* NULL until asked for */
    /* Where it came from. Files at rest do not hold these, and a pipe never holds a path. */
    int64_t input; /* changes from one input to the next */
    /* The clip's name for loose frames among several inputs, the full path of the video that this
     * process read it from, or NULL. */
    char *input_name;
    gr_shard shard; /* its reader's, as far as that knew by then; {0} if it had no reader */
};

/* GR_AS_BYTES for a layer that grabar does not decode. */
gr_view gr_layer_view(const char *name);
bool gr_layer_is_known(const char *name);

/* A name that the sample has already is kept. `name` may be NULL or empty. */
int gr_sample_set_input(gr_sample *sample, int64_t input, const char *name, gr_error *err);
/* That full path, or NULL. */
static inline const char *gr_sample_video(const gr_sample *sample)
{
    return sample->input_name && *sample->input_name == '/' ? sample->input_name : NULL;
}
gr_layer *gr_sample_find(const gr_sample *sample, const char *name);
/* The same, with a message if there is none. */
gr_layer *gr_sample_require(const gr_sample *sample, const char *name, gr_error *err);
/* The size of the "image" layer, which is not decoded. */
int gr_sample_measure(gr_sample *sample, int *width, int *height, gr_error *err);
/* An empty layer for a setter to fill, in place of any of that name. */
gr_layer *gr_sample_replace(gr_sample *sample, const char *name, const char *extension,
                            gr_error *err);
/* Records a layer's size, and fails if another layer is known to differ. */
int gr_layer_check_size(const gr_sample *sample, gr_layer *layer, int width, int height,
                        gr_error *err);
/* Adds an empty layer for the file KEY.SUFFIX; "json" is the sample's JSON. Takes `origin`, which
 * is NULL if making it failed. */
gr_layer *gr_sample_add(gr_sample *sample, const char *suffix, char *origin, gr_error *err);
/* For an image that was KEY.jpg in an archive. If the sample has other files it keeps that name, by
 * which its loaders know it; else it is a plain frame. */
void gr_sample_keep_short_name(gr_sample *sample);

int gr_extent_read(gr_bytes *out, const gr_extent *extent, const char *origin, gr_error *err);
/* Fills layer->bytes from its extent, unless that is done. */
int gr_layer_load(gr_layer *layer, gr_error *err);
/* Leaves the layer's file in layer->bytes, in a form that reads right without the reader's options.
 */
int gr_layer_encode(gr_sample *sample, gr_layer *layer, gr_png_mode mode, gr_error *err);
/* The same for the JSON, which is made if the sample had none. */
int gr_json_encode(gr_sample *sample, gr_error *err);

#endif
