/* The kinds of output, behind one interface. */
#ifndef GRABAR_SAMPLE_SINK_H
#define GRABAR_SAMPLE_SINK_H

#include "source.h"

enum { GR_MAX_FILES = GR_MAX_LAYERS + 1 };

/* A sample's encoded files, with its JSON last. */
typedef struct {
    const gr_layer *items[GR_MAX_FILES];
    int count;
} gr_files;

/* Each kind embeds this as its first field. `output` and `source` are borrowed. */
typedef struct gr_sink gr_sink;
struct gr_sink {
    /* `files` is empty for a picture or a video. */
    int (*put)(gr_sink *sink, gr_sample *sample, const gr_files *files, gr_error *err);
    int (*finish)(gr_sink *sink, gr_error *err);
    void (*destroy)(gr_sink *sink);
    bool (*has)(const gr_sink *sink, const char *key); /* NULL if it cannot resume */
    gr_png_mode mode;
    gr_atomic file;   /* of a sink that makes one file */
    bool replaces;    /* `file` takes the place of an archive */
    char *lost_sound; /* of a video: the one that its frames came from, if that was not found */
};

gr_sink *gr_sink_tar(const gr_output *output, int64_t count, gr_error *err);
gr_sink *gr_sink_folder(const gr_output *output, const gr_reader *source, gr_error *err);
gr_sink *gr_sink_picture(const gr_output *output, gr_error *err);
gr_sink *gr_sink_video(const gr_output *output, gr_error *err);
/* Completes a folder's interrupted replacement. */
int gr_folder_recover(const char *folder, gr_error *err);

int gr_refuse_held(const char *path, gr_error *err);

#endif
