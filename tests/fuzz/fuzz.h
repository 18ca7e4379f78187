/* The fuzz targets, and what they share. Each gives any bytes to some parsers and uses what they
 * accept. scripts/fuzz runs one under libFuzzer; test_corpus.c runs all on testdata/fuzz. */
#ifndef GRABAR_TESTS_FUZZ_H
#define GRABAR_TESTS_FUZZ_H

#include <grabar/sample.h>

#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define FUZZ_TARGETS(X)                                                       \
    X(annotations) X(archive) X(detections) X(geometry) X(joints) X(journal)  \
    X(model) X(object) X(picture) X(reports) X(requests) X(sample) X(video)
/* clang-format on */

/* A target returns whether a parser accepted the input. */
#define FUZZ_DECLARE(name) bool fuzz_##name(const uint8_t *data, size_t size);
FUZZ_TARGETS(FUZZ_DECLARE)

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_abort(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_abort(const char *file, int line, const char *condition);

/* Pass `fuzz_error()` to a call, and its success to `accepted`: a refusal must give a reason. */
gr_error *fuzz_error(void);
bool accepted(bool success);
#define SUCCEEDS(call) accepted((call) >= 0)

/* Reads every byte, so that the sanitizers see a size that is not true. */
void touch(const void *data, size_t size);
void touch_text(const char *text);

typedef struct {
    const uint8_t *data;
    size_t size;
} slice;

/* Aborts unless the bytes are one or more JSON values. */
void require_json(slice text);

/* Takes the bytes before the next `separator` (or all that are left) from `rest`. */
slice take_until(slice *rest, const char *separator);
/* A copy that ends with a NUL; release it with free(). */
char *text_of(slice bytes);
/* The next line as text. */
char *take_line(slice *rest);

/* Targets run in an empty folder of their own, which is emptied after each input. */
void enter_fuzz_folder(void);
void empty_fuzz_folder(void);
void leave_fuzz_folder(void);
/* Writes a file there, with its folders, and returns `path`. */
const char *put_file(const char *path, slice bytes);
/* Each file of a bundle is a line with its name, then its bytes up to FILE_MARK. Writes those with
 * fit names in `parent`, and returns the first one's path, to free(); or NULL. */
#define FILE_MARK "\n@@"
char *put_bundle(slice bundle, const char *parent);

/* What follows `start` in `text`, to the end of that line, to free(); or NULL. */
char *option_in(const char *text, const char *start);
/* The same as a number from 0 to `most`; 0 if it is missing. */
int number_in(const char *text, const char *start, int most);

/* If the bytes start a PNG, sets the checksums that a mutation has spoilt. */
void repair_png(uint8_t *data, size_t size);
/* Whether the bytes declare a picture that is allowed, but too slow to decode again and again. */
bool is_large_picture(const uint8_t *data, size_t size);

/* A sample with this JSON, and a grey image of this size. */
gr_sample *make_sample(const char *key, const char *json, int width, int height);
/* Reads every sample of an input, with all its layers and JSON. Returns whether one was good. */
bool read_samples(const gr_input *input);

#endif
