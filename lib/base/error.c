#include <grabar/base.h>

#include <stdarg.h>
#include <stdio.h>

void gr_error_set(gr_error *err, const char *format, ...)
{
    gr_error fresh; /* an argument may be the old message */
    va_list args;
    va_start(args, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, args);
    va_end(args);
    *err = fresh;
}

void gr_error_prefix(gr_error *err, const char *format, ...)
{
    char context[sizeof err->message / 2]; /* a long path must not push out the cause */
    va_list args;
    va_start(args, format);
    vsnprintf(context, sizeof context, format, args);
    va_end(args);
    gr_error_set(err, "%s: %s", context, err->message);
}
