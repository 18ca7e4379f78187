/* Whether an output is read as input, or as a folder of samples, would be on the next run. */
#include "folder.h"
#include "source.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The real path of the folder that `path` is or would be in, and then its name. */
static bool locate(char out[GR_MAX_PATH], const char *path)
{
    char copies[2][PATH_MAX], parent[GR_MAX_PATH];
    snprintf(copies[0], PATH_MAX, "%s", path);
    snprintf(copies[1], PATH_MAX, "%s", path);
    const char *folder = dirname(copies[0]);
    if (!realpath(folder, parent) && (!strcmp(folder, path) || !locate(parent, folder)))
        return false;
    return gr_within(out, strcmp(parent, "/") ? parent : "", basename(copies[1]));
}

static bool has_member(const gr_index *index, const char *name)
{
    for (size_t i = 0; i < index->count; i++)
        if (!strcmp(index->members[i].name, name))
            return true;
    return false;
}

static bool would_list(const char *folder, gr_depth depth, const char *name)
{
    gr_index files;
    gr_error ignored;
    bool read = gr_list_folder(&files, folder, depth, &ignored) == 0 &&
                !(strchr(name, '/') && depth == GR_UNLESS_FRAMES && gr_index_is_frames(&files)) &&
                (has_member(&files, name) || gr_index_add(&files, name, 0, 0, &ignored) == 0);
    /* Grouping fails if a picture would share its key with another. */
    if (read)
        read = gr_index_group(&files, true, &ignored) < 0 ? gr_is_picture_name(name)
                                                          : has_member(&files, name);
    gr_index_free(&files);
    return read;
}

static bool lies_in(const char *real, const char *folder, gr_depth depth)
{
    char root[PATH_MAX];
    size_t length = realpath(folder, root) ? strlen(root) : 0;
    return length && !strncmp(real, root, length) && real[length] == '/' &&
           !gr_is_ignored_name(real + length + 1) && would_list(folder, depth, real + length + 1);
}

static bool reaches(const char *input, gr_depth depth, const char *path)
{
    char real[GR_MAX_PATH], target[PATH_MAX];
    struct stat status;
    if (!input || stat(input, &status) < 0 || S_ISCHR(status.st_mode))
        return false;
    if (!S_ISDIR(status.st_mode))
        return S_ISREG(status.st_mode) && gr_same_file(input, path);
    return locate(real, path) &&
           (lies_in(real, input, depth) ||
            (realpath(path, target) && strcmp(target, real) != 0 && lies_in(target, input, depth)));
}

static bool name_reaches(const char *name, const char *path)
{
    if (!gr_is_layer_list(name))
        return reaches(name, GR_UNLESS_FRAMES, path);
    for (const char *at = strchr(name, '='); at; at = strchr(at + 1, '=')) {
        char layer[PATH_MAX];
        snprintf(layer, sizeof layer, "%.*s", (int)strcspn(at + 1, ","), at + 1);
        if (reaches(layer, GR_WITH_SUBFOLDERS, path))
            return true;
    }
    return false;
}

static bool input_reaches(const gr_input *input, const char *path)
{
    for (int i = 0; i < input->name_count; i++)
        if (name_reaches(input->names[i], path))
            return true;
    for (int id = 0; id < GR_LAYER_COUNT; id++)
        if (reaches(input->layers[id], GR_WITH_SUBFOLDERS, path))
            return true;
    return false;
}

int gr_refuse_input(const char *path, gr_error *err)
{
    return gr_fail(err, "'%s' is an input, and is never overwritten; choose another output", path);
}

int gr_check_apart(const gr_input *input, const char *path, bool is_folder, gr_error *err)
{
    char inside[GR_MAX_PATH];
    if (!is_folder)
        return access(path, F_OK) == 0 && input_reaches(input, path) ? gr_refuse_input(path, err)
                                                                     : 0;
    return input_reaches(input, gr_within(inside, path, "0.image.png"))
               ? gr_fail(err,
                         "'%s' would be read as input the next time; write it in another folder",
                         path)
               : 0;
}
