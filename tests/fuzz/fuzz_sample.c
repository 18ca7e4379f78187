/* Folders of samples: keys, every kind of layer with .flo, the JSON, and the options that select
 * and interpret them. The input is lines of "OPTION VALUE", and then a bundle of files. */
#include "fuzz.h"

#include <grabar/classes.h>
#include <grabar/clip.h>
#include <grabar/curate.h>
#include <grabar/flow_layer.h>
#include <grabar/space.h>

static void use_layers(gr_sample *sample)
{
    const char *layer;
    for (int i = 0; (layer = gr_sample_layer(sample, i)); i++) {
        gr_flow flow;
        touch_text(layer);
        if (strstr(layer, "flow") && SUCCEEDS(gr_sample_flow(sample, layer, &flow, fuzz_error())))
            touch(flow.vectors, (size_t)flow.width * (size_t)flow.height * sizeof *flow.vectors);
    }
    const gr_image *mask = gr_sample_occlusion(sample, "mask", fuzz_error());
    for (size_t i = 0; accepted(mask) && i < gr_image_bytes(mask); i++)
        REQUIRE(mask->pixels[i] <= GR_HAND);
    const gr_image *hand = gr_sample_binary(sample, "hand", fuzz_error());
    for (size_t i = 0; accepted(hand) && i < gr_image_bytes(hand); i++)
        REQUIRE(hand->pixels[i] == 0 || hand->pixels[i] == 255);
    REQUIRE(!mask || !hand || gr_image_same_size(mask, hand));
}

static void use_classes(gr_sample *sample)
{
    static gr_classes table;
    if (gr_sample_classes(sample, "classes", &table, fuzz_error()) > 0)
        REQUIRE(gr_sample_set_classes(sample, "pred-classes", &table, fuzz_error()) == 0);
}

static void use_json(gr_sample *sample, gr_clip_cursor *cursor)
{
    gr_camera camera;
    gr_pose pose;
    gr_clip_follows(cursor, sample);
    gr_sample_flow_target(sample, "flow");
    free(gr_sample_field(sample, "object", fuzz_error()));
    if (gr_sample_camera(sample, 64, 48, &camera, fuzz_error()) > 0)
        REQUIRE(gr_sample_set_camera(sample, &camera, fuzz_error()) == 0);
    if (gr_sample_pose(sample, "pose", &pose, fuzz_error()) > 0)
        REQUIRE(gr_sample_set_pose(sample, "pose", &pose, fuzz_error()) == 0);
}

/* Whatever the keys are, a tar that we wrote must give them back. */
static void read_back(const char *path, const gr_bytes *keys)
{
    gr_reader *reader = gr_reader_open(&(gr_input){.names = &path, .name_count = 1}, fuzz_error());
    REQUIRE(reader);
    for (size_t at = 0; at < keys->size;) {
        gr_sample *sample;
        REQUIRE(gr_reader_next(reader, &sample, fuzz_error()) == 1);
        if (gr_sample_layer(sample, 0)) {
            REQUIRE(strcmp(gr_sample_key(sample), (const char *)keys->data + at) == 0);
            at += strlen(gr_sample_key(sample)) + 1;
        }
        gr_sample_free(sample);
    }
    gr_reader_free(reader);
}

bool read_samples(const gr_input *input)
{
    gr_reader *reader = gr_reader_open(input, fuzz_error());
    if (!accepted(reader))
        return false;
    gr_output output = {.path = "copy.tar", .force = true};
    gr_writer *writer = gr_writer_open(&output, reader, gr_reader_count(reader), fuzz_error());
    REQUIRE(writer);
    gr_clip_cursor cursor = {0};
    gr_sample *sample;
    bool good = false;
    gr_bytes keys = {0};
    for (int rc; (rc = gr_reader_next(reader, &sample, fuzz_error()));) {
        if (!accepted(rc > 0) && rc != GR_BAD_SAMPLE)
            break;
        if (rc < 0)
            continue;
        REQUIRE(strlen(gr_sample_key(sample)) < GR_MAX_KEY);
        good |= SUCCEEDS(gr_sample_check(sample, fuzz_error()));
        use_layers(sample);
        use_json(sample, &cursor);
        use_classes(sample);
        const char *key = gr_sample_key(sample);
        if (SUCCEEDS(gr_writer_put(writer, sample, fuzz_error())) && gr_sample_layer(sample, 0))
            REQUIRE(gr_bytes_append(&keys, key, strlen(key) + 1, fuzz_error()) == 0);
        gr_sample_free(sample);
    }
    if (keys.size && SUCCEEDS(gr_writer_finish(writer, fuzz_error())))
        read_back(output.path, &keys);
    gr_bytes_free(&keys);
    gr_writer_free(writer);
    gr_reader_free(reader);
    return good;
}

static const char *value_of(const char *line, const char *option, const char *otherwise)
{
    return strncmp(line, option, strlen(option)) ? otherwise : line + strlen(option);
}

static void apply_option(gr_input *input, const char **name, const char *line)
{
    input->frames = value_of(line, "--frames ", input->frames);
    input->shard = value_of(line, "--shard ", input->shard);
    input->mask_values = value_of(line, "--mask-values ", input->mask_values);
    input->pred_values = value_of(line, "--pred-values ", input->pred_values);
    input->frame_from = value_of(line, "--frame-from ", input->frame_from);
    input->clip |= !strcmp(line, "--clip");
    input->fps = strcmp(line, "--fps") ? input->fps : 30;
    input->depth_scale = strcmp(line, "--depth-scale") ? input->depth_scale : 0.001;
    input->layers[GR_LAYER_MASK] = strcmp(line, "--mask") ? input->layers[GR_LAYER_MASK] : "in/b";
    /* Without a slash or dots of its own, a list of layers names only the bundle's folders. */
    if (!strncmp(line, "image=", 6) && !strstr(line, "=/") && !strstr(line, ".."))
        *name = line;

    gr_shares shares;
    if (value_of(line, "--parts ", NULL))
        SUCCEEDS(gr_shares_parse(&shares, value_of(line, "--parts ", NULL), fuzz_error()));
    gr_output output = {.path = "out", .keep = value_of(line, "--keep ", NULL)};
    SUCCEEDS(gr_output_check(&output, fuzz_error()));
}

bool fuzz_sample(const uint8_t *data, size_t size)
{
    slice bundle = {data, size};
    char *options = text_of(take_until(&bundle, FILE_MARK));
    const char *name = "in/a";
    gr_input input = {.names = &name, .name_count = 1};
    for (char *rest = options, *line; (line = strsep(&rest, "\n"));)
        apply_option(&input, &name, line);
    free(put_bundle(bundle, "in"));
    bool good = read_samples(&input);
    free(options);
    return good;
}
