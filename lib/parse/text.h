/* Users' text files, whichever system saved them. */
#ifndef GRABAR_PARSE_TEXT_H
#define GRABAR_PARSE_TEXT_H

#include <grabar/file.h>

/* Leaves a whole file's bytes as a string with no byte-order mark, converting UTF-16 to UTF-8.
 * Fails on a NUL. The message gives the cause, and the caller adds the file's name. */
int gr_text_decode(gr_bytes *text, gr_error *err);
/* For a file too large to copy. It only replaces UTF-16 with UTF-8. */
int gr_text_decode_mapping(gr_mapping *file, gr_error *err);
bool gr_text_is_utf16(const void *data, size_t size);

/* Cuts the blanks from both ends, in place. */
char *gr_text_trim(char *text);

/* The next name of a list with one on each line, or NULL; *rest moves past it. It works in place,
 * and passes over empty lines, comments after "# ", and a spreadsheet's quotes and empty cells. */
char *gr_text_next_name(char **rest);
/* If the lines are numbered from 0, as in "0: person", blanks out the numbers and any heading.
 * Else it fails if the first line may be a heading, such as "name". */
int gr_text_unnumber(char *text, gr_error *err);

#endif
