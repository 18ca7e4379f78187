#include "cli/cli.h"

#include <grabar/assets.h>
#include <grabar/hand.h>
#include <grabar/onnx.h>
#include <grabar/trial.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define TIMING_SECONDS 0.25

typedef struct {
    const char *model, *size, *output;
    int net; /* or GR_NONE */
    int width, height;
    bool json, half, force;
} arguments;

#define NET_OPTION(a, help)             \
    GR_CHOICE(0, "net", &(a).net, help, \
              .choices =                \
                  GR_CHOICES(gr_hand_net_name(GR_SEGMENTER), gr_hand_net_name(GR_OCCLUSION)))
#define SIZE_OPTION(a, help) GR_TEXT(0, "size", &(a).size, help, .value = "WxH")
#define FORCE_OPTION(a) GR_FLAG(0, "force", &(a).force, "replace the file if it exists")

static int take_model(gr_cli *cli, arguments *a)
{
    if (cli->operand_count > 1)
        return gr_misuse(cli, "unexpected argument '%s'; give one model", cli->operands[1]);
    a->model = cli->operand_count ? cli->operands[0] : "hand";
    if (a->size && (!gr_parse_size(a->size, GR_HAND_MIN_SIZE, GR_MAX_SIDE, &a->width, &a->height) ||
                    (int64_t)a->width * a->height > GR_NET_MAX_PIXELS))
        return gr_misuse(cli,
                         "--size takes WxH, with sides from %d and at most %d pixels; not '%s'",
                         GR_HAND_MIN_SIZE, GR_NET_MAX_PIXELS, a->size);
    return 0;
}

static int check_output(gr_cli *cli, const arguments *a)
{
    gr_error err;
    struct stat status;
    char *input = a->model ? gr_model_path(a->model, &err) : NULL;
    bool is_input = input && gr_same_file(input, a->output);
    free(input);
    if (is_input)
        return gr_misuse(cli, "'%s' is the input; write to another file", a->output);
    if (!a->force && stat(a->output, &status) == 0 && S_ISREG(status.st_mode))
        return gr_misuse(cli, "'%s' exists; --force replaces it", a->output);
    return 0;
}

/* The report is built as JSON, and the tables are drawn from that. */

static void add_costs(cJSON *json, double parameters, double multiply_adds, double seconds)
{
    cJSON_AddNumberToObject(json, "parameters", parameters);
    cJSON_AddNumberToObject(json, "multiply_adds", multiply_adds);
    cJSON_AddNumberToObject(json, "seconds", round(seconds * 1e9) / 1e9);
}

static double parameter_count(const gr_net *net, int param)
{
    return param == GR_NONE ? 0 : (double)net->params[param].count;
}

static void describe_net(cJSON *json, const gr_trial *trial)
{
    const gr_net *net = trial->net;
    double seconds[GR_NET_MAX_NODES], all_seconds = 0, all_work = 0;
    gr_trial_time(trial, TIMING_SECONDS, seconds);
    cJSON *layers = cJSON_AddArrayToObject(json, "layers");
    for (int i = 0; layers && i < net->node_count; i++) {
        const gr_node *node = &net->nodes[i];
        const char *algorithm = gr_plan_algorithm(trial->plan, i);
        double work = strcmp(algorithm, "unused") == 0 ? 0 : gr_plan_multiply_adds(trial->plan, i);
        gr_shape shape = gr_plan_shape(trial->plan, i);
        cJSON *layer = cJSON_CreateObject();
        cJSON_AddItemToArray(layers, layer);
        cJSON_AddStringToObject(layer, "name", node->name);
        cJSON_AddStringToObject(layer, "operator", gr_op_name(node->op));
        cJSON_AddStringToObject(layer, "algorithm", algorithm);
        cJSON_AddNumberToObject(layer, "width", shape.width);
        cJSON_AddNumberToObject(layer, "height", shape.height);
        cJSON_AddNumberToObject(layer, "channels", shape.channels);
        add_costs(layer, parameter_count(net, node->weight) + parameter_count(net, node->bias),
                  work, seconds[i]);
        all_work += work;
        all_seconds += seconds[i];
    }
    add_costs(json, (double)net->weight_count, all_work, all_seconds);
}

static double number(const cJSON *json, const char *key)
{
    return cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(json, key));
}

static const char *text(const cJSON *json, const char *key)
{
    const char *value = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(json, key));
    return value ? value : "";
}

static int describe_nets(cJSON *json, const gr_hand_model *model, const arguments *a, gr_pool *pool,
                         gr_error *err)
{
    int width = a->size ? a->width : model->design.size;
    int height = a->size ? a->height : model->design.size;
    double parameters = 0, work = 0, seconds = 0;
    cJSON_AddNumberToObject(json, "width", width);
    cJSON_AddNumberToObject(json, "height", height);
    cJSON_AddNumberToObject(json, "threads", gr_pool_threads(pool));
    cJSON_AddStringToObject(json, "isa", gr_isa_name(gr_isa_best()));
    cJSON *nets = cJSON_AddObjectToObject(json, "nets");
    for (int i = 0; i < GR_HAND_NETS; i++) {
        gr_trial trial;
        if (a->net != GR_NONE && a->net != i)
            continue;
        if (gr_trial_open(&trial, &model->nets[i], model->weights[i], width, height, pool, err) < 0)
            return -1;
        cJSON *net = cJSON_AddObjectToObject(nets, gr_hand_net_name(i));
        describe_net(net, &trial);
        gr_trial_free(&trial);
        parameters += number(net, "parameters");
        work += number(net, "multiply_adds");
        seconds += number(net, "seconds");
    }
    add_costs(json, parameters, work, seconds);
    return 0;
}

static void describe_design(cJSON *json, const gr_hand_model *model)
{
    cJSON_AddStringToObject(json, "task", "hand");
    cJSON_AddStringToObject(json, "architecture", gr_arch_name(model->design.arch));
    cJSON_AddNumberToObject(json, "size", model->design.size);
    cJSON *recipe =
        model->recipe ? cJSON_ParseWithOpts(model->recipe, NULL, true) : cJSON_CreateNull();
    recipe = recipe ? recipe : cJSON_CreateString(model->recipe);
    if (!cJSON_AddItemToObject(json, "recipe", recipe))
        cJSON_Delete(recipe);
}

static void number_cell(gr_table *table, double value, int decimals)
{
    if (value * pow(10, decimals) >= 0.5)
        gr_table_cell(table, "%.*f", decimals, value);
    else
        gr_table_cell(table, "%s", "");
}

static void cost_cells(gr_table *table, const cJSON *json)
{
    number_cell(table, number(json, "parameters"), 0);
    number_cell(table, number(json, "multiply_adds") / 1e6, 2);
    number_cell(table, number(json, "seconds") * 1e3, 3);
}

static void row_cells(gr_table *table, const char *const *cells)
{
    for (; *cells; cells++)
        gr_table_cell(table, "%s", *cells);
}

static int print_layers(const cJSON *net, gr_error *err)
{
    gr_table table = {.align = "lllrrrr"};
    row_cells(&table, GR_CHOICES(net->string, "operator", "algorithm", "output", "parameters",
                                 "M mult-adds", "ms"));
    const cJSON *layer, *layers = cJSON_GetObjectItemCaseSensitive(net, "layers");
    cJSON_ArrayForEach(layer, layers)
    {
        row_cells(&table, GR_CHOICES(text(layer, "name"), text(layer, "operator"),
                                     text(layer, "algorithm")));
        gr_table_cell(&table, "%.0fx%.0fx%.0f", number(layer, "width"), number(layer, "height"),
                      number(layer, "channels"));
        cost_cells(&table, layer);
    }
    row_cells(&table, GR_CHOICES("total", "", "", ""));
    cost_cells(&table, net);
    int rc = gr_table_print(&table, err);
    putchar('\n');
    return rc;
}

static void recipe_cells(gr_table *table, const cJSON *item)
{
    char *printed = cJSON_IsString(item) ? NULL : cJSON_PrintUnformatted(item);
    gr_table_cell(table, "recipe %s", strcmp(item->string, "recipe") == 0 ? "" : item->string);
    gr_table_cell(table, "%s", cJSON_IsString(item) ? item->valuestring : printed ? printed : "");
    cJSON_free(printed);
}

static int print_report(const cJSON *json, gr_error *err)
{
    const cJSON *item, *nets = cJSON_GetObjectItemCaseSensitive(json, "nets");
    cJSON_ArrayForEach(item, nets)
    {
        if (print_layers(item, err) < 0)
            return -1;
    }
    gr_table table = {.align = "ll"};
    row_cells(&table, GR_CHOICES("architecture", text(json, "architecture"), "trained at"));
    gr_table_cell(&table, "%.0fx%.0f", number(json, "size"), number(json, "size"));
    gr_table_cell(&table, "parameters");
    gr_table_cell(&table, "%.0f", number(json, "parameters"));
    gr_table_cell(&table, "arithmetic");
    gr_table_cell(&table, "%.3g GFLOP at %.0fx%.0f", 2e-9 * number(json, "multiply_adds"),
                  number(json, "width"), number(json, "height"));
    gr_table_cell(&table, "time");
    gr_table_cell(&table, "%.2f ms with -j %.0f on %s", 1e3 * number(json, "seconds"),
                  number(json, "threads"), text(json, "isa"));
    const cJSON *recipe = cJSON_GetObjectItemCaseSensitive(json, "recipe");
    if (cJSON_IsObject(recipe)) {
        cJSON_ArrayForEach(item, recipe) recipe_cells(&table, item);
    } else if (recipe && !cJSON_IsNull(recipe)) {
        recipe_cells(&table, recipe);
    }
    return gr_table_print(&table, err);
}

static int report(const arguments *a, int threads, gr_error *err)
{
    gr_hand_model *model = gr_hand_model_load(a->model, err);
    gr_pool *pool = model ? gr_pool_new(threads, err) : NULL;
    cJSON *json = cJSON_CreateObject();
    if (pool)
        describe_design(json, model);
    int rc = pool ? describe_nets(json, model, a, pool, err) : -1;
    gr_pool_free(pool);
    gr_hand_model_free(model);
    if (rc == 0 && a->json)
        return gr_print_json(json, err);
    if (rc == 0)
        rc = print_report(json, err);
    cJSON_Delete(json);
    return rc;
}

static int run_info(gr_cli *cli, int argc, char **argv)
{
    arguments a = {.net = GR_NONE};
    const gr_option options[] = {
        NET_OPTION(a, "only this net"),
        SIZE_OPTION(a, "the input's size, if not the one it was trained at"),
        GR_FLAG(0, "json", &a.json, "print JSON"),
        GR_END,
    };
    if (!gr_parse(cli, argc, argv, options) || take_model(cli, &a))
        return cli->status;
    gr_error err;
    return gr_finish(cli, report(&a, cli->threads, &err), &err);
}

static int write_onnx(const gr_hand_model *model, const arguments *a, gr_error *err)
{
    char size[16];
    snprintf(size, sizeof size, "%d", model->design.size);
    const gr_metadata metadata[] = {{"net", gr_hand_net_name(a->net)},
                                    {"architecture", gr_arch_name(model->design.arch)},
                                    {"size", size},
                                    {"recipe", model->recipe}};
    gr_onnx_options options = {gr_hand_net_name(a->net), a->width, a->height, metadata,
                               GR_COUNT(metadata)};
    return gr_onnx_write(a->output, &model->nets[a->net], model->weights[a->net], options, err);
}

static int check_export(gr_cli *cli, const arguments *a, bool onnx)
{
    if (!onnx && !(a->output && gr_has_extension(a->output, "safetensors")))
        return gr_misuse(cli, "give -o FILE.onnx or -o FILE.safetensors");
    if (onnx && a->net == GR_NONE)
        return gr_misuse(cli, "an ONNX file holds one net: give --net hand or --net occlusion");
    if (onnx && a->half)
        return gr_misuse(cli, "--half is for safetensors; an ONNX export is always 32-bit");
    if (!onnx && (a->net != GR_NONE || a->size))
        return gr_misuse(cli, "--net and --size are for ONNX; safetensors holds the whole model");
    return check_output(cli, a);
}

static int run_export(gr_cli *cli, int argc, char **argv)
{
    arguments a = {.net = GR_NONE};
    const gr_option options[] = {
        GR_PATH('o', "output", &a.output, "FILE.onnx or FILE.safetensors"),
        NET_OPTION(a, "ONNX: the net to write"),
        SIZE_OPTION(a, "ONNX: fix the input's size, which some runtimes need"),
        GR_FLAG(0, "half", &a.half, "safetensors: store 16-bit floats"),
        FORCE_OPTION(a),
        GR_END,
    };
    if (!gr_parse(cli, argc, argv, options) || take_model(cli, &a))
        return cli->status;
    bool onnx = a.output && gr_has_extension(a.output, "onnx");
    if (check_export(cli, &a, onnx))
        return cli->status;
    gr_error err;
    gr_hand_model *model = gr_hand_model_load(a.model, &err);
    int rc = -1;
    if (model)
        rc = onnx ? write_onnx(model, &a, &err) : gr_hand_model_save(model, a.output, a.half, &err);
    gr_hand_model_free(model);
    return gr_finish(cli, rc, &err);
}

static int run_new(gr_cli *cli, int argc, char **argv)
{
    arguments a = {0};
    int arch = GR_ARCH_LIGHT, size = 0;
    uint64_t seed = 1;
    cli->usage = "[OPTION...] -o FILE.safetensors";
    cli->no_operands = true;
    const gr_option options[] = {
        GR_PATH('o', "output", &a.output, "the file to write"),
        GR_CHOICE(0, "arch", &arch, "the architecture",
                  .choices = GR_CHOICES("light", "paper", "mobile")),
        GR_INT(0, "size", &size, "the side of its squares (default 160; paper: 320)",
               .min = GR_HAND_MIN_SIZE, .max = GR_HAND_MAX_SIZE),
        GR_SEED(&seed),
        FORCE_OPTION(a),
        GR_END,
    };
    if (!gr_parse(cli, argc, argv, options))
        return cli->status;
    if (!a.output || !gr_has_extension(a.output, "safetensors"))
        return gr_misuse(cli, "give -o FILE.safetensors");
    if (check_output(cli, &a))
        return cli->status;
    gr_error err;
    gr_hand_model *model =
        gr_hand_model_new((gr_hand_design){arch, .size = size ? size : gr_arch_size(arch)}, &err);
    if (model)
        gr_hand_model_randomise(model, 0, seed);
    int rc = model ? gr_hand_model_save(model, a.output, false, &err) : -1;
    gr_hand_model_free(model);
    return gr_finish(cli, rc, &err);
}

static const gr_action ACTIONS[] = {
    {"info", run_info, "Show each layer's parameters, arithmetic and time, and the recipe.",
     "grabar-model info\n"
     "grabar-model info my.safetensors --size 640x480 -j 1 --json\n"},
    {"export", run_export, "Write one net as ONNX, or the whole model as safetensors.",
     "grabar-model export hand --net occlusion -o occlusion.onnx\n"
     "grabar-model export my.safetensors --half -o small.safetensors\n"},
    {"new", run_new, "Write an untrained model, to time or test an architecture.",
     "grabar-model new --arch paper -o untrained.safetensors\n"},
    {0},
};

int main(int argc, char **argv)
{
    return gr_run_action("model", "[OPTION...] [MODEL]", ACTIONS, argc, argv);
}
