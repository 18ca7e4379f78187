/* Strings, and users' text kept as text in the files that we write. The caller checks ferror(). */
#ifndef GRABAR_TEXT_H
#define GRABAR_TEXT_H

#include <grabar/base.h>

#include <stdio.h>

bool gr_is_utf8(const char *text);
/* Sets *out to a copy to free(), or to NULL if the text is. */
int gr_copy_text(char **out, const char *text, gr_error *err);
/* Adds to a list for a message, after the separator unless it is empty. What has no room is cut. */
void gr_list_add(char *list, size_t size, const char *separator, const char *format, ...)
    GR_PRINTF(4, 5);

/* A JSON string. Bytes that are not UTF-8 become U+FFFD. */
void gr_put_json_text(FILE *file, const char *text);
/* With so many significant digits; null unless it is finite. */
void gr_put_json_number(FILE *file, double number, int digits);
/* A CSV cell. An apostrophe keeps a spreadsheet from running it as a formula. */
void gr_put_csv_text(FILE *file, const char *text);

#endif
