/* The parts of a job that --shard makes; grabar-cluster(7) describes them. */
#ifndef GRABAR_SHARD_H
#define GRABAR_SHARD_H

#include <grabar/sample.h>

/* Part `index` of `count`. {0} and 0/1 are the whole. */
typedef struct {
    int64_t index, count;
} gr_shard;

static inline bool gr_is_shard(gr_shard shard)
{
    return shard.count > 1;
}

/* "I/N"; NULL is the whole. */
int gr_shard_parse(gr_shard *out, const char *text, gr_error *err);

enum { GR_SHARD_TEXT = 48 };
/* Writes "I/N" and returns it, or returns NULL for the whole. */
const char *gr_shard_text(char out[GR_SHARD_TEXT], gr_shard shard);

/* What the reader selects, within the shard that its one input says it is. A stream may turn out to
 * have others joined to it, so the answer is final only at the end. */
gr_shard gr_reader_shard(const gr_reader *reader);

/* The same on every machine, and never 0. Reports store it. */
uint64_t gr_key_hash(const char *key);

#endif
