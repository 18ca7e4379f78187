#include <grabar/compose.h>
#include <grabar/compositor.h>
#include <grabar/infer.h>

#include <stdlib.h>

struct gr_compositor {
    gr_hand_model *model;
    gr_pool *pool;
    gr_predictor *predictor;
    gr_smoother smoother;
};

/* glibc keeps freed memory up to twice the largest block that it has seen freed. With less, a large
 * frame's buffers go back to the kernel each time, and fault in again page by page. Unlike mallopt,
 * this yields to a program's own settings. */
static void keep_freed_memory(void)
{
    void *volatile block = malloc(31 << 20);
    free(block);
}

gr_compositor *gr_compositor_new(const char *model, int threads, gr_error *err)
{
    keep_freed_memory();
    gr_compositor *c = gr_alloc(1, sizeof *c, err);
    if (c && (c->model = gr_hand_model_load(model, err)) &&
        gr_check_occlusion_net(c->model, model, err) == 0 &&
        (c->pool = gr_pool_new(threads > 0 ? threads : gr_cpu_count(), err)) &&
        (c->predictor = gr_predictor_new(c->model, GR_PREDICT_DEFAULTS, c->pool, err)))
        return c;
    gr_compositor_free(c);
    return NULL;
}

void gr_compositor_free(gr_compositor *compositor)
{
    if (!compositor)
        return;
    gr_smoother_clear(&compositor->smoother);
    gr_predictor_free(compositor->predictor);
    gr_pool_free(compositor->pool);
    gr_hand_model_free(compositor->model);
    free(compositor);
}

int gr_compositor_draw(gr_compositor *compositor, gr_image *frame, const gr_image *object,
                       gr_error *err)
{
    gr_prediction seen;
    if (gr_predict_next(compositor->predictor, &compositor->smoother, frame, object, &seen, err) <
        0)
        return -1;
    gr_compose_layers layers = {.frame = frame, .object = object, .occlusion = &seen.occlusion};
    gr_compose_style style = gr_compose_defaults();
    int rc = gr_compose(frame, &layers, &style, err);
    gr_prediction_free(&seen);
    return rc;
}

void gr_compositor_reset(gr_compositor *compositor)
{
    gr_smoother_clear(&compositor->smoother);
}
