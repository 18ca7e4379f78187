#include <grabar/web.h>

#include "pages.h"

#include <civetweb.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/random.h>

enum { TOKEN_LENGTH = 32 };

struct gr_server {
    gr_site site;
    struct mg_context *civetweb;
    char token[TOKEN_LENGTH + 1];
    char url[80];
};

static void send_bytes(struct mg_connection *connection, int status, const char *type,
                       const void *data, size_t size)
{
    mg_printf(connection,
              "HTTP/1.1 %d %s\r\n"
              "Content-Type: %s\r\n"
              "Content-Length: %zu\r\n"
              "Connection: close\r\n"
              "Cache-Control: no-store\r\n"
              "Content-Security-Policy: default-src 'self'; base-uri 'none'; form-action 'none'; "
              "frame-ancestors 'none'\r\n"
              "Cross-Origin-Resource-Policy: same-origin\r\n"
              "Referrer-Policy: same-origin\r\n"
              "X-Content-Type-Options: nosniff\r\n\r\n",
              status, mg_get_response_code_text(connection, status), type, size);
    if (size)
        mg_write(connection, data, size);
}

static int send_error(struct mg_connection *connection, int status, const char *message)
{
    send_bytes(connection, status, "text/plain; charset=utf-8", message, strlen(message));
    return status;
}

/* A web page can reach 127.0.0.1 under a name of its own, by changing what that name resolves to.
 */
static bool names_us(const char *text, const char *scheme, int port)
{
    static const char *const hosts[] = {"127.0.0.1", "localhost"};
    for (size_t i = 0; text && i < GR_COUNT(hosts); i++) {
        char ours[40];
        snprintf(ours, sizeof ours, "%s%s:%d", scheme, hosts[i], port);
        if (!strcasecmp(text, ours))
            return true;
    }
    return false;
}

/* What follows "/TOKEN", or NULL. It takes as long wherever a guess goes wrong. */
static const char *after_token(const gr_server *server, const char *path)
{
    if (!path || strlen(path) <= TOKEN_LENGTH)
        return NULL;
    unsigned difference = *path != '/';
    for (int i = 0; i < TOKEN_LENGTH; i++)
        difference |= (unsigned char)(path[1 + i] ^ server->token[i]);
    return difference ? NULL : path + 1 + TOKEN_LENGTH;
}

static bool send_page(struct mg_connection *connection, const char *name)
{
    const char *text = gr_page_text(name);
    if (text)
        send_bytes(connection, 200, gr_page_type(name), text, strlen(text));
    return text;
}

static int read_body(gr_bytes *body, struct mg_connection *connection, size_t size, gr_error *err)
{
    if (!gr_bytes_extend(body, size, err))
        return -1;
    for (size_t done = 0; done < size;) {
        int got = mg_read(connection, body->data + done, size - done);
        if (got <= 0)
            return gr_fail(err, "the request was cut short");
        done += (size_t)got;
    }
    return 0;
}

typedef struct {
    const gr_site *site;
    const gr_request *request;
    gr_response *response;
    gr_error *err;
    int rc;
} call;

static void *run_call(void *context)
{
    call *c = context;
    c->rc = c->site->answer(c->site->context, c->request, c->response, c->err);
    return NULL;
}

/* On a thread of its own: civetweb's have stacks of 100 KB, and a stitch needs more. */
static int ask(const gr_site *site, const gr_request *request, gr_response *response, gr_error *err)
{
    call c = {site, request, response, err, -1};
    pthread_t thread;
    int code = pthread_create(&thread, NULL, run_call, &c);
    if (code)
        return gr_fail(err, "cannot start a thread: %s", strerror(code));
    pthread_join(thread, NULL);
    return c.rc;
}

static int answer(const gr_site *site, struct mg_connection *connection, const char *path)
{
    const struct mg_request_info *info = mg_get_request_info(connection);
    gr_request request = {.method = info->request_method, .path = path};
    if (!strcmp(request.method, "GET") && send_page(connection, *path ? path : site->home))
        return 200;
    size_t size = (size_t)GR_MAX(info->content_length, 0);
    if (size > site->largest_body)
        return send_error(connection, 413, "the request is too large");
    gr_response response = {.status = 200, .type = "application/octet-stream"};
    gr_error err;
    if (read_body(&request.body, connection, size, &err) < 0)
        response.status = send_error(connection, 400, err.message);
    else if (ask(site, &request, &response, &err) < 0)
        response.status =
            send_error(connection, response.status == 200 ? 500 : response.status, err.message);
    else
        send_bytes(connection, response.status, response.type, response.body.data,
                   response.body.size);
    gr_bytes_free(&request.body);
    gr_bytes_free(&response.body);
    return response.status;
}

/* It takes every request, so civetweb's own handling of files and scripts is never reached. */
static int on_request(struct mg_connection *connection)
{
    const struct mg_request_info *info = mg_get_request_info(connection);
    const gr_server *server = info->user_data;
    const char *origin = mg_get_header(connection, "Origin");
    if (!names_us(mg_get_header(connection, "Host"), "", info->server_port) ||
        (origin && !names_us(origin, "http://", info->server_port)))
        return send_error(connection, 403, "this server answers only its own pages, at 127.0.0.1");
    const char *path = after_token(server, info->local_uri);
    if (!path || *path != '/')
        return send_error(connection, 403, "open the whole address that the command printed");
    return answer(&server->site, connection, path + 1);
}

int gr_respond_json(gr_response *response, cJSON *json, gr_error *err)
{
    char *text = cJSON_PrintUnformatted(json);
    int rc = text ? gr_bytes_append(&response->body, text, strlen(text), err)
                  : gr_fail(err, "out of memory");
    response->type = "application/json";
    free(text);
    cJSON_Delete(json);
    return rc;
}

static int start(gr_server *server, int port, gr_error *err)
{
    uint64_t secret[2];
    if (getrandom(secret, sizeof secret, 0) != sizeof secret)
        return gr_fail(err, "cannot make a token: %s", strerror(errno));
    snprintf(server->token, sizeof server->token, "%016" PRIx64 "%016" PRIx64, secret[0],
             secret[1]);
    char address[24];
    snprintf(address, sizeof address, "127.0.0.1:%d", port);
    /* A browser opens up to six connections, and may leave some of them idle. */
    const char *options[] = {"listening_ports", address, "num_threads", "12",
                             "tcp_nodelay",     "1",     NULL};
    struct mg_server_port bound;
    server->civetweb =
        mg_start(&(struct mg_callbacks){.begin_request = on_request}, server, options);
    if (!server->civetweb || mg_get_server_ports(server->civetweb, 1, &bound) != 1)
        return gr_fail(err, "cannot listen on %s; it may be in use: give another --port", address);
    snprintf(server->url, sizeof server->url, "http://127.0.0.1:%d/%s/", bound.port, server->token);
    return 0;
}

gr_server *gr_server_start(const gr_site *site, int port, gr_error *err)
{
    gr_server *server = gr_alloc(1, sizeof *server, err);
    if (!server)
        return NULL;
    server->site = *site;
    mg_init_library(0);
    if (start(server, port, err) == 0)
        return server;
    gr_server_stop(server);
    return NULL;
}

const char *gr_server_url(const gr_server *server)
{
    return server->url;
}

void gr_server_stop(gr_server *server)
{
    if (!server)
        return;
    if (server->site.interrupt)
        server->site.interrupt(server->site.context);
    if (server->civetweb)
        mg_stop(server->civetweb);
    mg_exit_library();
    free(server);
}
