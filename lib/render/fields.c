#include "fields.h"

#include <stdlib.h>
#include <string.h>

static int place_among(const char *words, const char *word)
{
    for (int place = 0; word && *words; place++) {
        size_t length = strcspn(words, " ");
        if (strlen(word) == length && !strncmp(words, word, length))
            return place;
        words += length + (words[length] == ' ');
    }
    return -1;
}

int gr_fields_check(const cJSON *json, const char *known, gr_error *err)
{
    if (!cJSON_IsObject(json))
        return gr_fail(err, "expected a JSON object");
    for (const cJSON *field = json->child; field; field = field->next) {
        if (place_among(known, field->string) < 0)
            return gr_fail(err, "'%.80s' is not one of its fields: %s", field->string, known);
        if (field_of(json, field->string) != field)
            return gr_fail(err, "'%s' is given twice", field->string);
    }
    return 0;
}

static bool read_number(float *out, const cJSON *value, field_type type)
{
    double number = cJSON_GetNumberValue(value);
    if (!(fabs(number) < 1e30))
        return false;
    *out = (float)number;
    return *out >= type.min && *out <= type.max;
}

static int read_color(gr_vec3 *out, const char *text, gr_error *err)
{
    if (!text || *text != '#' || strlen(text) != 7 ||
        strspn(text + 1, "0123456789abcdefABCDEF") != 6)
        return gr_fail(err, "expected a colour such as \"#ff8800\"");
    unsigned long rgb = strtoul(text + 1, NULL, 16);
    *out = gr_v3((float)(rgb >> 16) / 255, (float)(rgb >> 8 & 255) / 255, (float)(rgb & 255) / 255);
    return 0;
}

int gr_field_value(gr_vec3 *out, const cJSON *value, field_type type, gr_error *err)
{
    switch (type.kind) {
    case FIELD_NUMBER:
        if (read_number(&out->x, value, type))
            return 0;
        return gr_fail(err, "expected a number from %g to %g", type.min, type.max);
    case FIELD_VECTOR:
        if (cJSON_IsArray(value) && cJSON_GetArraySize(value) == 3 &&
            read_number(&out->x, value->child, type) &&
            read_number(&out->y, value->child->next, type) &&
            read_number(&out->z, value->child->next->next, type))
            return 0;
        return gr_fail(err, "expected three numbers from %g to %g", type.min, type.max);
    case FIELD_COLOR:
        return read_color(out, cJSON_GetStringValue(value), err);
    case FIELD_WORD:
        out->x = (float)place_among(type.words, cJSON_GetStringValue(value));
        return out->x >= 0 ? 0 : gr_fail(err, "expected one of: %s", type.words);
    default:
        return cJSON_IsString(value) ? 0 : gr_fail(err, "expected text");
    }
}

int gr_field_vector(gr_vec3 *out, const cJSON *json, const char *name, field_type type,
                    gr_error *err)
{
    const cJSON *value = field_of(json, name);
    return value && gr_field_value(out, value, type, err) < 0 ? gr_wrap(err, "'%s'", name) : 0;
}

int gr_field_number(float *out, const cJSON *json, const char *name, field_type type, gr_error *err)
{
    gr_vec3 value = {*out, 0, 0};
    int status = gr_field_vector(&value, json, name, type, err);
    *out = value.x;
    return status;
}

int gr_field_whole(int *out, const cJSON *json, const char *name, field_type type, gr_error *err)
{
    float value = (float)*out;
    if (gr_field_number(&value, json, name, type, err) < 0)
        return -1;
    *out = (int)value;
    return value == floorf(value) ? 0 : gr_fail(err, "'%s': expected a whole number", name);
}

int gr_field_flag(bool *out, const cJSON *json, const char *name, gr_error *err)
{
    const cJSON *value = field_of(json, name);
    if (value && !cJSON_IsBool(value))
        return gr_fail(err, "'%s': expected true or false", name);
    *out = value ? cJSON_IsTrue(value) : *out;
    return 0;
}

int gr_field_text(const char **out, const cJSON *json, const char *name, gr_error *err)
{
    const char *text = cJSON_GetStringValue(field_of(json, name));
    *out = text ? text : *out;
    return gr_field_vector(&(gr_vec3){0}, json, name, TEXT, err);
}

static int read_keys(driven_value *out, const cJSON *json, field_type type, const gr_gadget *gadget,
                     gr_error *err)
{
    if (gr_fields_check(json, "by values between", err) < 0)
        return -1;
    const cJSON *values = field_of(json, "values"), *between = field_of(json, "between");
    *out = (driven_value){gr_gadget_control(gadget, cJSON_GetStringValue(field_of(json, "by"))),
                          .high = 1};
    if (out->control < 0)
        return gr_fail(err, "'by' must name a control");
    if (between && !(cJSON_GetArraySize(between) == 2 &&
                     read_number(&out->low, between->child, NUMBER(0, 1)) &&
                     read_number(&out->high, between->child->next, NUMBER(out->low + 1e-4f, 1))))
        return gr_fail(err, "'between' must be two rising numbers from 0 to 1");
    int count = cJSON_IsArray(values) ? cJSON_GetArraySize(values) : 0;
    if (count < 2 || count > MAX_KEYS)
        return gr_fail(err, "'values' must be a list of 2 to %d", MAX_KEYS);
    for (const cJSON *value = values->child; value; value = value->next)
        if (gr_field_value(&out->keys[out->count++], value, type, err) < 0)
            return -1;
    return 0;
}

int gr_field_driven(driven_value *out, const cJSON *json, const char *name, field_type type,
                    const gr_gadget *gadget, gr_error *err)
{
    const cJSON *value = field_of(json, name);
    if (cJSON_IsObject(value))
        return read_keys(out, value, type, gadget, err) < 0 ? gr_wrap(err, "'%s'", name) : 0;
    out->count = 1;
    return gr_field_vector(out->keys, json, name, type, err);
}
