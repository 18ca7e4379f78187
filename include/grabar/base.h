/* Errors, memory, random numbers, threads and CPU detection.
 *
 * Conventions of all of libgrabar: a function that can fail takes a gr_error last and returns -1
 * (or NULL) with the message filled in. The library prints nothing and has no mutable globals.
 * Every *_free accepts NULL or an empty value. */
#ifndef GRABAR_BASE_H
#define GRABAR_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GR_COUNT(array) (sizeof(array) / sizeof *(array))
#define GR_MIN(a, b) ((a) < (b) ? (a) : (b))
#define GR_MAX(a, b) ((a) > (b) ? (a) : (b))
#define GR_CLAMP(x, low, high) GR_MIN(GR_MAX(x, low), high)
#define GR_DIV_UP(a, b) (((a) + (b)-1) / (b))
#define GR_ROUND_UP(a, b) (GR_DIV_UP(a, b) * (b))
#define GR_PRINTF(text, first) __attribute__((format(printf, text, first)))

typedef struct {
    char message[1024]; /* one line: the file, the cause and, where known, the cure */
} gr_error;

void gr_error_set(gr_error *err, const char *format, ...) GR_PRINTF(2, 3);
void gr_error_prefix(gr_error *err, const char *format, ...) GR_PRINTF(2, 3);

/* gr_fail sets the message; gr_wrap puts "CONTEXT: " before it. Both give -1, and are macros so
 * that static analysis sees it. */
static inline int gr_failure(void)
{
    return -1;
}
#define gr_fail(err, ...) (gr_error_set(err, __VA_ARGS__), gr_failure())
#define gr_wrap(err, ...) (gr_error_prefix(err, __VA_ARGS__), gr_failure())

/* Zeroed memory for count items, or NULL with a message. Release it with free(). */
void *gr_alloc(size_t count, size_t size, gr_error *err);
/* Uninitialised memory on a cache line, and on huge pages when large. Release it with free(). */
void *gr_alloc_aligned(size_t count, size_t size, gr_error *err);
/* Makes room for `needed` items in the array that `array` points to, doubling its capacity. */
int gr_reserve(void *array, size_t *capacity, size_t needed, size_t size, gr_error *err);

/* Seconds on a monotonic clock. */
double gr_now(void);

/* A random stream that depends on (seed, stream) alone, the same on every machine. */
typedef struct {
    uint64_t state;
} gr_rng;

gr_rng gr_rng_make(uint64_t seed, uint64_t stream);
uint64_t gr_rng_next(gr_rng *rng);
uint64_t gr_rng_below(gr_rng *rng, uint64_t bound); /* 0 .. bound-1 */
float gr_rng_uniform(gr_rng *rng, float low, float high);
float gr_rng_normal(gr_rng *rng);
bool gr_rng_chance(gr_rng *rng, float probability);

/* A pool of threads, counting the caller's. NULL is a valid pool of one thread. */
typedef struct gr_pool gr_pool;
typedef void gr_task(void *context, int index, int thread);

int gr_cpu_count(void); /* the cores that this process may use */
gr_pool *gr_pool_new(int threads, gr_error *err);
void gr_pool_free(gr_pool *pool);
int gr_pool_threads(const gr_pool *pool);
/* Calls task(context, i, thread) for each i < count, started in rising order, and waits for all.
 * No two calls at once share a `thread`. One caller at a time; tasks must not use the same pool. */
void gr_pool_run(gr_pool *pool, int count, gr_task *task, void *context);

typedef enum { GR_PORTABLE, GR_NEON, GR_AVX2, GR_AVX512, GR_ISA_COUNT } gr_isa;

const char *gr_isa_name(gr_isa isa);
bool gr_isa_supported(gr_isa isa);
/* The best instruction set of this CPU, no higher than the one that GRABAR_ISA names. */
gr_isa gr_isa_best(void);

#endif
