#include "words.h"

#include <stdlib.h>
#include <string.h>

int gr_parse_numbers(double *out, int most, const char *text, double low, double high)
{
    for (int count = 0; count < most; text++) {
        char *end;
        double number = strtod(text, &end);
        if (end == text || !(number >= low && number <= high))
            return -1;
        out[count++] = number;
        text = end + strspn(end, " ");
        if (*text != ',')
            return *text ? -1 : count;
    }
    return -1;
}

bool gr_parse_color(gr_color *out, const char *text)
{
    text += *text == '#';
    unsigned long rgb = strtoul(text, NULL, 16);
    *out = (gr_color){(uint8_t)(rgb >> 16), (uint8_t)(rgb >> 8), (uint8_t)rgb, 255};
    return strlen(text) == 6 && strspn(text, "0123456789abcdefABCDEF") == 6;
}
