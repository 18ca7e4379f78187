/* What ffprobe and ffmpeg say, as a video is read in order and by seeking. The linker puts
 * play_back in the place of gr_process_start. The input's parts, between FILE_MARKs, are the count
 * of frames, the packets, the complaints, the frames' times, and the frames. */
#include "fuzz.h"

#include "sample/ffmpeg.h"

#include <grabar/footage.h>

#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NO_PROCESS = INT_MAX, MOST_LOADS = 4 }; /* Linux's process ids end at 2^22 */

static struct {
    slice count, packets, complaints, times, frames;
} answers;

static void send_answer(int fd, slice answer)
{
    REQUIRE(fcntl(fd, F_SETFL, O_NONBLOCK) == 0);
    REQUIRE(!answer.size || write(fd, answer.data, answer.size) > 0);
}

__typeof__(gr_process_start) play_back __asm__("__wrap_gr_process_start");

int play_back(gr_process *process, const char *const *argv, int input, int output, int extra,
              gr_error *err)
{
    (void)input, (void)err;
    *process = (gr_process){.pid = NO_PROCESS, .log = memfd_create("log", 0)};
    send_answer(process->log, answers.complaints);
    if (extra < 0) {
        send_answer(output, answers.packets);
    } else if (!strcmp(argv[0], "ffprobe")) {
        send_answer(output, answers.count);
    } else {
        send_answer(output, answers.frames);
        send_answer(extra, answers.times);
    }
    return 0;
}

__typeof__(waitpid) end_well __asm__("__wrap_waitpid"), wait_really __asm__("__real_waitpid");

pid_t end_well(pid_t pid, int *status, int options)
{
    if (pid != NO_PROCESS)
        return wait_really(pid, status, options);
    *status = 0;
    return pid;
}

static void read_footage(const gr_input *input)
{
    gr_footage *footage = gr_footage_from_video(input, NULL, NULL, fuzz_error());
    size_t count = accepted(footage) ? gr_footage_count(footage) : 0;
    for (size_t i = 0; i < GR_MIN(count, MOST_LOADS); i++) {
        size_t index = i % 2 ? i / 2 : count - 1 - i / 2; /* from both ends in turn */
        int width, height;
        gr_sample_free(gr_footage_describe(footage, index, &width, &height, fuzz_error()));
        gr_sample *sample = gr_footage_load(footage, index, fuzz_error());
        if (accepted(sample))
            SUCCEEDS(gr_sample_check(sample, fuzz_error()));
        gr_sample_free(sample);
    }
    gr_footage_free(footage);
}

bool fuzz_video(const uint8_t *data, size_t size)
{
    slice rest = {data, size};
    answers.count = take_until(&rest, FILE_MARK);
    answers.packets = take_until(&rest, FILE_MARK);
    answers.complaints = take_until(&rest, FILE_MARK);
    answers.times = take_until(&rest, FILE_MARK);
    answers.frames = rest;
    const char *name = put_file("in.mp4", (slice){data, 0});
    gr_input input = {.names = &name, .name_count = 1};
    read_footage(&input);
    bool good = read_samples(&input);
    input.frames = "1::2"; /* ffmpeg is then asked to leave pictures out */
    read_samples(&input);
    memset(&answers, 0, sizeof answers);
    return good;
}
