/* A worker that finds and describes a picture's points: DETECTOR POINTS THREADS PICTURE
 * With `align DETECTOR PICTURE PICTURE...` it instead prints a line for each two pictures: whether
 * they overlap, the count of inliers, and the homography. `match` does so from the points alone. */
#include "pictures.h"

#include <grabar/features.h>

typedef struct {
    gr_feature_options options;
    gr_pool *pool;
    gr_image picture;
} job;

static gr_detector detector_named(const char *name)
{
    gr_detector detector = GR_DETECTOR_AUTO;
    while (gr_detector_names[detector] && strcmp(name, gr_detector_names[detector]) != 0)
        detector++;
    return detector;
}

static int find(const job *j)
{
    gr_error err;
    gr_features features;
    require(gr_features_find(&features, &j->picture, &j->options, j->pool, &err) == 0, &err);
    int count = features.count;
    gr_features_free(&features);
    return count;
}

static void run(void *context)
{
    find(context);
}

static void align(gr_detector detector, char *const paths[2], bool points_alone)
{
    gr_error err;
    gr_feature_options options = {.detector = detector};
    gr_image pictures[2];
    gr_features features[2];
    gr_feature_view views[2];
    for (int i = 0; i < 2; i++) {
        pictures[i] = read_picture(paths[i], 1);
        require(gr_features_find(&features[i], &pictures[i], &options, NULL, &err) == 0, &err);
        views[i] = (gr_feature_view){&pictures[i], &features[i]};
    }
    gr_alignment found;
    int rc = points_alone
                 ? gr_align_features(&found, features, features + 1, NULL, &options, NULL, &err)
                 : gr_align_pictures(&found, views[0], views[1], &options, NULL, &err);
    require(rc == 0, &err);
    printf("%d %d", found.overlaps, found.inliers.count);
    for (int i = 0; i < 9; i++)
        printf(" %.12g", found.homography.m[i]);
    puts("");
    gr_alignment_free(&found);
    for (int i = 0; i < 2; i++) {
        gr_features_free(&features[i]);
        gr_image_free(&pictures[i]);
    }
}

int main(int argc, char **argv)
{
    gr_error err = {"usage: features DETECTOR POINTS THREADS PICTURE | align DETECTOR PICTURE..."};
    require(argc >= 5, &err);
    bool points_alone = strcmp(argv[1], "match") == 0;
    if (points_alone || strcmp(argv[1], "align") == 0) {
        for (int i = 3; i + 1 < argc; i += 2)
            align(detector_named(argv[2]), argv + i, points_alone);
        return 0;
    }
    job j = {{.detector = detector_named(argv[1]), .max_points = number(argv[2])},
             gr_pool_new(number(argv[3]), &err),
             read_picture(argv[4], 1)};
    require(j.pool, &err);
    int found = find(&j);
    gr_error_set(&err, "%s finds %d points, and the peer %s", argv[1], found, argv[2]);
    require(found >= 0.95 * j.options.max_points, &err);
    serve(&(worker_task){"run", run, &j}, 1);
}
