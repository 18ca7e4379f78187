/* A set of strings, kept as 64-bit hashes. */
#ifndef GRABAR_BASE_KEYSET_H
#define GRABAR_BASE_KEYSET_H

#include <grabar/base.h>

/* {0} is empty. */
typedef struct {
    uint64_t *slots;
    size_t count, capacity;
} gr_keyset;

bool gr_keyset_has(const gr_keyset *set, const char *key);
int gr_keyset_add(gr_keyset *set, const char *key, gr_error *err);
void gr_keyset_free(gr_keyset *set);

#endif
