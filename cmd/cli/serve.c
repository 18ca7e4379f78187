#include "serve.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

int gr_serve(const gr_cli *cli, const gr_site *site, int port, gr_error *err)
{
    /* Blocked before the server's threads start, so that a signal never cuts a save short. */
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < GR_COUNT(endings); i++) {
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&signals, endings[i]); /* but not under nohup */
    }
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    gr_server *server = gr_server_start(site, port, err);
    if (!server)
        return -1;
    gr_note(cli, "open this address in a browser, and press Ctrl-C here when you are done");
    int number, rc = 0;
    if (puts(gr_server_url(server)) < 0 || fflush(stdout) != 0)
        rc = gr_fail(err, "cannot print the address: %s", strerror(errno));
    else
        sigwait(&signals, &number);
    gr_server_stop(server);
    return rc;
}
