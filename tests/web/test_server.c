#include <grabar/web.h>

#include <civetweb.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static int answer(void *context, const gr_request *request, gr_response *response, gr_error *err)
{
    (void)context;
    volatile char deep[1 << 20];
    for (size_t i = sizeof deep; i--;)
        deep[i] = 0;
    return gr_bytes_append(&response->body, request->path, strlen(request->path) + deep[0], err);
}

static void interrupt(void *context)
{
    *(bool *)context = true;
}

static void an_answer_has_an_ordinary_stack(void **state)
{
    (void)state;
    gr_error err;
    bool interrupted = false;
    gr_site site = {"view.html", 0, &interrupted, answer, interrupt};
    gr_server *server = gr_server_start(&site, 0, &err);
    assert_non_null(server);
    char *token, body[8] = "";
    int port = (int)strtol(strrchr(gr_server_url(server), ':') + 1, &token, 10);
    struct mg_connection *client =
        mg_download("127.0.0.1", port, 0, err.message, sizeof err.message,
                    "GET %sdeep HTTP/1.1\r\nHost: 127.0.0.1:%d\r\n\r\n", token, port);
    assert_non_null(client);
    assert_int_equal(mg_read(client, body, sizeof body - 1), 4);
    assert_string_equal(body, "deep");
    mg_close_connection(client);
    gr_server_stop(server);
    assert_true(interrupted);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_answer_has_an_ordinary_stack)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
