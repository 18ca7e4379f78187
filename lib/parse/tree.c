#include <grabar/json.h>

#include <float.h>
#include <math.h>
#include <stdlib.h>

double gr_shortest(float value)
{
    if (value == 0 || !isfinite(value))
        return value + 0.0;
    int whole_digits = 1 + (int)floor(log10(fabs((double)value)));
    for (int digits = FLT_DIG; digits <= FLT_DECIMAL_DIG; digits++) {
        /* Powers of ten are exact, where their inverses are not. */
        double power = pow(10, abs(digits - whole_digits));
        double rounded =
            digits > whole_digits ? rint(value * power) / power : rint(value / power) * power;
        if ((float)rounded == value)
            return rounded;
    }
    return value;
}

cJSON *gr_json_append(cJSON *array, cJSON *item)
{
    if (cJSON_AddItemToArray(array, item))
        return array;
    cJSON_Delete(array);
    cJSON_Delete(item);
    return NULL;
}

cJSON *gr_json_floats(const float *values, int count)
{
    cJSON *array = cJSON_CreateArray();
    for (int i = 0; i < count; i++)
        array = gr_json_append(array, cJSON_CreateNumber(gr_shortest(values[i])));
    return array;
}
