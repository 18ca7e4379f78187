/* The notations that calibrations are saved in, each read into one kind of tree. */
#ifndef GRABAR_DOCUMENT_H
#define GRABAR_DOCUMENT_H

#include <grabar/base.h>

#include <cjson/cJSON.h>

/* Tells XML, JSON, YAML and bare numbers apart by their look. Only JSON and bare numbers have
 * numbers in the tree; the others leave them as strings. `text` has a NUL after `size`, and is
 * spent. The caller deletes the result. */
cJSON *gr_document_parse(char *text, size_t size, gr_error *err);

/* The characters that may stand between numbers. */
#define GR_NUMBER_GAPS " \t\r\n,;[]()\"'"

#endif
