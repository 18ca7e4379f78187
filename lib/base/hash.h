/* FNV-1a; never 0, which can therefore mark a free slot. */
#ifndef GRABAR_BASE_HASH_H
#define GRABAR_BASE_HASH_H

#include <grabar/base.h>

static inline uint64_t gr_hash(const void *data, size_t size)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001b3;
    return hash ? hash : 1;
}

#endif
