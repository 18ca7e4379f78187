/* libFuzzer's entry points. One program holds every target, and $GRABAR_FUZZ names the one to run.
 */
#include "fuzz.h"

#include <ctype.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

static bool (*target)(const uint8_t *data, size_t size);

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    const char *wanted = getenv("GRABAR_FUZZ");
#define CHOOSE(name) target = wanted && !strcmp(wanted, #name) ? fuzz_##name : target;
    FUZZ_TARGETS(CHOOSE)
    REQUIRE(target);
    enter_fuzz_folder();
    return atexit(leave_fuzz_folder);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    target(data, size);
    empty_fuzz_folder();
    return 0;
}

/* The number, string or bracketed list that is the first to start at `from` or later. */
static slice value_after(const uint8_t *data, size_t size, size_t from)
{
    const uint8_t *end = data + size, *start = data + from;
    while (start < end && !isdigit(*start) && *start != '[' && *start != '{' &&
           !(*start == '"' && start > data && strchr(":[= ", start[-1])))
        start++;
    const uint8_t *at = start;
    if (at < end && isdigit(*at)) {
        while (start > data && start[-1] && strchr("-.0123456789", start[-1]))
            start--;
        while (at < end && *at && strchr("-.0123456789e", *at))
            at++;
    } else {
        bool quoted = false;
        for (int depth = 0; at < end && (at == start || quoted || depth > 0); at++) {
            quoted ^= *at == '"';
            depth += quoted ? 0 : (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        }
    }
    return (slice){start, (size_t)(at - start)};
}

/* Changes of bytes seldom leave text well formed, so half of the time a whole value is replaced:
 * by an extreme, or by another of the input's. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    static const char *const extremes[] = {
        "0",     "1",      "-1",        "2",           "0.5",        "255",
        "256",   "65500",  "999999",    "1e9",         "-1e9",       "2147483647",
        "1e-9",  "1e-30",  "1e-45",     "-2147483648", "4294967296", "9223372036854775807",
        "1e19",  "-1e19",  "3e38",      "-3e38",       "1e39",       "1e308",
        "1e999", "-1e999", "nan",       "inf",         "null",       "true",
        "[]",    "{}",     "[[]]",      "[{}]",        "[0]",        "{\"\":0}",
        "\"\"",  "\"0\"",  "\"1e999\"", "\"-1\"",      "\"nan\"",    "\"2147483648\""};
    gr_rng rng = gr_rng_make(seed, 0);
    slice old = value_after(data, size, gr_rng_below(&rng, size + 1));
    const char *extreme = extremes[gr_rng_below(&rng, GR_COUNT(extremes))];
    slice fresh = gr_rng_chance(&rng, 0.8f) ? (slice){(const uint8_t *)extreme, strlen(extreme)}
                                            : value_after(data, size, gr_rng_below(&rng, size + 1));
    bool binary = target == fuzz_picture || target == fuzz_archive;
    if (binary || gr_rng_chance(&rng, 0.5f) || !old.size || size - old.size + fresh.size > room)
        return LLVMFuzzerMutate(data, size, room);
    char *copy = text_of(fresh);
    size_t start = (size_t)(old.data - data);
    memmove(data + start + fresh.size, old.data + old.size, size - start - old.size);
    memcpy(data + start, copy, fresh.size);
    free(copy);
    return size - old.size + fresh.size;
}
