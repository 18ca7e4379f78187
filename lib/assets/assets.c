#include <grabar/assets.h>

#include <grabar/file.h>
#include <grabar/text.h>

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MODEL_FOLDER "share/grabar"
#define MODEL_SUFFIX ".safetensors"

/* The file that holds this code: libgrabar.so, or a command. */
static const char *own_file(void)
{
    static const char here;
    Dl_info info;
    struct link_map *object;
    bool is_library = dladdr1(&here, &info, (void **)&object, RTLD_DL_LINKMAP) && *object->l_name;
    return is_library ? object->l_name : "/proc/self/exe";
}

int gr_installed_path(char *out, size_t room, const char *relative, gr_error *err)
{
    char file[PATH_MAX];
    if (!realpath(own_file(), file))
        return gr_fail(err, "cannot find grabar's own folder from '%s': %s", own_file(),
                       strerror(errno));
    for (int up = 0; up < 2; up++) {
        char *slash = strrchr(file, '/');
        if (slash)
            *slash = '\0';
    }
    if ((size_t)snprintf(out, room, "%s/%s", file, relative) >= room)
        return gr_fail(err, "the path of grabar's own folder is too long");
    return 0;
}

static void list_models(char *list, size_t room, const char *folder)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name, *suffix = strrchr(name, '.');
        if (suffix && strcmp(suffix, MODEL_SUFFIX) == 0)
            gr_list_add(list, room, ", ", "%.*s", (int)(suffix - name), name);
        free(entries[i]);
    }
    free(entries);
}

int gr_built_in_models(char *list, size_t room, gr_error *err)
{
    char folder[PATH_MAX];
    *list = '\0';
    if (gr_installed_path(folder, sizeof folder, MODEL_FOLDER, err) < 0)
        return -1;
    list_models(list, room, folder);
    return 0;
}

char *gr_model_path(const char *name, gr_error *err)
{
    char folder[PATH_MAX], built_in[PATH_MAX];
    const char *path = name;
    bool is_bare = !strpbrk(name, "/.");
    if (is_bare) {
        if (gr_installed_path(folder, sizeof folder, MODEL_FOLDER, err) < 0)
            return NULL;
        if (snprintf(built_in, PATH_MAX, "%s/%s" MODEL_SUFFIX, folder, name) < PATH_MAX &&
            access(built_in, F_OK) == 0)
            path = built_in;
    }
    if (access(path, F_OK) == 0)
        return gr_format(err, "%s", path);
    if (!is_bare) {
        gr_error_set(err, "cannot open the model '%s': %s", name, strerror(errno));
        return NULL;
    }
    char list[256] = "";
    list_models(list, sizeof list, folder);
    gr_error_set(err, "'%s' is neither a file nor a built-in model (%s has: %s)", name, folder,
                 *list ? list : "none");
    return NULL;
}

const char *gr_font_path(gr_error *err)
{
    static const char *const places[] = {
        "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf",   /* Debian, Ubuntu */
        "/usr/share/fonts/dejavu-sans-fonts/DejaVuSans.ttf", /* Fedora */
        "/usr/share/fonts/TTF/DejaVuSans.ttf",               /* Arch */
    };
    const char *chosen = getenv("GRABAR_FONT");
    if (chosen && *chosen)
        return chosen;
    for (size_t i = 0; i < GR_COUNT(places); i++)
        if (access(places[i], R_OK) == 0)
            return places[i];
    gr_error_set(err, "no font for text in pictures: install fonts-dejavu-core, or set GRABAR_FONT "
                      "to a TrueType file");
    return NULL;
}
