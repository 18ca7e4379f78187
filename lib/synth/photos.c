/* Backdrops from the user's pictures. */
#include "blend.h"
#include "look.h"

#include <pthread.h>
#include <stdlib.h>

/* Pictures that do not fit in this are decoded each time they are used. */
#define CACHE_BYTES ((size_t)384 << 20)

struct photo_set {
    gr_dataset *files;
    int longest_short_side;
    pthread_mutex_t lock;
    gr_image *cache;
    size_t cached_bytes;
};

photo_set *gr_photos_open(const char *folder, int frame_side, gr_error *err)
{
    photo_set *photos = gr_alloc(1, sizeof *photos, err);
    if (!photos)
        return NULL;
    pthread_mutex_init(&photos->lock, NULL);
    photos->longest_short_side = 2 * frame_side;
    photos->files =
        gr_dataset_open(&(gr_input){.names = &folder, .name_count = 1}, NULL, NULL, err);
    if (photos->files && !gr_dataset_count(photos->files))
        gr_error_set(err, "'%s' holds no pictures", folder);
    else if (photos->files)
        photos->cache = gr_alloc(gr_dataset_count(photos->files), sizeof *photos->cache, err);
    if (photos->cache)
        return photos;
    gr_photos_free(photos);
    return NULL;
}

void gr_photos_free(photo_set *photos)
{
    if (!photos)
        return;
    for (size_t i = 0; photos->cache && i < gr_dataset_count(photos->files); i++)
        gr_image_free(&photos->cache[i]);
    free(photos->cache);
    gr_dataset_free(photos->files);
    pthread_mutex_destroy(&photos->lock);
    free(photos);
}

static int shrink(gr_image *out, const gr_image *in, int short_side, gr_error *err)
{
    float scale = (float)short_side / (float)GR_MIN(in->width, in->height);
    if (scale >= 1)
        return gr_image_copy(out, in, err);
    return gr_image_resized(out, in, NULL, (int)((float)in->width * scale),
                            (int)((float)in->height * scale), err);
}

static int load(gr_image *out, const photo_set *photos, size_t index, gr_error *err)
{
    gr_sample *sample = gr_dataset_load(photos->files, index, err);
    const gr_image *picture = sample ? gr_sample_rgb(sample, "image", err) : NULL;
    int status = picture ? shrink(out, picture, photos->longest_short_side, err) : -1;
    gr_sample_free(sample);
    return status;
}

/* Mostly an upright crop, which is also the quickest; else turned, and perhaps mirrored. */
static int draw_view(gr_image *canvas, const gr_image *photo, gr_rng *rng, gr_error *err)
{
    float width = (float)canvas->width, height = (float)canvas->height;
    float step =
        GR_MIN((float)photo->width / width, (float)photo->height / height) * between(rng, 0.4f, 1);
    gr_rect crop = {.width = GR_CLAMP((int)(step * width), 1, photo->width),
                    .height = GR_CLAMP((int)(step * height), 1, photo->height)};
    crop.x = (int)gr_rng_below(rng, (uint64_t)(photo->width - crop.width) + 1);
    crop.y = (int)gr_rng_below(rng, (uint64_t)(photo->height - crop.height) + 1);
    if (gr_rng_chance(rng, 0.55f))
        return gr_image_resize(canvas, photo, &crop, err);
    float x = (float)crop.x + step * width / 2, y = (float)crop.y + step * height / 2;
    float angle = jitter(rng, gr_rng_chance(rng, 0.5f) ? 0.4f : GR_PI);
    float cosine = step * cosf(angle), sine = step * sinf(angle),
          flip = gr_rng_chance(rng, 0.7f) ? -1 : 1;
    gr_warp warp = {{flip * cosine, -sine, x - (flip * cosine * width - sine * height) / 2,
                     flip * sine, cosine, y - (flip * sine * width + cosine * height) / 2},
                    .reflect = true};
    gr_image_warp(canvas, photo, &warp);
    return 0;
}

/* Takes the picture if there is room for it. */
static void offer_to_cache(photo_set *photos, size_t index, gr_image *photo)
{
    pthread_mutex_lock(&photos->lock);
    if (!photos->cache[index].pixels &&
        photos->cached_bytes + gr_image_bytes(photo) <= CACHE_BYTES) {
        photos->cached_bytes += gr_image_bytes(photo);
        photos->cache[index] = *photo;
        *photo = (gr_image){0};
    }
    pthread_mutex_unlock(&photos->lock);
}

int gr_photos_draw(photo_set *photos, gr_image *canvas, gr_rng *rng, gr_error *err)
{
    size_t index = gr_rng_below(rng, gr_dataset_count(photos->files));
    pthread_mutex_lock(&photos->lock);
    gr_image photo = photos->cache[index];
    pthread_mutex_unlock(&photos->lock);
    if (photo.pixels)
        return draw_view(canvas, &photo, rng, err);
    int status = load(&photo, photos, index, err) < 0 ? -1 : draw_view(canvas, &photo, rng, err);
    if (status == 0)
        offer_to_cache(photos, index, &photo);
    gr_image_free(&photo);
    return status;
}
