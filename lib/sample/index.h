/* The files of a folder, an archive or a list, grouped into samples. */
#ifndef GRABAR_SAMPLE_INDEX_H
#define GRABAR_SAMPLE_INDEX_H

#include "labels.h"
#include "names.h"

/* How hidden names start, or end, in a folder that is being written; see folder.h. */
#define GR_PENDING ".new-"
#define GR_STAGING ".replacement"
#define GR_JOURNAL "journal"

typedef struct {
    char *name; /* within the folder or archive; in a list, the path */
    char *key, *suffix;
    int64_t offset, size;
    size_t order;  /* as it was added */
    bool is_short; /* a tar's image, named KEY.EXTENSION */
} gr_member;

typedef struct {
    gr_member *members;
    size_t count;
} gr_group;

/* Fill it with one gr_list_* call or with gr_index_add, then group it. */
typedef struct gr_index {
    enum { GR_LIST, GR_FOLDER, GR_TAR, GR_UNPACKED } kind;
    const char *path; /* borrowed */
    int fd;           /* of GR_UNPACKED: the spool */
    gr_member *members;
    size_t count, capacity;
    gr_group *samples; /* by key, in natural order */
    size_t sample_count;
    bool keep_order;      /* an archive whose samples lie one after another */
    bool is_zip;          /* which no WebDataset is */
    bool ours;            /* a tar that grabar wrote */
    gr_shard shard;       /* which such a tar says it is */
    gr_keyset unfinished; /* the escaped keys of a folder's samples that are half written */
    bool half_replaced;   /* it holds old samples beside new ones */
} gr_index;

int gr_index_add(gr_index *index, const char *name, int64_t offset, int64_t size, gr_error *err);
void gr_index_free(gr_index *index);

typedef enum {
    GR_FOLDER_ALONE,
    GR_WITH_SUBFOLDERS,
    GR_UNLESS_FRAMES, /* with subfolders, unless it holds plain frames itself */
} gr_depth;

int gr_list_folder(gr_index *index, const char *path, gr_depth depth, gr_error *err);
void gr_index_drop_unfinished(gr_index *index);
/* Whether it has pictures, and none that is named as a layer. */
bool gr_index_is_frames(const gr_index *index);
/* The names end with a slash. */
int gr_list_subfolders(gr_index *folders, const char *path, gr_error *err);
int gr_list_tar(gr_index *index, const char *path, gr_error *err);
/* Unpacks a compressed archive into a spool. */
int gr_list_compressed(gr_index *index, const char *path, gr_error *err);

/* Gives each file its key and suffix, and drops those of no sample. Without `frames`, a picture
 * whose name has no layer is of no sample. */
int gr_index_group(gr_index *index, bool frames, gr_error *err);
/* Whether some file is named KEY.LAYER.EXTENSION. */
bool gr_index_has_layers(const gr_index *index);

/* NULL if there is none. */
const gr_group *gr_index_find(const gr_index *index, const char *key);
const gr_member *gr_group_layer(const gr_group *group, const char *layer);

/* Adds a member to a sample as KEY.SUFFIX, without reading it unless the index is a spool. */
gr_layer *gr_index_attach(const gr_index *index, const gr_member *member, const char *suffix,
                          gr_sample *sample, gr_error *err);
int gr_index_read(gr_bytes *out, const gr_index *index, size_t sample, const char *layer,
                  gr_error *err);

#endif
