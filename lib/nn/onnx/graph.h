/* Building an ONNX graph piece by piece. Running out of memory is reported when it is saved. */
#ifndef GRABAR_ONNX_GRAPH_H
#define GRABAR_ONNX_GRAPH_H

#include <grabar/file.h>
#include <grabar/onnx.h>

enum { ONNX_MAX_ITEMS = 5 };

/* Start from {0}. */
typedef struct {
    gr_bytes packed;
    int names; /* how many have been made up */
    bool failed;
} onnx_graph;

/* The name of a value. An empty one stands for an optional input that is left out. */
typedef struct {
    char text[64];
} onnx_value;

typedef struct {
    int count;
    int64_t items[ONNX_MAX_ITEMS];
} onnx_ints;

#define ONNX_INTS(...) ((onnx_ints){GR_COUNT(((int64_t[]){__VA_ARGS__})), {__VA_ARGS__}})

/* It is the first of these that is not empty, or else the integer. */
typedef struct {
    const char *name;
    const char *text;
    onnx_ints ints;
    float real;
    int64_t integer;
} onnx_attribute;

typedef struct {
    const char *type;
    onnx_value inputs[ONNX_MAX_ITEMS];
    onnx_attribute attributes[ONNX_MAX_ITEMS];
    const char *output; /* NULL makes a name up */
    onnx_value second_output;
} onnx_node;

/* Each returns the value that it adds. A NULL name is made up; no dims make a scalar. */
onnx_value gr_onnx_node(onnx_graph *graph, onnx_node node);
onnx_value gr_onnx_floats(onnx_graph *graph, const char *name, onnx_ints dims, const float *values);
onnx_value gr_onnx_integers(onnx_graph *graph, onnx_ints values);
/* Declares an NCHW input or output. A width of 0 leaves all but the channels free. */
void gr_onnx_port(onnx_graph *graph, bool is_output, const char *name, gr_shape shape);
/* Releases the graph, whatever the result. */
int gr_onnx_save(onnx_graph *graph, const char *path, const gr_onnx_options *options,
                 gr_error *err);

#endif
