/* A FILE that writes to memory. */
#ifndef GRABAR_BASE_DRAFT_H
#define GRABAR_BASE_DRAFT_H

#include <grabar/file.h>

typedef struct {
    FILE *out;
    char *data;
    size_t size;
} gr_draft;

int gr_draft_open(gr_draft *draft, gr_error *err);
/* Releases the draft. Unless `rc` is a failure, which it passes on, *bytes gets its contents. */
int gr_draft_close(gr_bytes *bytes, gr_draft *draft, int rc, gr_error *err);

#endif
