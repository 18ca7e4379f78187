/* Tars, indexed in a file and streamed through a pipe; and compressed archives. */
#include "fuzz.h"

#include "sample/tar.h"

#include <fcntl.h>
#include <unistd.h>

enum { SUM_FIELD = 148, SUM_DIGITS = 8, MAGIC_FIELD = 257 };

static void repair_header(uint8_t *header)
{
    unsigned sum = 0;
    memset(header + SUM_FIELD, ' ', SUM_DIGITS);
    for (int i = 0; i < GR_TAR_BLOCK; i++)
        sum += header[i];
    snprintf((char *)header + SUM_FIELD, SUM_DIGITS, "%07o", sum & 0777777);
}

/* Sets the checksums of headers and PNGs. False if it holds a large picture. */
static bool repair_tar(uint8_t *tar, size_t size)
{
    for (size_t at = 0; at + GR_TAR_BLOCK <= size; at += GR_TAR_BLOCK) {
        if (tar[at + MAGIC_FIELD] == 'u')
            repair_header(tar + at);
        repair_png(tar + at, size - at);
        if (is_large_picture(tar + at, size - at))
            return false;
    }
    return true;
}

static bool read_stream(slice tar)
{
    int ends[2];
    REQUIRE(pipe2(ends, O_NONBLOCK) == 0);
    REQUIRE(write(ends[1], tar.data, tar.size) >= 0);
    /* Opening a pipe by name waits for a writer only if it is a named one. */
    close(ends[1]);
    char *path = gr_format(fuzz_error(), "/proc/self/fd/%d", ends[0]);
    bool good = read_samples(&(gr_input){.names = (const char **)&path, .name_count = 1});
    free(path);
    close(ends[0]);
    return good;
}

static void read_dataset(const gr_input *input)
{
    gr_dataset *dataset = gr_dataset_open(input, NULL, NULL, fuzz_error());
    for (size_t i = 0; accepted(dataset) && i < gr_dataset_count(dataset); i++) {
        touch_text(gr_dataset_key(dataset, i));
        gr_sample *sample = gr_dataset_load(dataset, i, fuzz_error());
        if (accepted(sample))
            SUCCEEDS(gr_sample_check(sample, fuzz_error()));
        gr_sample_free(sample);
    }
    gr_dataset_free(dataset);
}

bool fuzz_archive(const uint8_t *data, size_t size)
{
    uint8_t *tar = (uint8_t *)text_of((slice){data, size});
    bool good = false;
    if (repair_tar(tar, size)) {
        const char *name = put_file("in.tar", (slice){tar, size});
        gr_input input = {.names = &name, .name_count = 1};
        good = read_samples(&input);
        good |= read_stream((slice){tar, size});
        read_dataset(&input);
    }
    free(tar);
    return good;
}
