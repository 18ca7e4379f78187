/* A worker that finds the flow from one colour picture to another: THREADS PICTURE PICTURE */
#include "pictures.h"

#include <grabar/flow.h>

typedef struct {
    gr_flow_solver *solver;
    gr_image frames[2];
    gr_flow flow;
} pair;

static void solve(void *context)
{
    pair *p = context;
    gr_flow_push(p->solver, &p->frames[0]);
    gr_flow_push(p->solver, &p->frames[1]);
    gr_flow_solve(p->solver, &p->flow, NULL);
}

int main(int argc, char **argv)
{
    gr_error err = {"usage: flow THREADS PICTURE PICTURE"};
    require(argc == 4, &err);
    pair p = {.frames = {read_picture(argv[2], 3), read_picture(argv[3], 3)}};
    int width = p.frames[0].width, height = p.frames[0].height;
    gr_flow_settings settings = gr_flow_defaults();
    gr_pool *pool = gr_pool_new(number(argv[1]), &err);
    settings.wraps = width == 2 * height;
    p.solver = gr_flow_solver_new(width, height, &settings, pool, &err);
    p.flow = (gr_flow){width, height, gr_alloc(gr_image_area(p.frames), sizeof(gr_vec2), &err)};
    require(pool && p.solver && p.flow.vectors, &err);
    serve(&(worker_task){"run", solve, &p}, 1);
}
