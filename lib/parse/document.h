/* The notations that calibrations are saved in, each read into one kind of tree. */
#ifndef GRABAR_PARSE_DOCUMENT_H
#define GRABAR_PARSE_DOCUMENT_H

#include <grabar/file.h>

#include <cjson/cJSON.h>

/* Tells XML, JSON, YAML and bare numbers apart by their look. Only JSON and bare numbers have
 * numbers in the tree; the others leave them as strings. The file's bytes are
 * spent. The caller deletes the result. */
cJSON *gr_document_parse(gr_bytes *file, gr_error *err);
/* The same for what is known to be YAML in UTF-8, keeping all its characters. */
cJSON *gr_yaml_parse(char *text, gr_error *err);

/* The characters that may stand between numbers. */
#define GR_NUMBER_GAPS " \t\r\n,;[]()\"'"

#endif
