/* The objects that a generator draws from: procedural families and the user's meshes. */
#ifndef GRABAR_SYNTH_CATALOGUE_H
#define GRABAR_SYNTH_CATALOGUE_H

#include "solid.h"

#include <grabar/synth.h>

typedef struct {
    const char *name;
    const solid_family *family; /* or else the next two */
    const gr_prop *prop;
    gr_distance_grid grid;
} catalogue_entry;

typedef struct {
    catalogue_entry *entries;
    int count;
} object_catalogue;

/* Free it after a failure too. */
int gr_catalogue_make(object_catalogue *catalogue, const gr_synth_options *options, gr_error *err);
void gr_catalogue_free(object_catalogue *catalogue);
/* A random member of the entry's kind, with a grip. */
void gr_catalogue_build(solid *object, const catalogue_entry *entry, gr_rng *rng);

#endif
