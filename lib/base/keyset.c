#include "keyset.h"

#include "hash.h"

#include <stdlib.h>
#include <string.h>

static uint64_t *slot_for(const gr_keyset *set, uint64_t value)
{
    size_t at = (value ^ value >> 32) & (set->capacity - 1);
    while (set->slots[at] && set->slots[at] != value)
        at = (at + 1) & (set->capacity - 1);
    return &set->slots[at];
}

bool gr_keyset_has(const gr_keyset *set, const char *key)
{
    return set->count && *slot_for(set, gr_hash(key, strlen(key)));
}

int gr_keyset_add(gr_keyset *set, const char *key, gr_error *err)
{
    if (2 * set->count >= set->capacity) {
        gr_keyset grown = {.count = set->count, .capacity = GR_MAX(2 * set->capacity, 64)};
        if (!(grown.slots = gr_alloc(grown.capacity, sizeof *grown.slots, err)))
            return -1;
        for (size_t i = 0; i < set->capacity; i++)
            *slot_for(&grown, set->slots[i]) = set->slots[i];
        free(set->slots);
        *set = grown;
    }
    uint64_t value = gr_hash(key, strlen(key)), *slot = slot_for(set, value);
    set->count += !*slot;
    *slot = value;
    return 0;
}

void gr_keyset_free(gr_keyset *set)
{
    free(set->slots);
    *set = (gr_keyset){0};
}
