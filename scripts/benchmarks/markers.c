/* A worker that finds the markers of some colour pictures: DICTIONARY PICTURE...
 * Before it is ready, it prints a line for each: the picture's index, the id and the corners. */
#include "pictures.h"

#include <grabar/marker.h>

typedef struct {
    gr_marker_finder *finder;
    gr_image *pictures;
    int count;
    bool listed;
} album;

static void find_all(void *context)
{
    album *a = context;
    for (int i = 0; i < a->count; i++) {
        gr_error err;
        const gr_marker *markers;
        int found = gr_find_markers(a->finder, &a->pictures[i], &markers, &err);
        require(found >= 0, &err);
        for (int m = 0; m < found && !a->listed; m++) {
            printf("%d %d", i, markers[m].id);
            for (int c = 0; c < 4; c++)
                printf(" %.3f %.3f", markers[m].corners[c].x, markers[m].corners[c].y);
            puts("");
        }
    }
    a->listed = true;
}

int main(int argc, char **argv)
{
    gr_error err = {"usage: markers DICTIONARY PICTURE..."};
    gr_dictionary dictionary = {0};
    require(argc > 2 && gr_dictionary_parse(&dictionary, argv[1], &err) == 0, &err);
    album a = {gr_marker_finder_new(dictionary, &err),
               gr_alloc((size_t)argc, sizeof *a.pictures, &err), argc - 2, false};
    require(a.finder && a.pictures, &err);
    for (int i = 0; i < a.count; i++)
        a.pictures[i] = read_picture(argv[2 + i], 3);
    serve(&(worker_task){"run", find_all, &a}, 1);
}
