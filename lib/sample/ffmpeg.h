/* Running ffmpeg and ffprobe, without a shell. Messages give only the cause. */
#ifndef GRABAR_SAMPLE_FFMPEG_H
#define GRABAR_SAMPLE_FFMPEG_H

#include <grabar/file.h>

#include <sys/types.h>

/* Before each -i: a file, even a playlist, may open nothing but other files. */
#define GR_FILES_ONLY "-protocol_whitelist", "file"

typedef struct {
    pid_t pid; /* 0 if none runs */
    int log;   /* its standard error */
} gr_process;

/* `argv` ends with NULL. `input`, `output` and `extra` become its descriptors 0, 1 and 3; -1 is
 * /dev/null. */
int gr_process_start(gr_process *process, const char *const *argv, int input, int output, int extra,
                     gr_error *err);
/* Fails with the process's own complaint if it failed, or, when `strict`, if it complained. */
int gr_process_wait(gr_process *process, bool strict, gr_error *err);
bool gr_process_has_complained(const gr_process *process);
void gr_process_kill(gr_process *process);

#endif
