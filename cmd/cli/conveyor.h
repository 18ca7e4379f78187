/* Samples passing through a job on several threads, in order. */
#ifndef GRABAR_CLI_CONVEYOR_H
#define GRABAR_CLI_CONVEYOR_H

#include "cli.h"

typedef struct {
    gr_cli *cli;
    const gr_job *job;
    /* The samples come from the reader, or else the dataset, or else the job's keys. */
    gr_reader *reader;
    const gr_dataset *dataset;
    const size_t *order;
    gr_selection selection; /* of the keys */
    gr_writer *writer;      /* NULL for a sink */
    int64_t count;
    bool keep_going;
} gr_conveyor;

typedef int gr_drive(const gr_conveyor *belt, gr_error *err);
gr_drive gr_conveyor_run;
/* Puts the sample's key before the message, unless that holds it already. Gives -1. */
int gr_name_sample(gr_error *err, const gr_sample *sample);
/* gr_run_filter, with another way of getting the samples from the reader to the writer. */
int gr_run_filter_by(gr_drive *drive, gr_cli *cli, const gr_io *io, gr_job *job, gr_error *err);

/* Completes the input from the state of standard input, and checks it; a failure is misuse. `needs`
 * is as for a job. */
int gr_check_input(gr_cli *cli, gr_input *input, unsigned needs, gr_error *err);

/* For work that frees all of one sample before the next, whose buffers would otherwise go back to
 * the kernel and fault in again page by page. Work in stages would only hold more memory. */
void gr_keep_freed_memory(void);

#endif
