/* Whole reads and writes on descriptors, and scratch files. Messages give only the cause. */
#ifndef GRABAR_SAMPLE_SPOOL_H
#define GRABAR_SAMPLE_SPOOL_H

#include <grabar/base.h>

#include <sys/uio.h>

int gr_read_at(int fd, void *data, size_t size, int64_t offset, gr_error *err);
/* Returns how many bytes came before the end of the file. */
int64_t gr_read_up_to(int fd, void *data, size_t size, gr_error *err);
/* Changes `parts`. */
int gr_write_parts(int fd, struct iovec *parts, int count, gr_error *err);
/* Lets a pipe hold a whole sample, so that its two ends take turns less often. */
void gr_widen_pipe(int fd);

/* An unlinked file under $TMPDIR; returns its descriptor. */
int gr_spool_open(gr_error *err);
int gr_spool_append(int fd, const void *data, size_t size, gr_error *err);

#endif
