/* Looking after datasets: shuffling, splitting and contact sheets. */
#ifndef GRABAR_CURATE_H
#define GRABAR_CURATE_H

#include <grabar/draw.h>
#include <grabar/sample.h>

/* The numbers below `count` in a random order. Release them with free(). */
size_t *gr_permutation(size_t count, uint64_t seed, gr_error *err);

enum { GR_MAX_PARTS = 8 };

typedef struct {
    int count;
    char names[GR_MAX_PARTS][128];
    double shares[GR_MAX_PARTS]; /* they sum to 1 */
} gr_shares;

/* From text such as "train=0.9,val=0.1" or "train=8,val=1,test=1". */
int gr_shares_parse(gr_shares *out, const char *text, gr_error *err);
/* The part of each sample, as near to the shares as whole groups allow, and with no part empty. A
 * group is the samples with one value of the JSON `field`; with NULL, a clip or a single sample.
 * Release the result with free(). */
uint8_t *gr_split(const gr_dataset *dataset, const gr_shares *parts, const char *field,
                  uint64_t seed, gr_error *err);

/* A contact sheet of samples. Each takes a strip of tiles: the image, and the image under each
 * layer that can be shown. The first sample decides which tiles there are. Set the first three
 * fields, and zero the rest. */
typedef struct {
    int capacity;  /* the most samples that will be added */
    int per_row;   /* 0 makes the sheet about as wide as a screen */
    int tile_side; /* the longer one */
    int count, view_count;
    const char *views[8];
    gr_sheet sheet;
} gr_sample_sheet;

int gr_sample_sheet_add(gr_sample_sheet *sheet, gr_sample *sample, gr_error *err);
/* The rows in use; the pixels belong to the sheet. */
gr_image gr_sample_sheet_picture(const gr_sample_sheet *sheet);
void gr_sample_sheet_free(gr_sample_sheet *sheet);

#endif
