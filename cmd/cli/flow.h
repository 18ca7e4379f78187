/* Samples flowing through a job on several threads, in order. */
#ifndef GRABAR_CLI_FLOW_H
#define GRABAR_CLI_FLOW_H

#include "cli.h"

typedef struct {
    gr_cli *cli;
    const gr_job *job;
    gr_reader *reader;      /* NULL for a source */
    gr_selection selection; /* of a source */
    gr_writer *writer;      /* NULL for a sink */
    int64_t count;
    bool keep_going;
} gr_flow;

int gr_flow_run(const gr_flow *flow, gr_error *err);

#endif
