#include <grabar/base.h>

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

static void *checked(void *memory, size_t count, size_t size, gr_error *err)
{
    if (!memory)
        gr_error_set(err, "out of memory (%.1f MB wanted)", (double)count * (double)size / 1e6);
    return memory;
}

void *gr_alloc(size_t count, size_t size, gr_error *err)
{
    return checked(calloc(GR_MAX(count, 1), GR_MAX(size, 1)), count, size, err);
}

void *gr_alloc_aligned(size_t count, size_t size, gr_error *err)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        return checked(NULL, count, size, err);
    size_t alignment = bytes >= HUGE_PAGE / 2 ? HUGE_PAGE : CACHE_LINE;
    bytes = GR_ROUND_UP(GR_MAX(bytes, 1), alignment);
    void *memory = aligned_alloc(alignment, bytes);
    if (memory && alignment == HUGE_PAGE)
        madvise(memory, bytes, MADV_HUGEPAGE);
    return checked(memory, count, size, err);
}

int gr_reserve(void *array, size_t *capacity, size_t needed, size_t size, gr_error *err)
{
    if (needed <= *capacity)
        return 0;
    size_t grown = GR_MAX(needed, 2 * *capacity);
    void *items;
    memcpy(&items, array, sizeof items);
    items = checked(reallocarray(items, grown, size), grown, size, err);
    if (!items)
        return -1;
    memcpy(array, &items, sizeof items);
    *capacity = grown;
    return 0;
}
