/* Messages, exit status and progress: all that goes to standard error. */
#include "cli.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define REDRAW_SECONDS 0.2

void gr_escape_controls(char *out, size_t size, const char *text)
{
    size_t used = 0;
    for (; *text && used + sizeof "\\x00" <= size; text++) {
        unsigned char c = (unsigned char)*text;
        if (c < ' ' || c == 0x7f)
            used += (size_t)snprintf(out + used, size - used, "\\x%02x", c);
        else
            out[used++] = *text;
    }
    out[used] = 0;
}

static void say(const gr_cli *cli, const char *text)
{
    char line[2048];
    gr_escape_controls(line, sizeof line, text);
    /* Another command of the pipe may have left its progress on this line. */
    fprintf(stderr, "%sgrabar%s%s: %s\n", isatty(STDERR_FILENO) ? "\r\033[K" : "",
            *cli->name ? "-" : "", cli->name, line);
}

static void GR_PRINTF(2, 0) say_formatted(const gr_cli *cli, const char *format, va_list args)
{
    gr_error text;
    vsnprintf(text.message, sizeof text.message, format, args);
    say(cli, text.message);
}

int gr_misuse(gr_cli *cli, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say_formatted(cli, format, args);
    va_end(args);
    return cli->status = GR_EXIT_MISUSE;
}

void gr_note(const gr_cli *cli, const char *format, ...)
{
    if (cli->quiet)
        return;
    va_list args;
    va_start(args, format);
    say_formatted(cli, format, args);
    va_end(args);
}

int gr_report(gr_cli *cli, const gr_error *err)
{
    say(cli, err->message);
    return cli->status = GR_MAX(cli->status, GR_EXIT_FAILURE);
}

void gr_report_skipped(void *cli, const gr_error *err)
{
    gr_error line = *err;
    gr_error_prefix(&line, "skipped");
    gr_report(cli, &line);
}

int gr_finish(gr_cli *cli, int rc, const gr_error *err)
{
    if (rc < 0)
        return gr_report(cli, err);
    if (gr_stream_check(stdout) == 0)
        return cli->status;
    gr_error failure;
    gr_error_set(&failure, "cannot write to standard output: %s", strerror(errno));
    return gr_report(cli, &failure);
}

gr_progress gr_progress_start(const gr_cli *cli, const char *unit, int64_t done, int64_t total)
{
    double now = gr_now();
    return (gr_progress){.cli = cli,
                         .unit = unit,
                         .total = total,
                         .first = done,
                         .started = now,
                         .drawn = now,
                         .enabled = !cli->quiet && isatty(STDERR_FILENO)};
}

void gr_progress_update(gr_progress *progress, int64_t done, const char *detail)
{
    if (!progress->enabled || gr_now() < progress->drawn + REDRAW_SECONDS)
        return;
    progress->drawn = gr_now();
    progress->visible = true;
    double rate = (double)(done - progress->first) / (progress->drawn - progress->started);
    char total[32] = "", left[48] = "", line[256];
    if (progress->total >= done && rate > 0) {
        long seconds = (long)((double)(progress->total - done) / rate + 0.5);
        snprintf(total, sizeof total, "/%" PRId64, progress->total);
        snprintf(left, sizeof left, ", %ld:%02ld:%02ld left", seconds / 3600, seconds / 60 % 60,
                 seconds % 60);
    }
    snprintf(line, sizeof line, "grabar-%s: %" PRId64 "%s %s, %.*f/s%s%s%s", progress->cli->name,
             done, total, progress->unit, rate < 10 ? 2 : 0, rate, left, detail ? ", " : "",
             detail ? detail : "");
    /* A line that wraps could not be redrawn. */
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fprintf(stderr, "\r%.*s\033[K", window.ws_col ? window.ws_col - 1 : (int)sizeof line, line);
}

void gr_progress_clear(gr_progress *progress)
{
    if (progress->visible)
        fputs("\r\033[K", stderr);
    progress->visible = false;
}
