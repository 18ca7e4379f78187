#include "newest.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct gr_newest {
    gr_frame_reader *read;
    void *context;
    pthread_t thread;
    int news_fd;
    gr_error err;         /* the thread's, until `status` is -1 */
    pthread_mutex_t lock; /* guards the rest */
    gr_video_frame frame;
    int status; /* of the last read */
};

static void *keep_reading(void *context)
{
    gr_newest *n = context;
    for (int status = 1; status > 0;) {
        gr_video_frame frame = {0};
        status = n->read(n->context, &frame, &n->err);
        pthread_mutex_lock(&n->lock);
        gr_image dropped = status > 0 ? n->frame.image : frame.image;
        if (status > 0)
            n->frame = frame;
        n->status = status;
        pthread_mutex_unlock(&n->lock);
        eventfd_write(n->news_fd, 1);
        gr_image_free(&dropped);
    }
    return NULL;
}

gr_newest *gr_newest_start(gr_frame_reader *read, void *context, gr_error *err)
{
    gr_newest *n = gr_alloc(1, sizeof *n, err);
    if (!n)
        return NULL;
    *n = (gr_newest){read, context, .news_fd = eventfd(0, EFD_CLOEXEC),
                     .lock = PTHREAD_MUTEX_INITIALIZER, .status = 1};
    int code = n->news_fd < 0 ? errno : pthread_create(&n->thread, NULL, keep_reading, n);
    if (!code)
        return n;
    gr_error_set(err, "cannot start reading: %s", strerror(code));
    if (n->news_fd >= 0)
        close(n->news_fd);
    free(n);
    return NULL;
}

int gr_newest_take(gr_newest *newest, int wake_fd, gr_video_frame *out, gr_error *err)
{
    for (;;) {
        pthread_mutex_lock(&newest->lock);
        *out = newest->frame;
        newest->frame = (gr_video_frame){0};
        int status = newest->status;
        pthread_mutex_unlock(&newest->lock);
        if (out->image.pixels)
            return 1;
        if (status <= 0)
            return status < 0 ? gr_fail(err, "%s", newest->err.message) : 0;
        struct pollfd waits[] = {{newest->news_fd, POLLIN, 0}, {wake_fd, POLLIN, 0}};
        if (poll(waits, GR_COUNT(waits), -1) <= 0)
            continue;
        if (waits[1].revents)
            return gr_fail(err, "reading was interrupted");
        eventfd_read(newest->news_fd, &(eventfd_t){0});
    }
}

void gr_newest_free(gr_newest *newest)
{
    if (!newest)
        return;
    pthread_join(newest->thread, NULL);
    close(newest->news_fd);
    gr_image_free(&newest->frame.image);
    free(newest);
}
