/* The report is built as JSON, and the tables are drawn from that. */
#include "model_report.h"

#include "cli.h"

#include <grabar/json.h>
#include <grabar/trial.h>

#include <math.h>
#include <string.h>

#define TIMING_SECONDS 0.25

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

static const char *text(const cJSON *json, const char *key)
{
    const char *value = gr_text_in(json, key);
    return value ? value : "";
}

static int describe_nets(cJSON *json, const gr_any_model *model, int only, int width, int height,
                         gr_pool *pool, gr_error *err)
{
    double parameters = 0, work = 0, seconds = 0;
    cJSON_AddNumberToObject(json, "width", width);
    cJSON_AddNumberToObject(json, "height", height);
    cJSON_AddNumberToObject(json, "threads", gr_pool_threads(pool));
    cJSON_AddStringToObject(json, "isa", gr_isa_name(gr_isa_best()));
    cJSON *nets = cJSON_AddObjectToObject(json, "nets");
    for (int i = 0; i < model->net_count; i++) {
        gr_trial trial;
        if (only != GR_NONE && only != i)
            continue;
        if (gr_trial_open(&trial, model->nets[i].net, model->nets[i].weights, width, height, pool,
                          err) < 0)
            return -1;
        cJSON *net = cJSON_AddObjectToObject(nets, model->nets[i].name);
        describe_net(net, &trial);
        gr_trial_free(&trial);
        parameters += gr_number_in(net, "parameters");
        work += gr_number_in(net, "multiply_adds");
        seconds += gr_number_in(net, "seconds");
    }
    add_costs(json, parameters, work, seconds);
    return 0;
}

static void describe_design(cJSON *json, const gr_any_model *model)
{
    cJSON_AddStringToObject(json, "task", gr_task_name(model->task));
    cJSON_AddStringToObject(json, "architecture", model->arch);
    cJSON_AddNumberToObject(json, "size", model->size);
    if (model->scene)
        cJSON_AddItemToObject(json, "classes", gr_classes_json(&model->scene->design.classes));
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
    number_cell(table, gr_number_in(json, "parameters"), 0);
    number_cell(table, gr_number_in(json, "multiply_adds") / 1e6, 2);
    number_cell(table, gr_number_in(json, "seconds") * 1e3, 3);
}

static int print_layers(const cJSON *net, gr_error *err)
{
    gr_table table = {.align = "lllrrrr"};
    gr_table_cells(&table, GR_CHOICES(net->string, "operator", "algorithm", "output", "parameters",
                                      "M mult-adds", "ms"));
    const cJSON *layer, *layers = cJSON_GetObjectItemCaseSensitive(net, "layers");
    cJSON_ArrayForEach(layer, layers)
    {
        gr_table_cells(&table, GR_CHOICES(text(layer, "name"), text(layer, "operator"),
                                          text(layer, "algorithm")));
        gr_table_cell(&table, "%.0fx%.0fx%.0f", gr_number_in(layer, "width"),
                      gr_number_in(layer, "height"), gr_number_in(layer, "channels"));
        cost_cells(&table, layer);
    }
    gr_table_cells(&table, GR_CHOICES("total", "", "", ""));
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
    gr_table_cells(&table, GR_CHOICES("architecture", text(json, "architecture"), "trained at"));
    gr_table_cell(&table, "%.0fx%.0f", gr_number_in(json, "size"), gr_number_in(json, "size"));
    gr_table_cell(&table, "parameters");
    gr_table_cell(&table, "%.0f", gr_number_in(json, "parameters"));
    gr_table_cell(&table, "arithmetic");
    gr_table_cell(&table, "%.3g GFLOP at %.0fx%.0f", 2e-9 * gr_number_in(json, "multiply_adds"),
                  gr_number_in(json, "width"), gr_number_in(json, "height"));
    gr_table_cell(&table, "time");
    gr_table_cell(&table, "%.2f ms with -j %.0f on %s", 1e3 * gr_number_in(json, "seconds"),
                  gr_number_in(json, "threads"), text(json, "isa"));
    int id = 0;
    cJSON_ArrayForEach(item, cJSON_GetObjectItemCaseSensitive(json, "classes"))
    {
        gr_table_cell(&table, "class %d", id++);
        gr_table_cell(&table, "%s (%s)", text(item, "name"), text(item, "category"));
    }
    const cJSON *recipe = cJSON_GetObjectItemCaseSensitive(json, "recipe");
    if (cJSON_IsObject(recipe)) {
        cJSON_ArrayForEach(item, recipe) recipe_cells(&table, item);
    } else if (recipe && !cJSON_IsNull(recipe)) {
        recipe_cells(&table, recipe);
    }
    return gr_table_print(&table, err);
}

int gr_report_model(const gr_any_model *model, gr_model_trial trial, bool as_json, gr_error *err)
{
    gr_pool *pool = gr_pool_new(trial.threads, err);
    cJSON *json = cJSON_CreateObject();
    describe_design(json, model);
    int rc =
        pool ? describe_nets(json, model, trial.net, trial.width, trial.height, pool, err) : -1;
    gr_pool_free(pool);
    if (rc == 0 && as_json)
        return gr_print_json(json, err);
    if (rc == 0)
        rc = print_report(json, err);
    cJSON_Delete(json);
    return rc;
}
