/* The kinds of input, behind one interface. */
#ifndef GRABAR_SAMPLE_SOURCE_H
#define GRABAR_SAMPLE_SOURCE_H

#include "index.h"

/* Each kind embeds this as its first field. Paths are borrowed. */
typedef struct gr_source gr_source;
struct gr_source {
    /* As gr_reader_next. At its end a source gives back what it holds of the system. */
    int (*next)(gr_source *source, gr_sample **out, gr_error *err);
    void (*destroy)(gr_source *source);
    int64_t count;  /* or -1, or GR_LIVE */
    gr_shard shard; /* which it says it is, so far */
};

/* Takes a grouped index. */
gr_source *gr_source_index(gr_index *index, gr_error *err);
/* A NULL path is standard input. Once `wake_fd` is readable, waiting fails. A stream of no bytes is
 * an error. */
gr_source *gr_source_stream(const char *path, int wake_fd, gr_error *err);
typedef struct {
    bool rough;          /* colours that take less time, and are off by a level or two */
    int64_t first, step; /* the other frames may come without their pictures */
} gr_video_needs;
gr_source *gr_source_video(const char *path, gr_video_needs needs, gr_error *err);
/* The frames that are needed come in windows of `size`, which are dealt to shards in turn. */
typedef struct {
    int size;
    gr_shard own;
} gr_windows;
/* As gr_source_video, but other shards' windows may come without their pictures too. */
gr_source *gr_source_windows(const char *path, gr_video_needs needs, gr_windows windows,
                             gr_error *err);
/* The clip that a video's frames will be in. */
void gr_video_clip(char out[GR_MAX_KEY], const char *path);
/* Decoding starts near `offset` seconds into the file. The source gives the first frame that it
 * finds there, and then those from `from` on. That and the samples' times are the file's own
 * stamps, which need not start at 0; their numbers mean nothing. */
typedef struct {
    double offset, from;
} gr_video_seek;
/* As gr_source_video if `seek` is NULL, but with no count. */
gr_source *gr_source_video_at(const char *path, bool rough, const gr_video_seek *seek,
                              gr_error *err);
/* Whether the ffmpeg of such a source has met damage so far. */
bool gr_video_has_complained(const gr_source *source);
/* A video on a pipe; the arguments are as for a stream. */
gr_source *gr_source_live(const char *path, int wake_fd, gr_error *err);

typedef enum {
    GR_PATH_FOLDER,
    GR_PATH_TAR,
    GR_PATH_COMPRESSED,
    GR_PATH_PICTURE,
    GR_PATH_VIDEO,
    GR_PATH_STREAM,
} gr_path_kind;

int gr_path_identify(gr_path_kind *kind, const char *path, gr_error *err);
/* Lists and groups a folder, an archive or one picture. Free the index even after a failure. */
int gr_index_open(gr_index *index, const char *path, gr_path_kind kind, gr_depth depth,
                  gr_error *err);

/* Layers from folders or files of their own. */
typedef struct gr_join gr_join;

/* Whether a name is "LAYER=PATH,..." and not that of a file. */
bool gr_is_layer_list(const char *name);
/* `list` is such a name, or NULL to take `paths`. */
gr_join *gr_join_open(const char *list, const char *const paths[GR_LAYER_COUNT], gr_error *err);
void gr_join_free(gr_join *join);
/* NULL if that layer is not given. */
const char *gr_join_path(const gr_join *join, gr_layer_id id);
/* 0, -1 or GR_BAD_SAMPLE. */
int gr_join_apply(gr_join *join, gr_sample *sample, gr_error *err);
/* Empty samples with all the keys that the layers have, to apply the join to. */
gr_source *gr_source_keys(const gr_join *join, gr_error *err);

/* gr_reader_open, with choices for videos. `windows` may be {0}. */
gr_reader *gr_reader_start(const gr_input *input, bool rough, gr_windows windows, gr_error *err);
/* The place in the whole input of the sample that was read last. */
int64_t gr_reader_place(const gr_reader *reader);
const gr_input *gr_reader_input(const gr_reader *reader);
/* Whether this very file or folder was named as an input. */
bool gr_reader_reads(const gr_reader *reader, const char *path);

#endif
