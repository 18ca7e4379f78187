/* The procedural objects of grabar-synth, on their own. */
#ifndef GRABAR_FAMILY_H
#define GRABAR_FAMILY_H

#include <grabar/render.h>

/* The index, as in gr_synth_family, of the family with this name in any case, or -1. */
int gr_family_find(const char *name);
/* The seed's member of a family, centred, and scaled to `size` unless that is 0. */
int gr_family_prop(gr_prop *out, int family, uint64_t seed, float size, gr_error *err);

#endif
