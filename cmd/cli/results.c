#include "results.h"

#include <grabar/encode.h>

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

gr_result gr_result_make(const char *name, const char *extension, bool likely_folder)
{
    gr_result result = {name, extension, .is_folder = false};
    struct stat status;
    if (!name || gr_result_is_stdout(&result))
        return result;
    const char *slash = strrchr(name, '/'), *last = slash ? slash + 1 : name;
    result.is_folder = stat(name, &status) == 0 ? S_ISDIR(status.st_mode)
                                                : !*last || (likely_folder && !strchr(last, '.'));
    return result;
}

bool gr_result_is_stdout(const gr_result *result)
{
    return result->name && !strcmp(result->name, "-");
}

bool gr_same_output(const char *a, const char *b)
{
    if (!a || !b)
        return false;
    char copies[2][PATH_MAX];
    snprintf(copies[0], PATH_MAX, "%s", a);
    snprintf(copies[1], PATH_MAX, "%s", b);
    return gr_same_file(a, b) || (!strcmp(basename(copies[0]), basename(copies[1])) &&
                                  gr_same_file(dirname(copies[0]), dirname(copies[1])));
}

bool gr_results_collide(const gr_result *a, const gr_result *b)
{
    return !a->is_folder && !b->is_folder && gr_same_output(a->name, b->name);
}

int gr_result_aim(gr_result *result, const char *clip, gr_error *err)
{
    const char *name = !result->name || gr_result_is_stdout(result) ? "" : result->name;
    size_t size = sizeof result->path;
    int length = !result->is_folder ? snprintf(result->path, size, "%s", name)
                                    : snprintf(result->path, size, "%s%s%s.%s", name,
                                               *name && name[strlen(name) - 1] == '/' ? "" : "/",
                                               clip, result->extension);
    return (size_t)length < size ? 0 : gr_fail(err, "the name '%s' is too long", name);
}

int gr_result_check(const gr_result *result, gr_error *err)
{
    bool on_disk = result->name && !gr_result_is_stdout(result);
    return on_disk ? gr_check_writable(result->name, result->is_folder, err) : 0;
}

int gr_result_outdate(const gr_result *result, bool outdated, gr_error *err)
{
    DIR *folder = result->is_folder ? opendir(result->name) : NULL;
    if (!folder)
        return 0;
    int rc = 0;
    for (const struct dirent *entry; rc == 0 && (entry = readdir(folder));) {
        if (*entry->d_name == '.' || !gr_has_extension(entry->d_name, result->extension))
            continue;
        char *path = gr_format(err, "%s/%s", result->name, entry->d_name);
        rc = path ? gr_set_outdated(path, outdated, err) : -1;
        free(path);
    }
    closedir(folder);
    return rc;
}

bool gr_result_is_done(const gr_result *result)
{
    return access(result->path, F_OK) == 0 && !gr_is_outdated(result->path);
}

static int write_bytes(const gr_result *result, const void *data, size_t size, gr_error *err)
{
    if (!gr_result_is_stdout(result))
        return gr_file_write(result->path, data, size, GR_NO_SYNC, err) < 0
                   ? -1
                   : gr_set_outdated(result->path, false, err);
    if (fwrite(data, 1, size, stdout) == size && fflush(stdout) == 0)
        return 0;
    return gr_fail(err, "cannot write to standard output: %s", strerror(errno));
}

int gr_result_write_picture(const gr_result *result, const gr_image *picture, gr_error *err)
{
    size_t size = 0;
    void *data = gr_encode_for(picture, result->path, &size, err);
    int rc = data ? write_bytes(result, data, size, err) : -1;
    free(data);
    return rc;
}

int gr_result_write_json(const gr_result *result, const cJSON *json, gr_error *err)
{
    char *text = gr_result_is_stdout(result) ? cJSON_PrintUnformatted(json) : cJSON_Print(json);
    if (!text)
        return gr_fail(err, "out of memory");
    size_t length = strlen(text);
    text[length] = '\n';
    int rc = write_bytes(result, text, length + 1, err);
    cJSON_free(text);
    return rc;
}
