/* Reading tar headers from a file or a pipe, and writing them. libarchive is not used for plain
 * tars: it gives no offsets to index by, misses a cut between members, and slows every start. */
#ifndef GRABAR_SAMPLE_TAR_H
#define GRABAR_SAMPLE_TAR_H

#include "names.h"

enum { GR_TAR_BLOCK = 512 };

typedef struct {
    int fd;
    const char *origin; /* for messages */
    int64_t file_size;  /* of a file to seek in; 0 for a pipe */
    int wake_fd;        /* for a pipe: once this is readable, waiting fails */
    /* The current member. */
    char name[GR_MAX_NAME];
    int64_t offset, size;
    /* Within a stream of ours, whose samples end with their JSON. */
    bool ours;
    int64_t announced; /* its length, -1 or GR_LIVE */
    gr_shard shard;    /* which it is; none once a second archive has followed */
    /* The input that the current member came from, as in a sample. */
    int64_t input;
    char input_name[GR_MAX_NAME];
    /* Private. */
    int64_t position, next_header;
    bool open;  /* a member has come since the last end mark */
    bool ended; /* there has been such a mark */
} gr_tar;

bool gr_tar_is_header(const uint8_t block[GR_TAR_BLOCK]);
/* Moves to the next file, through joined archives: 1, 0 at the marked end, or -1. */
int gr_tar_next(gr_tar *tar, gr_error *err);
int gr_tar_read(gr_tar *tar, gr_bytes *out, gr_error *err);
/* Removes "./" from a member's name, and refuses one that points outside or is too large. */
int gr_member_check(char *name, int64_t size, const char *origin, gr_error *err);

/* Each appends to `out`. A member's bytes follow its header, padded with zeros to a block. */
int gr_tar_put_start(gr_bytes *out, int64_t count, gr_shard shard, gr_error *err);
int gr_tar_put_shard(gr_bytes *out, gr_shard shard, gr_error *err); /* corrects the start's */
/* `input` is NULL, or the name of the input that begins with this member, which may be empty. */
int gr_tar_put_header(gr_bytes *out, const char *name, size_t size, const char *input,
                      gr_error *err);

static inline size_t gr_tar_padding(size_t size)
{
    return GR_ROUND_UP(size, GR_TAR_BLOCK) - size;
}

#endif
