#include "cli/conveyor.h"

#include <grabar/curate.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static int cat(gr_cli *cli, int argc, char **argv)
{
    gr_io io = {0};
    gr_job job = {.picture = "image"};
    bool has_layer = false;
    const gr_option options[] = {
        GR_TEXT(0, "layer", &job.picture, "what a picture or a video shows", .value = "LAYER",
                .given = &has_layer),
        GR_INPUT_OPTIONS(&io),
        GR_OUTPUT_OPTIONS(&io),
        GR_END,
    };
    gr_error err;
    if (!gr_parse(cli, argc, argv, options))
        return cli->status;
    /* Only a picture or a video is refused for want of a layer to show. */
    if (has_layer && gr_output_check(&(gr_output){.path = io.output.path}, &err) == 0)
        return gr_misuse(
            cli,
            "--layer is for -o with a picture or a video; --keep chooses the layers of samples");
    return gr_finish(cli, gr_run_filter(cli, &io, &job, &err), &err);
}

typedef struct {
    gr_cli *cli;
    bool started;
} listing;

/* The lines are the progress. Notes on the input come before this. */
static int hide_progress(gr_job *job, int64_t count, gr_error *err)
{
    (void)count, (void)err;
    ((listing *)job->context)->cli->quiet = true;
    return 0;
}

static int print_line(const gr_item *item, gr_error *err)
{
    (void)err;
    char text[4 * GR_MAX_KEY];
    const char *word = gr_sample_key(item->sample);
    for (int i = 0; word; word = gr_sample_layer(item->sample, i++)) {
        gr_escape_controls(text, sizeof text, word);
        printf("%s%s", i == 0 ? "" : i == 1 ? "\t" : ",", text);
    }
    putchar('\n');
    fflush(stdout);
    return 0;
}

static int read_json(const gr_item *item, gr_error *err)
{
    return gr_sample_json(item->sample, err) ? 0 : -1;
}

/* The array is printed as it comes, so that memory stays flat. */
static int print_record(const gr_item *item, gr_error *err)
{
    listing *state = item->context;
    cJSON *record = cJSON_CreateObject();
    cJSON_AddStringToObject(record, "key", gr_sample_key(item->sample));
    cJSON *layers = cJSON_AddArrayToObject(record, "layers");
    for (int i = 0; layers && gr_sample_layer(item->sample, i); i++)
        cJSON_AddItemToArray(layers, cJSON_CreateString(gr_sample_layer(item->sample, i)));
    cJSON_AddItemReferenceToObject(record, "json", gr_sample_json(item->sample, err));
    char *text = cJSON_PrintUnformatted(record);
    cJSON_Delete(record);
    if (!text)
        return gr_fail(err, "out of memory");
    printf("%s\n%s", state->started ? "," : "[", text);
    state->started = true;
    free(text);
    return 0;
}

static int list(gr_cli *cli, int argc, char **argv)
{
    gr_io io = {0};
    bool json = false;
    listing state = {.cli = cli};
    const gr_option options[] = {
        GR_FLAG(0, "json", &json, "print an array of each key, its layers and its JSON"),
        GR_INPUT_OPTIONS(&io),
        GR_END,
    };
    gr_error err;
    if (!gr_parse(cli, argc, argv, options))
        return cli->status;
    cli->threads = 1;
    gr_job job = {.context = &state,
                  .begin = hide_progress,
                  .apply = json ? read_json : NULL,
                  .collect = json ? print_record : print_line};
    int rc = gr_run_sink(cli, &io, &job, &err);
    if (rc == 0 && json)
        puts(state.started ? "\n]" : "[]");
    return gr_finish(cli, rc, &err);
}

static int check_sample(const gr_item *item, gr_error *err)
{
    return gr_sample_check(item->sample, err);
}

static int add_one(cJSON *counts, const char *name, gr_error *err)
{
    cJSON *count = cJSON_GetObjectItemCaseSensitive(counts, name);
    if (!count && !(count = cJSON_AddNumberToObject(counts, name, 0)))
        return gr_fail(err, "out of memory");
    cJSON_SetNumberValue(count, count->valuedouble + 1);
    return 0;
}

static int count_layers(const gr_item *item, gr_error *err)
{
    cJSON *report = item->context, *layers = cJSON_GetObjectItemCaseSensitive(report, "layers");
    for (int i = 0; gr_sample_layer(item->sample, i); i++)
        if (add_one(layers, gr_sample_layer(item->sample, i), err) < 0)
            return -1;
    return add_one(report, "count", err);
}

static int print_counts(const cJSON *count, const cJSON *layers, gr_error *err)
{
    gr_table table = {.align = "lr"};
    gr_table_cell(&table, "sound samples");
    gr_table_cell(&table, "%.0f", count->valuedouble);
    for (const cJSON *layer = layers->child; layer; layer = layer->next) {
        gr_table_cell(&table, "  with %s", layer->string);
        gr_table_cell(&table, "%.0f", layer->valuedouble);
    }
    return gr_table_print(&table, err);
}

static int check(gr_cli *cli, int argc, char **argv)
{
    gr_io io = {0};
    bool json = false;
    const gr_option options[] = {
        GR_FLAG(0, "json", &json, "report as JSON"),
        GR_INPUT_OPTIONS(&io),
        GR_END,
    };
    gr_error err;
    if (!gr_parse(cli, argc, argv, options))
        return cli->status;
    cJSON *report = cJSON_CreateObject();
    const cJSON *count = cJSON_AddNumberToObject(report, "count", 0);
    const cJSON *layers = cJSON_AddObjectToObject(report, "layers");
    gr_job job = {.context = report, .apply = check_sample, .collect = count_layers};
    int rc = count && layers ? gr_run_sink(cli, &io, &job, &err) : gr_fail(&err, "out of memory");
    if (rc == 0 && count && layers)
        rc = json ? gr_print_json(cJSON_Duplicate(report, true), &err)
                  : print_counts(count, layers, &err);
    cJSON_Delete(report);
    return gr_finish(cli, rc, &err);
}

static int write_shuffled(gr_cli *cli, const gr_io *io, uint64_t seed, gr_error *err)
{
    gr_dataset *dataset =
        gr_check_output(cli, &io->output, err) ? NULL : gr_open_input(cli, io, err);
    if (!dataset)
        return -1;
    size_t count = gr_dataset_count(dataset), *order = gr_permutation(count, seed, err);
    gr_writer *writer =
        order ? gr_open_output(&io->output, gr_dataset_reader(dataset), (int64_t)count, err) : NULL;
    int rc = writer ? gr_write_samples(cli, io, writer, dataset, order, count, err) : -1;
    gr_writer_free(writer);
    free(order);
    gr_dataset_free(dataset);
    return rc;
}

static int shuffle(gr_cli *cli, int argc, char **argv)
{
    gr_io io = {0};
    uint64_t seed = 1;
    const gr_option options[] = {GR_SEED(&seed), GR_INPUT_OPTIONS(&io), GR_OUTPUT_OPTIONS(&io),
                                 GR_END};
    gr_error err;
    if (!gr_parse(cli, argc, argv, options))
        return cli->status;
    io.output.shard = io.input.shard;
    return gr_finish(cli, write_shuffled(cli, &io, seed, &err), &err);
}

static size_t members_of(size_t *order, const uint8_t *part_of, size_t total, int part)
{
    size_t count = 0;
    for (size_t i = 0; i < total; i++)
        if (part_of[i] == part)
            order[count++] = i;
    return count;
}

/* Every part is opened before any is written, so that a refusal comes first. */
static int write_parts(gr_cli *cli, const gr_io *io, const gr_dataset *dataset,
                       const gr_shares *parts, const uint8_t *part_of, gr_error *err)
{
    size_t total = gr_dataset_count(dataset), *order = gr_alloc(total, sizeof *order, err);
    char *paths[GR_MAX_PARTS] = {0};
    const char *slash = io->output.path[strlen(io->output.path) - 1] == '/' ? "" : "/";
    gr_writer *writers[GR_MAX_PARTS] = {0};
    int rc = order ? gr_make_folders(io->output.path, err) : -1;
    for (int i = 0; rc == 0 && i < parts->count; i++) {
        gr_output output = io->output;
        int64_t count = (int64_t)members_of(order, part_of, total, i);
        if (!(output.path = paths[i] =
                  gr_format(err, "%s%s%s", output.path, slash, parts->names[i])) ||
            !(writers[i] = gr_open_output(&output, gr_dataset_reader(dataset), count, err)))
            rc = -1;
    }
    for (int i = 0; rc == 0 && i < parts->count; i++) {
        size_t count = members_of(order, part_of, total, i);
        if ((rc = gr_write_samples(cli, io, writers[i], dataset, order, count, err)) == 0)
            gr_note(cli, "%s: %zu sample%s", paths[i], count, count == 1 ? "" : "s");
    }
    for (int i = 0; i < parts->count; i++) {
        gr_writer_free(writers[i]);
        free(paths[i]);
    }
    free(order);
    return rc;
}

static int split(gr_cli *cli, int argc, char **argv)
{
    gr_io io = {0};
    const char *shares = "train=0.9,val=0.1", *field = NULL;
    uint64_t seed = 1;
    const gr_option options[] = {
        GR_TEXT(0, "parts", &shares, "the folders or .tar files to make under -o, and their shares",
                .value = "NAME=SHARE,..."),
        GR_TEXT(0, "by", &field, "keep samples with one value of this JSON field together",
                .value = "FIELD"),
        GR_SEED(&seed),
        GR_INPUT_OPTIONS(&io),
        GR_OUTPUT_OPTIONS(&io),
        GR_END,
    };
    gr_error err;
    gr_shares parts;
    if (!gr_parse(cli, argc, argv, options))
        return cli->status;
    if (gr_shares_parse(&parts, shares, &err) < 0)
        return gr_misuse(cli, "--parts: %s", err.message);
    if (!io.output.path || !strcmp(io.output.path, "-") || gr_has_extension(io.output.path, "tar"))
        return gr_misuse(cli, "-o must name the folder to put the parts in");
    io.output.shard = io.input.shard;
    gr_dataset *dataset =
        gr_check_output(cli, &io.output, &err) ? NULL : gr_open_input(cli, &io, &err);
    uint8_t *part_of = dataset ? gr_split(dataset, &parts, field, seed, &err) : NULL;
    int rc = part_of ? write_parts(cli, &io, dataset, &parts, part_of, &err) : -1;
    free(part_of);
    gr_dataset_free(dataset);
    return gr_finish(cli, rc, &err);
}

static int draw_sheet(gr_cli *cli, const gr_io *io, gr_sample_sheet *sheet,
                      const gr_dataset *dataset, gr_error *err)
{
    for (size_t i = 0; i < gr_dataset_count(dataset); i++) {
        gr_sample *sample = gr_dataset_load(dataset, i, err);
        int rc = sample ? gr_sample_sheet_add(sheet, sample, err) : -1;
        gr_sample_free(sample);
        if (rc < 0 && !io->keep_going)
            return -1;
        if (rc < 0)
            gr_report_skipped(cli, err);
    }
    return sheet->count ? 0 : gr_fail(err, "there is no sample to show");
}

static int write_sheet(gr_writer *writer, const gr_sample_sheet *sheet, gr_error *err)
{
    gr_image shown = gr_sample_sheet_picture(sheet), copy;
    gr_sample *sample = gr_sample_new("sheet", err);
    bool written = sample && gr_image_copy(&copy, &shown, err) == 0 &&
                   gr_sample_set(sample, "image", &copy, err) == 0 &&
                   gr_writer_put(writer, sample, err) == 0;
    gr_sample_free(sample);
    return written ? gr_writer_finish(writer, err) : -1;
}

static int make_sheet(gr_cli *cli, gr_io io, gr_sample_sheet *sheet, gr_error *err)
{
    /* Narrow --frames to what fits, so that a long input is not read to its end. */
    gr_selection chosen;
    char frames[80];
    if (gr_selection_parse(&chosen, &io.input, err) == 0 && !io.input.shard &&
        gr_selection_count(&chosen, INT64_MAX) > sheet->capacity) {
        snprintf(frames, sizeof frames, "%" PRId64 ":%" PRId64 ":%" PRId64, chosen.first,
                 gr_selection_place(&chosen, sheet->capacity - 1), chosen.step);
        io.input.frames = frames;
    }
    gr_dataset *dataset =
        gr_check_output(cli, &io.output, err) ? NULL : gr_open_input(cli, &io, err);
    if (!dataset)
        return -1;
    sheet->capacity = (int)GR_MIN((size_t)sheet->capacity, gr_dataset_count(dataset));
    gr_writer *writer = gr_open_output(&io.output, gr_dataset_reader(dataset), 1, err);
    int rc = writer ? draw_sheet(cli, &io, sheet, dataset, err) : -1;
    if (rc == 0)
        rc = write_sheet(writer, sheet, err);
    gr_writer_free(writer);
    gr_dataset_free(dataset);
    return rc;
}

static int sheet(gr_cli *cli, int argc, char **argv)
{
    gr_io io = {.output.picture = "image"};
    gr_sample_sheet sheet = {.capacity = 24, .tile_side = 192};
    const gr_option options[] = {
        GR_PATH('o', "output", &io.output.path, "the .png or .jpg to write"),
        GR_INT('n', "count", &sheet.capacity, "show the first N samples", .min = 1, .max = 1000),
        GR_INT(0, "columns", &sheet.per_row, "samples in a row (default: to fill a screen)",
               .min = 1, .max = 100),
        GR_INT(0, "size", &sheet.tile_side, "a tile's longer side", .min = 16, .max = 2048),
        GR_INPUT_OPTIONS(&io),
        GR_END,
    };
    gr_error err;
    if (!gr_parse(cli, argc, argv, options))
        return cli->status;
    if (!io.output.path || !gr_is_picture_output(io.output.path))
        return gr_misuse(cli, "-o must name a .png or a .jpg");
    gr_keep_freed_memory();
    int rc = make_sheet(cli, io, &sheet, &err);
    gr_sample_sheet_free(&sheet);
    return gr_finish(cli, rc, &err);
}

static const gr_action ACTIONS[] = {
    {"cat", cat, "Copy samples between folders, archives, pipes and videos.",
     "grabar-data cat a.tar b/ -o all.tar\n"
     "grabar-data cat --image images/ --hand masks/ -o hands/\n"
     "grabar-data cat clip.mp4 --frames 0:300:10 -o frames/\n"},
    {"ls", list, "List each sample's key and layers.", "grabar-data ls tuples.tar | wc -l\n"},
    {"check", check, "Decode every layer, and check that the layers agree.",
     "grabar-data check tuples/ --keep-going\n"},
    {"split", split, "Divide samples at random among parts, keeping clips whole.",
     "grabar-data split tuples/ --by object -o sets/\n"
     "grabar-data split tuples.tar --parts train.tar=8,val.tar=1,test.tar=1 -o sets/\n"},
    {"shuffle", shuffle, "Copy samples in a random order.",
     "grabar-data shuffle a.tar b.tar -o mixed.tar\n"},
    {"sheet", sheet, "Draw a contact sheet of images, objects and masks.",
     "grabar-synth -n 24 | grabar-data sheet -o sheet.png\n"},
    {0},
};

int main(int argc, char **argv)
{
    return gr_run_action("data", "[OPTION...] [INPUT...]", ACTIONS, argc, argv);
}
