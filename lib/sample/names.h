/* Keys, file names and their order. */
#ifndef GRABAR_SAMPLE_NAMES_H
#define GRABAR_SAMPLE_NAMES_H

#include <grabar/shard.h>

enum { GR_MAX_NAME = 4096 };

int gr_key_check(const char *key, gr_error *err);
/* "KEY.SUFFIX", with the key's dots escaped. */
int gr_member_name(char out[GR_MAX_NAME], const char *key, const char *suffix, gr_error *err);
/* The key that the first `length` bytes of a file's name spell. Release it with free(). */
char *gr_key_unescape(const char *name, size_t length, gr_error *err);

const char *gr_base_name(const char *path);
/* The length of the name without its last extension, and without all of them. */
size_t gr_stem_length(const char *name);
size_t gr_first_dot_length(const char *name);
/* The length of KEY in "KEY.LAYER.EXTENSION" for a layer that grabar knows, or else 0. */
size_t gr_known_key_length(const char *name);
/* The length of the layer's name in "LAYER.EXTENSION". LabelMe's "image.json" is a layer apart. */
size_t gr_layer_name_length(const char *suffix);
/* What follows the key in the file's name as we write it: "JPG" becomes "image.jpg". */
void gr_normal_suffix(char out[GR_MAX_NAME], const char *suffix);

bool gr_is_picture_name(const char *name);
bool gr_is_video_name(const char *name);
/* A picture, or one of WebDataset's labels and arrays; not README.txt and the like. */
bool gr_makes_sample(const char *name);
/* Hidden files, and the metadata of macOS and WebDataset. */
bool gr_is_ignored_name(const char *name);

/* As a folder would key the picture that an annotation names; a .json stands for a picture of its
 * stem. Release it with free(). */
char *gr_picture_key(const char *name, gr_error *err);
/* 0 unless one path ends with the whole of the other; more the longer that is; most if equal. */
size_t gr_path_agreement(const char *a, const char *b);
/* The last run of digits, or -1. */
int64_t gr_last_number(const char *key);

/* Like strcmp, with runs of digits compared as numbers. */
int gr_natural_compare(const char *a, const char *b);

/* A set of strings, kept as 64-bit hashes; {0} is empty. */
typedef struct {
    uint64_t *slots;
    size_t count, capacity;
} gr_keyset;

bool gr_keyset_has(const gr_keyset *set, const char *key);
int gr_keyset_add(gr_keyset *set, const char *key, gr_error *err);
void gr_keyset_free(gr_keyset *set);

#endif
