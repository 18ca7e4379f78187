/* Keys, and the names of a sample's files. */
#ifndef GRABAR_SAMPLE_NAMES_H
#define GRABAR_SAMPLE_NAMES_H

#include "base/keyset.h"
#include "base/path.h"

#include <grabar/shard.h>

enum { GR_MAX_NAME = 4096 };

int gr_key_check(const char *key, gr_error *err);
/* "KEY.SUFFIX", with the key's dots escaped. */
int gr_member_name(char out[GR_MAX_NAME], const char *key, const char *suffix, gr_error *err);
/* The key that the first `length` bytes of a file's name spell. Release it with free(). */
char *gr_key_unescape(const char *name, size_t length, gr_error *err);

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

#endif
