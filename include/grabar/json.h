/* Short cuts for cJSON's trees. Files too large for one are in parse.h. */
#ifndef GRABAR_JSON_H
#define GRABAR_JSON_H

#include <cjson/cJSON.h>

/* An object's member, or NaN and NULL if it is missing or of another type. The object may be NULL.
 */
static inline double gr_number_in(const cJSON *object, const char *key)
{
    return cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(object, key));
}

static inline const char *gr_text_in(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
}

/* The double with the fewest digits that is still this float. */
double gr_shortest(float value);
/* A JSON array of floats, each as short as it can be written, or NULL if memory ran out. */
cJSON *gr_json_floats(const float *values, int count);
/* Takes both, and gives the array; or frees both and gives NULL, if either is NULL. */
cJSON *gr_json_append(cJSON *array, cJSON *item);

#endif
