/* Values of options that are more than one number. */
#ifndef GRABAR_CLI_WORDS_H
#define GRABAR_CLI_WORDS_H

#include <grabar/image.h>

/* Reads 1 to `most` numbers from `low` to `high`, parted by commas. Gives their count, or -1. */
int gr_parse_numbers(double *out, int most, const char *text, double low, double high);
/* "RRGGBB" or "#RRGGBB". */
bool gr_parse_color(gr_color *out, const char *text);

#endif
