/* Every operator, and so every kernel, on every instruction set that this CPU has: values against
 * a plain reference, and gradients against that reference's finite differences. */
#include "problem.h"

static void test_convolutions(void **state)
{
    (void)state;
    static const struct {
        int width, height, inputs;
        gr_conv conv;
        const char *algorithm;
    } cases[] = {
        {13, 9, 3, {16, .bias = true}, "direct"},
        {67, 45, 6, {16, .stride = 2}, "direct"},
        {1, 1, 32, {48, .kernel = 1, .bias = true}, "direct"},
        {9, 6, 16, {32, .kernel = 1, .stride = 2}, "direct"},
        {11, 8, 16, {64, .stride = 2}, "direct"},
        {9, 10, 64, {16, .kernel = 4, .stride = 2, .bias = true}, "direct"},
        {7, 5, 256, {16, .kernel = 5, .stride = 2, .bias = true}, "direct"},
        {6, 7, 16, {256, .kernel = 5, .stride = 2}, "direct"},
        {5, 3, 256, {32, .dilation = 4, .bias = true}, "direct"},
        {5, 4, 16, {16, .dilation = 2}, "direct"},
        {12, 12, 16, {80, .bias = true}, "winograd"},
        {59, 18, 16, {16, .bias = true}, "winograd"},
        {11, 13, 64, {32, .bias = false}, "winograd"},
        {17, 15, 32, {16, .dilation = 2, .bias = true}, "winograd"},
        {33, 15, 16, {16, .dilation = 4}, "winograd"},
        {47, 39, 16, {64, .stride = 2, .bias = true}, "winograd"},
        {38, 37, 16, {64, .kernel = 4, .stride = 2}, "winograd"},
        {33, 29, 16, {64, .kernel = 5, .stride = 2, .bias = true}, "winograd"},
    };
    for (size_t i = 0; i < GR_COUNT(cases); i++) {
        problem *p = problem_new(cases[i].width, cases[i].height, GR_MIN(cases[i].inputs, 6));
        int x = gr_nn_conv(&p->net, "conv", cases[i].inputs <= 6 ? 0 : widen(p, cases[i].inputs),
                           cases[i].conv);
        finish(p, x);
        assert_algorithm(p, x, cases[i].algorithm);
        check(p, i);
    }
}

static void test_up_convolutions(void **state)
{
    (void)state;
    static const int sizes[][5] = {/* width, height, kernel of the halving, channels in and out */
                                   {12, 10, 3, 16, 16},
                                   {7, 9, 3, 64, 32},
                                   {5, 3, 4, 16, 48},
                                   {1, 2, 3, 16, 16},
                                   {71, 19, 4, 16, 16}};
    for (size_t i = 0; i < GR_COUNT(sizes); i++) {
        problem *p = problem_new(sizes[i][0], sizes[i][1], 2);
        int x = gr_nn_conv(&p->net, "halve", 0, (gr_conv){sizes[i][3], sizes[i][2], .stride = 2});
        finish(p, gr_nn_up_conv(&p->net, "up", x, 0, (gr_conv){sizes[i][4], .bias = i % 2 == 0}));
        check(p, i + 1);
    }
}

/* Every other operator, fused and stored, with values that have several readers. */
static void test_small_u_net(void **state)
{
    (void)state;
    for (int i = 0; i < 3; i++) {
        problem *p = problem_new(12 + 3 * i, 10 - i, 3);
        gr_net *net = &p->net;
        gr_conv plain = {.channels = 16};
        int skip = gr_nn_norm(net, "n0", widen(p, 16), 16, 0.2f);
        int x =
            gr_nn_norm(net, "n1", gr_nn_conv(net, "c1", skip, (gr_conv){16, .stride = 2}), 1, 0);
        x = gr_nn_add(net, gr_nn_conv(net, "c2", x, plain), x);
        int coarse = gr_nn_classify(net, "coarse", gr_nn_dropout(net, x, 0.5f), 2 + i);
        int pixel = gr_nn_attend(net, x, gr_nn_classify(net, "scores", x, 1));
        x = gr_nn_broadcast(net, x, gr_nn_conv(net, "c3", pixel, (gr_conv){16, 1, .bias = true}));
        int detail = gr_nn_gate(net, skip, gr_nn_resize(net, gr_nn_doubt(net, coarse), skip));
        x = gr_nn_add(net, gr_nn_up_conv(net, "up", x, skip, plain), detail);
        finish(p, gr_nn_conv(net, "c4", i ? x : gr_nn_add(net, x, x), plain));
        gr_nn_output(net, coarse);
        gr_nn_output(net, gr_nn_resize(net, coarse, skip));
        check(p, i);
    }
}

static void test_depthwise_convolutions(void **state)
{
    (void)state;
    /* Width, height, channels, kernel, stride. The last two take several bands in training. */
    static const int cases[][5] = {{1, 1, 16, 3, 1},   {4, 7, 48, 5, 1},  {11, 6, 16, 3, 2},
                                   {9, 13, 32, 5, 2},  {5, 5, 16, 7, 1},  {10, 8, 16, 1, 2},
                                   {41, 15, 96, 3, 1}, {43, 19, 96, 3, 2}};
    for (size_t i = 0; i < GR_COUNT(cases); i++) {
        problem *p = problem_new(cases[i][0], cases[i][1], 2);
        gr_net *net = &p->net;
        int x = gr_nn_affine(net, "a0", widen(p, cases[i][2]), i % 2 ? 1 : 0);
        int y = gr_nn_affine(net, "a1", gr_nn_depthwise(net, "dw", x, cases[i][3], cases[i][4]), 1);
        gr_nn_output(net, gr_nn_classify(net, "logits", y, 2));
        if (i % 3 == 0) /* a second reader, so that the filter adds to the gradient of x */
            gr_nn_output(net, gr_nn_classify(net, "side", x, 1));
        check(p, i);
    }
}

static void test_frozen_nodes(void **state)
{
    (void)state;
    problem *p = problem_new(15, 11, 3);
    gr_net *net = &p->net;
    int x = gr_nn_affine(net, "a0", widen(p, 16), 0);
    x = gr_nn_affine(net, "a1", gr_nn_conv(net, "c1", x, (gr_conv){.channels = 16}), 0);
    net->frozen_nodes = net->node_count;
    for (int i = 0; i < net->param_count; i++)
        net->params[i].brake = 1;
    int y = gr_nn_affine(net, "a2", gr_nn_depthwise(net, "dw", x, 3, 1), 0.2f);
    y = gr_nn_add(net, y, gr_nn_conv(net, "c2", x, (gr_conv){.channels = 16}));
    finish(p, gr_nn_conv(net, "c3", y, (gr_conv){16, .kernel = 1}));

    gr_error err;
    gr_net *wrong = memcpy(calloc(1, sizeof *wrong), net, sizeof *net);
    gr_nn_output(wrong, gr_nn_classify(wrong, "early", x, 2));
    assert_null(gr_plan_new(wrong, (gr_plan_options){8, 8, .training = true}, &err));
    assert_non_null(strstr(err.message, "frozen"));
    free(wrong);
    check(p, 1);
}

static void test_small_segnet(void **state)
{
    (void)state;
    static const int sizes[][3] = {{8, 4, 3}, {11, 9, 7}, {5, 14, 1}};
    for (size_t i = 0; i < GR_COUNT(sizes); i++) {
        problem *p = problem_new(sizes[i][0], sizes[i][1], sizes[i][2]);
        gr_net *net = &p->net;
        gr_conv plain = {.channels = 16};
        int x = gr_nn_conv(net, "c1", gr_nn_response_norm(net), (gr_conv){16, .kernel = 7});
        int skip = gr_nn_batch_norm(net, "n1", x, 0), first = gr_nn_max_pool(net, skip);
        x = gr_nn_batch_norm(net, "n2", gr_nn_conv(net, "c2", first, plain), 0.2f);
        int second = gr_nn_max_pool(net, x);
        x = gr_nn_unpool(net, i ? gr_nn_dropout(net, second, 0.5f) : second, second);
        x = gr_nn_batch_norm(net, "n3", gr_nn_conv(net, "c3", x, plain), 1);
        x = gr_nn_add(net, gr_nn_unpool(net, x, first), skip);
        finish(p, gr_nn_conv(net, "c4", x, (gr_conv){16, .kernel = 1}));
        check(p, i);
    }
}

/* With 1x1 filters, a batch must act as one picture of its samples, one below another. */
static void test_batch_norm_looks_across_a_batch(void **state)
{
    (void)state;
    enum { COUNT = 3, WIDTH = 7, HEIGHT = 5, PIXELS = WIDTH * HEIGHT };
    gr_error err;
    gr_rng rng = gr_rng_make(3, 0);
    problem *p = problem_new(WIDTH, COUNT * HEIGHT, 1);
    gr_net *net = &p->net;
    int norm = gr_nn_batch_norm(net, "n1", widen(p, 16), 0);
    int x = gr_nn_batch_norm(net, "n2", gr_nn_conv(net, "c", norm, (gr_conv){32, .kernel = 1}), 0);
    gr_nn_output(net, gr_nn_classify(net, "logits", x, 1));
    randomise(p, &rng);
    p->loss = reference_loss(p);

    gr_pool *pool = gr_pool_new(2, &err);
    gr_plan *plan =
        gr_plan_new(net, (gr_plan_options){WIDTH, HEIGHT, gr_isa_best(), .training = true}, &err);
    gr_plan_load(plan, p->weights, pool);
    gr_run *runs[COUNT];
    const float *inputs[COUNT];
    for (int i = 0; i < COUNT; i++) {
        runs[i] = gr_run_new(plan, &err);
        inputs[i] = p->input + i * PIXELS;
    }
    gr_runs_forward(runs, COUNT, inputs, 0, pool);
    for (int i = 0; i < COUNT * PIXELS; i++) {
        assert_float_equal(gr_run_output(runs[i / PIXELS], 0)[i % PIXELS],
                           p->values[net->outputs[0]].values[i], 1e-4);
        gr_run_output_gradient(runs[i / PIXELS], 0)[i % PIXELS] = loss_weight(0, i);
    }
    gr_runs_backward(runs, COUNT, pool);
    float *gradient = calloc(net->weight_count, sizeof *gradient);
    gr_runs_collect(runs, COUNT, gradient, pool);

    double mean = 0, variance = 0, *channel = p->values[norm - 1].values;
    for (int i = 0; i < COUNT * PIXELS; i++)
        mean += channel[i] / (COUNT * PIXELS);
    for (int i = 0; i < COUNT * PIXELS; i++)
        variance += pow(channel[i] - mean, 2) / (COUNT * PIXELS - 1);
    size_t running = net->params[net->nodes[norm].statistics].offset;
    gr_runs_track(runs, p->weights);
    assert_float_equal(p->weights[running], 0.9 * p->exact_weights[running] + 0.1 * mean, 1e-6);
    assert_float_equal(p->weights[running + 16],
                       0.9 * p->exact_weights[running + 16] + 0.1 * variance, 1e-6);

    for (const gr_param *q = net->params; q < net->params + net->param_count; q++)
        check_slope(gradient + q->offset, (int)q->count, 7,
                    finite_difference(p, p->exact_weights + q->offset, (int)q->count, 7), q->name,
                    gr_isa_best());
    for (int i = 0; i < COUNT; i++)
        gr_run_free(runs[i]);
    free(gradient);
    gr_plan_free(plan);
    gr_pool_free(pool);
    problem_free(p);
}

/* The skip, the pool's places and the dropout's input must all outlive the layers that repeat. */
static void test_a_resample_is_a_whole_pass_under_that_seed(void **state)
{
    (void)state;
    enum { SIZE = 13 * 10 * 3 };
    gr_rng rng = gr_rng_make(4, 0);
    problem *p = problem_new(13, 10, 3);
    gr_net *net = &p->net;
    gr_conv plain = {.channels = 16};
    int skip = gr_nn_batch_norm(net, "n1", widen(p, 16), 0), pool = gr_nn_max_pool(net, skip);
    int x = gr_nn_conv(net, "c1", gr_nn_dropout(net, pool, 0.5f), plain);
    x = gr_nn_conv(net, "c2", gr_nn_add(net, gr_nn_unpool(net, x, pool), skip), plain);
    finish(p, gr_nn_conv(net, "c3", gr_nn_conv(net, "c4", x, plain), plain));
    randomise(p, &rng);
    gr_plan *plan;
    gr_run *run = start(p, (gr_plan_options){.isa = gr_isa_best(), .sampling = true}, &plan, NULL);
    float wanted[SIZE];
    gr_run_forward(run, p->input, 2, NULL);
    memcpy(wanted, gr_run_output(run, 0), sizeof wanted);
    memset(p->input, 0, SIZE * sizeof *p->input);
    gr_run_resample(run, 1, NULL);
    assert_memory_not_equal(gr_run_output(run, 0), wanted, sizeof wanted);
    gr_run_resample(run, 2, NULL);
    assert_memory_equal(gr_run_output(run, 0), wanted, sizeof wanted);
    gr_run_free(run);
    gr_plan_free(plan);
    problem_free(p);
}

static void test_seeded_random_layers(void **state)
{
    (void)state;
    for (int seed = 0; seed < 24; seed++) {
        gr_rng rng = gr_rng_make(seed, 1);
        int side = 2 + (int)gr_rng_below(&rng, 15);
        problem *p =
            problem_new(side, 2 + (int)gr_rng_below(&rng, 15), 1 + (int)gr_rng_below(&rng, 5));
        int x = widen(p, 16);
        gr_conv conv = {16, 1 + (int)gr_rng_below(&rng, 5), 1 + (int)gr_rng_below(&rng, 2),
                        .bias = seed % 2};
        conv.dilation = conv.kernel % 2 ? 1 + (int)gr_rng_below(&rng, 3) : 1;
        int y = gr_nn_conv(&p->net, "conv", x, conv);
        /* The second reader of x makes the first add to its gradient. */
        y = gr_nn_add(&p->net, gr_nn_up_conv(&p->net, "up", y, x, (gr_conv){.channels = 16}), x);
        finish(p, gr_nn_conv(&p->net, "last", y, (gr_conv){16, .kernel = 1}));
        check(p, seed);
    }
}

/* With a linear head, the loss is linear in the input: gradient . input must give it back, which
 * it does only if both passes drop the same values. */
static void test_dropout_is_the_same_backward(void **state)
{
    (void)state;
    gr_rng rng = gr_rng_make(5, 0);
    problem *p = problem_new(31, 17, 1);
    gr_nn_output(&p->net,
                 gr_nn_classify(&p->net, "logits", gr_nn_dropout(&p->net, widen(p, 16), 0.3f), 1));
    randomise(p, &rng);
    p->exact_weights[p->net.weight_count - 1] = p->weights[p->net.weight_count - 1] = 0;
    double without = reference_loss(p), loss = 0, recovered = 0;
    gr_plan *plan;
    gr_run *run =
        start(p, (gr_plan_options){.isa = gr_isa_best(), .training = true, .input_gradient = true},
              &plan, NULL);
    gr_run_forward(run, p->input, 7, NULL);
    for (int i = 0; i < 31 * 17; i++)
        loss += gr_run_output(run, 0)[i] * loss_weight(0, i);
    go_backward(p, run);
    for (int i = 0; i < 31 * 17; i++)
        recovered += gr_run_input_gradient(run)[i * GR_NN_BLOCK] * p->input[i];
    assert_true(fabs(recovered - loss) < 1e-3);
    assert_true(fabs(loss - without) > 0.1);
    gr_run_free(run);
    gr_plan_free(plan);
    problem_free(p);
}

static void check_dropout_kernel(const gr_kernels *kernels)
{
    enum { COUNT = 16000 };
    static float values[COUNT], wanted[COUNT];
    int dropped = 0;
    for (int i = 0; i < COUNT; i++)
        values[i] = wanted[i] = 3;
    kernels->dropout(values, COUNT, 99, 0.25f);
    gr_kernels_for(GR_PORTABLE).dropout(wanted, COUNT, 99, 0.25f);
    assert_memory_equal(values, wanted, sizeof values);
    for (int i = 0; i < COUNT; i++) {
        assert_true(values[i] == 0 || fabsf(values[i] - 4) < 1e-6f);
        dropped += values[i] == 0;
    }
    assert_in_range(dropped, 3800, 4200);
}

static void check_loss_kernels(const gr_kernels *kernels, int count, int classes, float spread)
{
    enum { ROOM = 35 * 11 + 1 };
    float logits[ROOM], labels[ROOM], weights[ROOM], gradient[ROOM] = {0}, sharp[ROOM] = {0};
    gr_rng rng = gr_rng_make(count, classes);
    for (int i = 0; i < ROOM; i++) {
        logits[i] = gr_rng_uniform(&rng, -spread, spread);
        labels[i] = (float)gr_rng_below(&rng, classes);
        weights[i] = gr_rng_uniform(&rng, 0, 2);
    }
    double loss = kernels->cross_entropy(gradient, logits, labels, weights, count, classes),
           wanted = 0;
    kernels->softmax(sharp, logits, count, classes, 100);
    for (int i = 0; i < count; i++)
        for (int k = 0; k < classes; k++) {
            double odds = 0, sharp_odds = 0;
            for (int other = 0; other < classes; other++) {
                odds += exp((double)logits[other * count + i] - logits[k * count + i]);
                sharp_odds +=
                    exp(100 * ((double)logits[other * count + i] - logits[k * count + i]));
            }
            bool is_label = labels[i] == (float)k;
            wanted += is_label ? weights[i] * log(odds) : 0;
            assert_true(fabs(gradient[k * count + i] - weights[i] * (1 / odds - is_label)) < 2e-6);
            assert_true(fabs(sharp[k * count + i] - 1 / sharp_odds) < 2e-6);
        }
    assert_true(fabs(loss - wanted) <= 1e-6 * (count + wanted));
    assert_true(gradient[count * classes] == 0 && sharp[count * classes] == 0);
}

static void check_summary_kernels(const gr_kernels *kernels, int count)
{
    enum { CLASSES = 5, ROOM = 35 * CLASSES + 1 };
    float shares[ROOM], logs[ROOM] = {0}, best[ROOM] = {0}, squares[ROOM] = {0};
    gr_rng rng = gr_rng_make(count, 0);
    for (int i = 0; i < ROOM; i++)
        shares[i] = expf(gr_rng_uniform(&rng, count % 2 ? -3 : -65, 0));
    kernels->logarithm(logs, shares, count);
    kernels->summarise(best, squares, shares, count, CLASSES);
    for (int i = 0; i < count; i++) {
        double sum = 0;
        for (int k = 0; k < CLASSES; k++) {
            sum += pow(shares[k * count + i], 2);
            assert_true(shares[k * count + i] <= shares[(int)best[i] * count + i]);
        }
        assert_true(fabs(squares[i] - sum) < 1e-6 && fabsf(logs[i] - logf(shares[i])) < 2e-5f);
    }
    assert_true(logs[count] == 0 && best[count] == 0 && squares[count] == 0);
}

static void test_losses_and_dropout(void **state)
{
    (void)state;
    for (gr_isa isa = 0; isa < GR_ISA_COUNT; isa++) {
        if (!gr_isa_supported(isa)) {
            print_message("skipped: this CPU has no %s\n", gr_isa_name(isa));
            continue;
        }
        gr_kernels kernels = gr_kernels_for(isa);
        check_dropout_kernel(&kernels);
        for (int count = 1; count <= 35; count++) {
            check_loss_kernels(&kernels, count, 2 + count % 10, count % 2 ? 3 : 200);
            check_summary_kernels(&kernels, count);
        }
    }
}

static void test_wrong_shapes_are_refused(void **state)
{
    (void)state;
    gr_error err;
    problem *p = problem_new(8, 8, 3);
    int x = widen(p, 16), y = gr_nn_conv(&p->net, "halve", x, (gr_conv){16, .stride = 2});
    gr_nn_output(&p->net, gr_nn_classify(&p->net, "logits", gr_nn_add(&p->net, x, y), 2));
    assert_null(gr_plan_new(&p->net, (gr_plan_options){.width = 8, .height = 8}, &err));
    assert_non_null(strstr(err.message, "differ in shape"));
    assert_null(gr_plan_new(&p->net, (gr_plan_options){.width = 50000, .height = 50000}, &err));
    assert_non_null(strstr(err.message, "limit"));
    problem_free(p);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_convolutions),
        cmocka_unit_test(test_up_convolutions),
        cmocka_unit_test(test_small_u_net),
        cmocka_unit_test(test_depthwise_convolutions),
        cmocka_unit_test(test_frozen_nodes),
        cmocka_unit_test(test_small_segnet),
        cmocka_unit_test(test_batch_norm_looks_across_a_batch),
        cmocka_unit_test(test_a_resample_is_a_whole_pass_under_that_seed),
        cmocka_unit_test(test_seeded_random_layers),
        cmocka_unit_test(test_dropout_is_the_same_backward),
        cmocka_unit_test(test_losses_and_dropout),
        cmocka_unit_test(test_wrong_shapes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
