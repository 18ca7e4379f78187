#include "inference.h"

#include <inttypes.h>
#include <string.h>

int gr_share_threads(gr_inference *run, gr_job *job, int64_t count, gr_error *err)
{
    if (count >= 4 * (int64_t)run->cli.threads)
        return 0;
    job->threads = 1;
    run->pool = gr_pool_new(run->cli.threads, err);
    return run->pool ? 0 : -1;
}

void gr_take_fingerprint(gr_inference *run, const float *weights, size_t count)
{
    enum { STRIDE = 61 };
    uint64_t hash = count;
    for (size_t i = 0; i < count; i += STRIDE) {
        uint32_t bits;
        memcpy(&bits, &weights[i], sizeof bits);
        hash = (hash ^ hash >> 32 ^ bits) * 0x9e3779b97f4a7c15U;
    }
    snprintf(run->fingerprint, sizeof run->fingerprint, "%016" PRIx64, hash);
}

int gr_sign_prediction(const gr_inference *run, gr_sample *sample, gr_error *err)
{
    if (!gr_sample_json(sample, &(gr_error){0}))
        return 0;
    return gr_sample_set_text(sample, "pred_model", run->fingerprint, err);
}
