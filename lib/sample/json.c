/* A sample's JSON. It is passed on byte for byte unless a field has changed. */
#include "layer.h"

#include <grabar/json.h>

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define NUMBER_CHARACTERS "+-.0123456789eE"

enum { EXACT_DIGITS = 15 };

static const char *next_number(const char *text)
{
    for (bool quoted = false; *text; text++) {
        if (*text == '"')
            quoted = !quoted;
        else if (quoted && *text == '\\' && text[1])
            text++;
        else if (!quoted && (*text == '-' || isdigit((unsigned char)*text)))
            break;
    }
    return text;
}

/* cJSON holds numbers as doubles, which would round 64-bit ids and nanosecond times. Walking the
 * tree and its text together, this keeps long integers as they were spelled. */
static int keep_long_integers(cJSON *parent, const char **text, gr_error *err)
{
    for (cJSON *item = parent->child; item; item = item->next) {
        if (keep_long_integers(item, text, err) < 0)
            return -1;
        if (!cJSON_IsNumber(item))
            continue;
        const char *number = next_number(*text);
        size_t length = strspn(number, NUMBER_CHARACTERS);
        *text = number + length;
        if (length <= EXACT_DIGITS || strspn(number, "-0123456789") < length)
            continue;
        if (!(item->valuestring = gr_format(err, "%.*s", (int)length, number)))
            return -1;
        item->type = cJSON_Raw;
    }
    return 0;
}

static cJSON *parse(gr_layer *file, gr_error *err)
{
    if (gr_layer_load(file, err) < 0)
        return NULL;
    if (file->bytes.size > GR_MAX_JSON_BYTES) {
        gr_error_set(err, "%s is larger than %d MiB", file->origin, GR_MAX_JSON_BYTES >> 20);
        return NULL;
    }
    const char *text = (const char *)file->bytes.data, *end = text;
    cJSON *json = cJSON_ParseWithLengthOpts(text, file->bytes.size + 1, &end, true);
    if (!json)
        gr_error_set(err, "%s is not JSON in UTF-8: see byte %td", file->origin, end - text);
    else if (!cJSON_IsObject(json))
        gr_error_set(err, "%s must hold a JSON object", file->origin);
    else if (keep_long_integers(json, &text, err) == 0)
        return json;
    cJSON_Delete(json);
    return NULL;
}

cJSON *gr_sample_json(gr_sample *sample, gr_error *err)
{
    if (sample->json)
        return sample->json;
    if (sample->json_file)
        return sample->json = parse(sample->json_file, err);
    if (!(sample->json = cJSON_CreateObject()))
        gr_error_set(err, "out of memory");
    return sample->json;
}

int gr_sample_set_json(gr_sample *sample, const char *field, cJSON *value, gr_error *err)
{
    cJSON *json = gr_sample_json(sample, err);
    if (json && value) {
        cJSON_DeleteItemFromObjectCaseSensitive(json, field);
        if (cJSON_AddItemToObject(json, field, value))
            return 0;
    }
    cJSON_Delete(value);
    return json ? gr_fail(err, "out of memory") : -1;
}

int gr_sample_set_text(gr_sample *sample, const char *field, const char *text, gr_error *err)
{
    return gr_sample_set_json(sample, field, cJSON_CreateString(text), err);
}

int gr_sample_set_number(gr_sample *sample, const char *field, double number, gr_error *err)
{
    return gr_sample_set_json(sample, field, cJSON_CreateNumber(number), err);
}

const char *gr_sample_text(gr_sample *sample, const char *field)
{
    gr_error ignored;
    return gr_text_in(gr_sample_json(sample, &ignored), field);
}

double gr_sample_number(gr_sample *sample, const char *field)
{
    gr_error ignored;
    return gr_number_in(gr_sample_json(sample, &ignored), field);
}

char *gr_sample_field(gr_sample *sample, const char *field, gr_error *err)
{
    const cJSON *json = gr_sample_json(sample, err);
    if (!json)
        return NULL;
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(json, field);
    if (!item) {
        gr_error_set(err, "the JSON of '%s' has no field '%s'", sample->key, field);
        return NULL;
    }
    char *text = cJSON_IsString(item) ? strdup(item->valuestring) : cJSON_PrintUnformatted(item);
    if (!text)
        gr_error_set(err, "out of memory");
    return text;
}

static bool says_the_same(gr_layer *file, const char *text)
{
    gr_error ignored;
    cJSON *before = parse(file, &ignored);
    char *printed = cJSON_PrintUnformatted(before);
    bool same = printed && !strcmp(printed, text);
    free(printed);
    cJSON_Delete(before);
    return same;
}

static int store(gr_sample *sample, const char *text, gr_error *err)
{
    gr_layer *file = sample->json_file;
    if (file && says_the_same(file, text))
        return 0;
    if (!file)
        file = gr_sample_add(sample, "json", gr_format(err, "the JSON of '%s'", sample->key), err);
    if (!file)
        return -1;
    file->extent.where = GR_IN_MEMORY;
    file->bytes.size = 0;
    if (gr_bytes_append(&file->bytes, text, strlen(text), err) < 0)
        return -1;
    return gr_bytes_append(&file->bytes, "\n", 1, err);
}

int gr_json_encode(gr_sample *sample, gr_error *err)
{
    if (!sample->json)
        return sample->json_file ? gr_layer_load(sample->json_file, err) : store(sample, "{}", err);
    char *text = cJSON_PrintUnformatted(sample->json);
    int rc = text ? store(sample, text, err) : gr_fail(err, "out of memory");
    free(text);
    return rc;
}
