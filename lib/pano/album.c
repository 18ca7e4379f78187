#include <grabar/pano.h>

#include "sample/spool.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    IN_MEMORY = 256 << 20,
    SLACK = 8, /* the warp reads pixels as whole words */
};

typedef struct {
    gr_image picture;
    bool mapped;
} page;

struct gr_album {
    pthread_mutex_t lock;
    page *pages;
    size_t count, capacity, held;
    int spool;
};

gr_album *gr_album_new(gr_error *err)
{
    gr_album *album = gr_alloc(1, sizeof *album, err);
    if (album)
        *album = (gr_album){PTHREAD_MUTEX_INITIALIZER, .spool = -1};
    return album;
}

void gr_album_free(gr_album *album)
{
    if (!album)
        return;
    for (size_t i = 0; i < album->count; i++) {
        page *p = &album->pages[i];
        if (p->mapped)
            munmap(p->picture.pixels, gr_image_bytes(&p->picture) + SLACK);
        else
            free(p->picture.pixels);
    }
    if (album->spool >= 0)
        close(album->spool);
    free(album->pages);
    free(album);
}

static uint8_t *spool(gr_album *album, const gr_image *picture, gr_error *err)
{
    if (album->spool < 0 && (album->spool = gr_spool_open(err)) < 0)
        return NULL;
    off_t unit = sysconf(_SC_PAGESIZE), end = lseek(album->spool, 0, SEEK_END);
    off_t start = lseek(album->spool, GR_ROUND_UP(end, unit), SEEK_SET);
    size_t size = gr_image_bytes(picture);
    if (gr_spool_append(album->spool, picture->pixels, size, err) < 0 ||
        gr_spool_append(album->spool, (uint8_t[SLACK]){0}, SLACK, err) < 0)
        return NULL;
    void *pixels = mmap(NULL, size + SLACK, PROT_READ, MAP_SHARED, album->spool, start);
    if (pixels != MAP_FAILED)
        return pixels;
    gr_error_set(err, "cannot map a temporary file: %s", strerror(errno));
    return NULL;
}

static int add_page(page *out, gr_album *album, size_t frame, const gr_image *picture,
                    gr_error *err)
{
    if (gr_reserve(&album->pages, &album->capacity, frame + 1, sizeof(page), err) < 0)
        return -1;
    while (album->count <= frame)
        album->pages[album->count++] = (page){0};
    if (album->pages[frame].picture.pixels)
        return gr_fail(err, "frame %zu is given twice", frame);
    size_t size = gr_image_bytes(picture);
    *out = (page){*picture, album->held + size > IN_MEMORY};
    out->picture.pixels =
        out->mapped ? spool(album, picture, err) : gr_alloc_aligned(size + SLACK, 1, err);
    if (!out->picture.pixels)
        return -1;
    album->held += out->mapped ? 0 : size;
    album->pages[frame] = *out;
    return 0;
}

int gr_album_put(gr_album *album, int frame, const gr_image *picture, gr_error *err)
{
    if (frame < 0 || frame >= GR_PANO_MAX_FRAMES || picture->channels != 3)
        return gr_fail(err, "an album takes RGB pictures, numbered below %d", GR_PANO_MAX_FRAMES);
    page added;
    pthread_mutex_lock(&album->lock);
    int rc = add_page(&added, album, (size_t)frame, picture, err);
    pthread_mutex_unlock(&album->lock);
    if (rc == 0 && !added.mapped) {
        memcpy(added.picture.pixels, picture->pixels, gr_image_bytes(picture));
        memset(added.picture.pixels + gr_image_bytes(picture), 0, SLACK);
    }
    return rc;
}

gr_image gr_album_get(gr_album *album, int frame)
{
    pthread_mutex_lock(&album->lock);
    gr_image picture = (size_t)frame < album->count ? album->pages[frame].picture : (gr_image){0};
    pthread_mutex_unlock(&album->lock);
    return picture;
}
