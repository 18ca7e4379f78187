/* A worker's side of a race: see worker.py. */
#ifndef GRABAR_WORKER_H
#define GRABAR_WORKER_H

#include <grabar/base.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    void (*run)(void *context);
    void *context;
} worker_task;

/* A worker has no one to return an error to. */
static inline void require(bool ok, const gr_error *err)
{
    if (ok)
        return;
    fprintf(stderr, "%s\n", err->message);
    exit(1);
}

static inline int number(const char *argument)
{
    return (int)strtol(argument, NULL, 10);
}

static inline void repeat(const worker_task *task, double budget)
{
    double end = gr_now() + budget;
    do {
        double start = gr_now();
        task->run(task->context);
        printf("%.9f ", gr_now() - start);
    } while (gr_now() < end);
}

static inline void serve(const worker_task *tasks, size_t count)
{
    char line[128];
    for (size_t i = 0; i < count; i++)
        tasks[i].run(tasks[i].context);
    for (puts("ready"); fflush(stdout) == 0 && fgets(line, sizeof line, stdin); puts("")) {
        char *budget = line;
        const char *name = strsep(&budget, " ");
        for (size_t i = 0; budget && i < count; i++)
            if (strcmp(name, tasks[i].name) == 0)
                repeat(&tasks[i], strtod(budget, NULL));
    }
}

#endif
