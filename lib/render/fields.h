/* Typed fields of an object's description. Each reader leaves *out alone if the field is missing,
 * and names the field in its error. */
#ifndef GRABAR_RENDER_FIELDS_H
#define GRABAR_RENDER_FIELDS_H

#include "gadget_body.h"

typedef enum { FIELD_NUMBER, FIELD_VECTOR, FIELD_COLOR, FIELD_WORD, FIELD_TEXT } field_kind;

typedef struct {
    field_kind kind;
    float min, max;    /* of numbers and vectors */
    const char *words; /* "one two three"; a word reads as its place */
} field_type;

#define NUMBER(low, high) ((field_type){FIELD_NUMBER, low, high, NULL})
#define VECTOR(low, high) ((field_type){FIELD_VECTOR, low, high, NULL})
#define COLOR ((field_type){.kind = FIELD_COLOR})
#define WORD(list) ((field_type){.kind = FIELD_WORD, .words = (list)})
#define TEXT ((field_type){.kind = FIELD_TEXT})

static inline const cJSON *field_of(const cJSON *json, const char *name)
{
    return cJSON_GetObjectItemCaseSensitive(json, name);
}

/* Fails unless `json` is an object with only these fields, each once, as in "one two three". */
int gr_fields_check(const cJSON *json, const char *known, gr_error *err);
/* A value itself, not a field. A number or a word is in out->x, and text is only checked. */
int gr_field_value(gr_vec3 *out, const cJSON *value, field_type type, gr_error *err);

int gr_field_vector(gr_vec3 *out, const cJSON *json, const char *name, field_type type,
                    gr_error *err);
int gr_field_number(float *out, const cJSON *json, const char *name, field_type type,
                    gr_error *err);
int gr_field_whole(int *out, const cJSON *json, const char *name, field_type type, gr_error *err);
int gr_field_flag(bool *out, const cJSON *json, const char *name, gr_error *err);
int gr_field_text(const char **out, const cJSON *json, const char *name, gr_error *err);
/* A value, or {"by": CONTROL, "values": [...], "between": [LOW, HIGH]}. */
int gr_field_driven(driven_value *out, const cJSON *json, const char *name, field_type type,
                    const gr_gadget *gadget, gr_error *err);

#endif
