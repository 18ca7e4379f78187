#include "lexicon.h"

#include "hash.h"

#include <stdlib.h>
#include <string.h>

const char *gr_lexicon_word(const gr_lexicon *lexicon, int number)
{
    return (const char *)lexicon->words.data + (number ? lexicon->ends[number - 1] + 1 : 0);
}

static size_t size_of(const gr_lexicon *lexicon, int number)
{
    return lexicon->ends[number] - (number ? lexicon->ends[number - 1] + 1 : 0);
}

static int32_t *slot_of(const gr_lexicon *lexicon, const void *word, size_t size)
{
    uint64_t hash = gr_hash(word, size);
    for (size_t at = hash ^ hash >> 32;; at++) {
        int32_t *slot = &lexicon->slots[at & (lexicon->slot_count - 1)];
        if (!*slot || (size_of(lexicon, *slot - 1) == size &&
                       !memcmp(gr_lexicon_word(lexicon, *slot - 1), word, size)))
            return slot;
    }
}

int gr_lexicon_find(const gr_lexicon *lexicon, const void *word, size_t size)
{
    return lexicon->count ? *slot_of(lexicon, word, size) - 1 : -1;
}

int gr_lexicon_find_text(const gr_lexicon *lexicon, const char *text)
{
    return gr_lexicon_find(lexicon, text, strlen(text));
}

static int grow(gr_lexicon *lexicon, gr_error *err)
{
    size_t count = GR_MAX(2 * lexicon->slot_count, 64);
    int32_t *slots = gr_alloc(count, sizeof *slots, err);
    if (!slots)
        return -1;
    free(lexicon->slots);
    lexicon->slots = slots;
    lexicon->slot_count = count;
    for (int i = 0; i < lexicon->count; i++)
        *slot_of(lexicon, gr_lexicon_word(lexicon, i), size_of(lexicon, i)) = i + 1;
    return 0;
}

int gr_lexicon_add(gr_lexicon *lexicon, const void *word, size_t size, gr_error *err)
{
    size_t count = (size_t)lexicon->count;
    if (2 * count >= lexicon->slot_count && grow(lexicon, err) < 0)
        return -1;
    int32_t *slot = slot_of(lexicon, word, size);
    if (*slot)
        return *slot - 1;
    if (gr_reserve(&lexicon->ends, &lexicon->capacity, count + 1, sizeof(size_t), err) < 0 ||
        gr_bytes_append(&lexicon->words, word, size, err) < 0 ||
        gr_bytes_append(&lexicon->words, "", 1, err) < 0)
        return -1;
    lexicon->ends[count] = lexicon->words.size - 1;
    *slot = ++lexicon->count;
    return *slot - 1;
}

int gr_lexicon_add_text(gr_lexicon *lexicon, const char *text, gr_error *err)
{
    return gr_lexicon_add(lexicon, text, strlen(text), err);
}

void gr_lexicon_free(gr_lexicon *lexicon)
{
    gr_bytes_free(&lexicon->words);
    free(lexicon->ends);
    free(lexicon->slots);
    *lexicon = (gr_lexicon){0};
}
