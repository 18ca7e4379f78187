#include "cli/model_report.h"
#include "cli/options.h"
#include "cli/tasks.h"

#include <grabar/assets.h>
#include <grabar/onnx.h>

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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
    return cli->operand_count ? gr_check_model_name(cli, a->model) : 0;
}

static int check_output(gr_cli *cli, const arguments *a)
{
    gr_error err;
    struct stat status;
    char *input = a->model ? gr_model_path(a->model, &err) : NULL;
    bool is_input = input && gr_same_file(input, a->output);
    free(input);
    if (is_input)
        gr_refuse_input(a->output, &err);
    else if (!a->force && stat(a->output, &status) == 0 && S_ISREG(status.st_mode))
        gr_error_set(&err, "'%s' exists; replace it with --force", a->output);
    else
        return 0;
    return gr_report(cli, &err);
}

static int load(gr_any_model *m, const char *name, gr_error *err)
{
    *m = (gr_any_model){0};
    if (gr_model_task_of(&m->task, name, err) < 0)
        return -1;
    if (m->task == GR_TASK_SCENE) {
        gr_scene_model *scene = gr_scene_model_load(name, err);
        if (scene)
            *m = (gr_any_model){GR_TASK_SCENE,
                                NULL,
                                scene,
                                gr_scene_arch_name(scene->design.arch),
                                scene->recipe,
                                scene->design.size,
                                1,
                                {{gr_task_name(GR_TASK_SCENE), &scene->net, scene->weights}}};
        return scene ? 0 : -1;
    }
    gr_hand_model *hand = gr_hand_model_load(name, err);
    if (!hand)
        return -1;
    *m = (gr_any_model){GR_TASK_HAND,
                        hand,
                        NULL,
                        gr_arch_name(hand->design.arch),
                        hand->recipe,
                        hand->design.size,
                        .net_count = GR_HAND_NETS};
    for (int i = 0; i < GR_HAND_NETS; i++)
        m->nets[i] = (gr_model_net){gr_hand_net_name(i), &hand->nets[i], hand->weights[i]};
    return 0;
}

/* Loads the model for `act`, and returns the exit status. */
static int with_model(gr_cli *cli, const arguments *a,
                      int (*act)(gr_cli *, const gr_any_model *, const arguments *, gr_error *))
{
    gr_error err;
    gr_any_model model;
    int rc = load(&model, a->model, &err);
    if (rc == 0 && model.scene && a->net != GR_NONE)
        gr_misuse(cli, "'%s' is a scene model, which has one net; leave out --net", a->model);
    else if (rc == 0)
        rc = act(cli, &model, a, &err);
    gr_hand_model_free(model.hand);
    gr_scene_model_free(model.scene);
    return gr_finish(cli, rc, &err);
}

static int report(gr_cli *cli, const gr_any_model *model, const arguments *a, gr_error *err)
{
    gr_shape usual = model->scene ? gr_scene_input_shape(&model->scene->design, 4, 3)
                                  : (gr_shape){model->size, model->size, 3};
    gr_model_trial trial = {a->net, a->size ? a->width : usual.width,
                            a->size ? a->height : usual.height, cli->threads};
    return gr_report_model(model, trial, a->json, err);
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
    return with_model(cli, &a, report);
}

static int write_onnx(gr_cli *cli, const gr_any_model *model, const arguments *a, gr_error *err)
{
    if (model->hand && a->net == GR_NONE) {
        gr_misuse(cli, "an ONNX file holds one net: give --net hand or --net occlusion");
        return 0;
    }
    const gr_model_net *net = &model->nets[GR_MAX(a->net, 0)];
    cJSON *table = model->scene ? gr_classes_json(&model->scene->design.classes) : NULL;
    char size[16], *classes = cJSON_PrintUnformatted(table);
    snprintf(size, sizeof size, "%d", model->size);
    const gr_metadata metadata[] = {{"net", net->name},
                                    {"architecture", model->arch},
                                    {"size", size},
                                    {"classes", classes},
                                    {"recipe", model->recipe}};
    gr_onnx_options options = {net->name, a->width, a->height, metadata, GR_COUNT(metadata)};
    int rc = gr_onnx_write(a->output, net->net, net->weights, options, err);
    free(classes);
    cJSON_Delete(table);
    return rc;
}

static int save(gr_cli *cli, const gr_any_model *model, const arguments *a, gr_error *err)
{
    (void)cli;
    return model->hand ? gr_hand_model_save(model->hand, a->output, a->half, err)
                       : gr_scene_model_save(model->scene, a->output, a->half, err);
}

static int check_export(gr_cli *cli, const arguments *a, bool onnx)
{
    if (!onnx && !(a->output && gr_has_extension(a->output, "safetensors")))
        return gr_misuse(cli, "give -o FILE.onnx or -o FILE.safetensors");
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
        NET_OPTION(a, "ONNX: the net of a hand model to write"),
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
    return with_model(cli, &a, onnx ? write_onnx : save);
}

static int new_hand(const char *path, gr_arch arch, int size, uint64_t seed, gr_error *err)
{
    gr_hand_model *model =
        gr_hand_model_new((gr_hand_design){arch, .size = size ? size : gr_arch_size(arch)}, err);
    if (model)
        gr_hand_model_randomise(model, 0, seed);
    int rc = model ? gr_hand_model_save(model, path, false, err) : -1;
    gr_hand_model_free(model);
    return rc;
}

static int new_scene(const char *path, gr_scene_arch arch, int size, uint64_t seed, gr_error *err)
{
    gr_scene_design design = {arch, size ? size : gr_scene_arch_size(arch),
                              .ignored = GR_CAMVID_COUNT};
    gr_scene_model *model = gr_classes_read(&design.classes, "camvid", err) < 0
                                ? NULL
                                : gr_scene_model_new(&design, seed, err);
    int rc = model ? gr_scene_model_save(model, path, false, err) : -1;
    gr_scene_model_free(model);
    return rc;
}

static int run_new(gr_cli *cli, int argc, char **argv)
{
    arguments a = {0};
    const char *name = "light";
    int task = GR_NONE, arch = 0, size = 0;
    uint64_t seed = 1;
    cli->usage = "[OPTION...] -o FILE.safetensors";
    cli->no_operands = true;
    const gr_option options[] = {
        GR_PATH('o', "output", &a.output, "the file to write"),
        GR_CHOICE(0, "task", &task, "what it finds (default hand, or that of --arch)",
                  .choices = GR_TASK_CHOICES),
        GR_TEXT(0, "arch", &name, "the architecture", .choices = GR_ARCH_CHOICES),
        GR_INT(0, "size", &size, "the side of its squares (default: the architecture's)",
               .min = GR_HAND_MIN_SIZE, .max = GR_HAND_MAX_SIZE),
        GR_SEED(&seed),
        FORCE_OPTION(a),
        GR_END,
    };
    if (!gr_parse(cli, argc, argv, options))
        return cli->status;
    if (!a.output || !gr_has_extension(a.output, "safetensors"))
        return gr_misuse(cli, "give -o FILE.safetensors");
    if (task == GR_NONE)
        task = strcmp(name, "segnet") == 0 ? GR_TASK_SCENE : GR_TASK_HAND;
    if (!gr_arch_suits(cli, name, task, &arch) || check_output(cli, &a))
        return cli->status;
    gr_error err;
    int rc = task == GR_TASK_HAND ? new_hand(a.output, arch, size, seed, &err)
                                  : new_scene(a.output, arch, size, seed, &err);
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
