/* The local server behind the pages that grabar shows in a browser.
 *
 * It listens on 127.0.0.1 alone, and serves no file of the disk. A request is answered only if its
 * Host is this server, its Origin, if any, is too, and its path starts with a random token. Pages
 * may load nothing from anywhere else. */
#ifndef GRABAR_WEB_H
#define GRABAR_WEB_H

#include <grabar/label_edit.h>

typedef struct {
    const char *method;
    const char *path; /* after the token and its slash */
    gr_bytes body;
} gr_request;

typedef struct {
    int status; /* starts as 200 */
    const char *type;
    gr_bytes body;
} gr_response;

/* The files of lib/web/pages are built in, and served by their names. */
typedef struct {
    const char *home; /* the one of them to show first */
    size_t largest_body;
    void *context;
    /* For every other path, on several threads at once. On failure the message is the response,
     * with status 500 unless another was set. */
    int (*answer)(void *context, const gr_request *request, gr_response *response, gr_error *err);
    /* Optional: makes the answers in progress, and all later ones, end soon. */
    void (*interrupt)(void *context);
} gr_site;

/* Appends `json` and deletes it; it is NULL if making it ran out of memory. */
int gr_respond_json(gr_response *response, cJSON *json, gr_error *err);

typedef struct gr_server gr_server;

/* Port 0 is any free one. */
gr_server *gr_server_start(const gr_site *site, int port, gr_error *err);
/* The address to open, with its token. */
const char *gr_server_url(const gr_server *server);
/* Waits for the requests in progress. */
void gr_server_stop(gr_server *server);

gr_site gr_editor_site(gr_editor *editor);

#endif
