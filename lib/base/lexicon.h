/* Distinct strings of bytes, numbered from 0 in the order that they came; {0} is empty. */
#ifndef GRABAR_BASE_LEXICON_H
#define GRABAR_BASE_LEXICON_H

#include <grabar/file.h>

typedef struct {
    gr_bytes words; /* each with a NUL after it */
    size_t *ends, capacity;
    int count;
    int32_t *slots; /* a word's number plus one, or 0 */
    size_t slot_count;
} gr_lexicon;

/* The word's number, or -1. */
int gr_lexicon_find(const gr_lexicon *lexicon, const void *word, size_t size);
int gr_lexicon_find_text(const gr_lexicon *lexicon, const char *text);
/* The same, adding it if it is new. */
int gr_lexicon_add(gr_lexicon *lexicon, const void *word, size_t size, gr_error *err);
int gr_lexicon_add_text(gr_lexicon *lexicon, const char *text, gr_error *err);
/* It lasts until the next word is added. */
const char *gr_lexicon_word(const gr_lexicon *lexicon, int number);
void gr_lexicon_free(gr_lexicon *lexicon);

#endif
