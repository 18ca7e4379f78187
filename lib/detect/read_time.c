/* The times of a log's records: dates, stream ids and numbers. */
#include "log.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* ISO 8601. With no zone it is UTC. */
static bool read_date(double *seconds, gr_json value)
{
    char text[64];
    struct tm date = {0};
    snprintf(text, sizeof text, "%.*s", gr_shown_length(value), value.start);
    const char *rest = strptime(text, "\"%Y-%m-%d", &date);
    if (!rest || !*rest || !(rest = strptime(rest + 1, "%H:%M:%S", &date)))
        return false;
    double fraction = 0, worth = 1;
    if (*rest == '.' || *rest == ',')
        while (isdigit((unsigned char)*++rest))
            fraction += (*rest - '0') * (worth /= 10);
    struct tm zone = {0};
    strptime(rest, "%z", &zone);
    *seconds = (double)(timegm(&date) - zone.tm_gmtoff) + fraction;
    return true;
}

int gr_log_read_time(double *seconds, gr_box_log *log, gr_json value, bool in_seconds,
                     gr_error *err)
{
    double unit = log->options->time_unit;
    char *end;
    if (*value.start == '"' && read_date(seconds, value)) {
        log->dated = true;
        return 0;
    }
    if (!gr_json_number(seconds, value)) {
        /* ARPOV's are a Redis stream's ids: milliseconds, a dash and a counter. */
        *seconds = strtod(value.start + 1, &end) / 1e3;
        if (*value.start != '"' || *end != '-' || !isfinite(*seconds) ||
            end + strspn(end + 1, "0123456789") + 2 != value.end)
            return gr_fail(err, "%.*s is not a time", gr_shown_length(value), value.start);
        log->dated = true;
        log->format = "arpov";
        return 0;
    }
    if (unit == 0 && *seconds < GR_EARLIEST_DATE && !in_seconds)
        return gr_fail(err, "the timestamp %.*s is not a date; give --time-unit s, ms, us or ns",
                       gr_shown_length(value), value.start);
    *seconds *= unit > 0 ? unit : 1;
    while (unit == 0 && *seconds >= 1e3 * GR_EARLIEST_DATE)
        *seconds /= 1e3;
    log->dated |= *seconds >= GR_EARLIEST_DATE;
    return 0;
}
