/* The loop for commands that work on each frame of a clip together with the next. A sample is
 * written once the one after it has been seen. Loose frames count as a clip. */
#ifndef GRABAR_CLI_CLIPS_H
#define GRABAR_CLI_CLIPS_H

#include "cli.h"

/* All run in order on the calling thread. Messages get the sample's key. */
typedef struct {
    void *context;
    /* Optional. Runs once the input is open. The reader's last sample is always a step's `later`.
     */
    void (*begin)(void *context, const gr_reader *reader);
    /* Optional. Looks at a sample whose `image` is sound, and changes nothing that lasts: a failure
     * is a bad sample, which --keep-going skips. */
    int (*check)(void *context, gr_sample *sample, gr_error *err);
    /* `earlier` is NULL at the start of a clip, and `later` at its end. Both have one size. After
     * this `earlier` is written. A failure ends the run. */
    int (*step)(void *context, gr_sample *earlier, gr_sample *later, gr_error *err);
    const char *picture; /* as in gr_job */
} gr_clip_job;

int gr_run_clips(gr_cli *cli, const gr_io *io, const gr_clip_job *job, gr_error *err);

#endif
