/* Protobuf reads messages laid end to end as their merger. So each piece is built on the stack and
 * packed at once as a graph of its own, and unpacking them all gives the whole. */
#include "graph.h"

#include <onnx.pb-c.h>
#include <stdlib.h>
#include <string.h>

enum { IR_VERSION = 7, OPSET = 13 }; /* old enough for Unity and Core ML converters */

static void append(onnx_graph *graph, const Onnx__GraphProto *piece)
{
    gr_error err;
    uint8_t *end = gr_bytes_extend(&graph->packed, onnx__graph_proto__get_packed_size(piece), &err);
    if (end)
        onnx__graph_proto__pack(piece, end);
    graph->failed |= !end;
}

static onnx_value name_value(onnx_graph *graph, const char *name, const char *stem)
{
    onnx_value value;
    if (name)
        snprintf(value.text, sizeof value.text, "%s", name);
    else
        snprintf(value.text, sizeof value.text, "%s_%d", stem, ++graph->names);
    return value;
}

static Onnx__AttributeProto convert_attribute(onnx_attribute *from)
{
    Onnx__AttributeProto to = ONNX__ATTRIBUTE_PROTO__INIT;
    to.name = (char *)from->name;
    to.has_type = true;
    if (from->text) {
        to.type = ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__STRING;
        to.has_s = true;
        to.s = (ProtobufCBinaryData){strlen(from->text), (uint8_t *)from->text};
    } else if (from->ints.count) {
        to.type = ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__INTS;
        to.n_ints = (size_t)from->ints.count;
        to.ints = from->ints.items;
    } else if (from->real != 0) {
        to.type = ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__FLOAT;
        to.has_f = true;
        to.f = from->real;
    } else {
        to.type = ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__INT;
        to.has_i = true;
        to.i = from->integer;
    }
    return to;
}

onnx_value gr_onnx_node(onnx_graph *graph, onnx_node node)
{
    onnx_value output = name_value(graph, node.output, node.type);
    char *inputs[ONNX_MAX_ITEMS];
    Onnx__AttributeProto attributes[ONNX_MAX_ITEMS], *attribute_list[ONNX_MAX_ITEMS];
    Onnx__NodeProto proto = ONNX__NODE_PROTO__INIT;
    for (size_t i = 0; i < ONNX_MAX_ITEMS; i++) {
        inputs[i] = node.inputs[i].text;
        if (*inputs[i])
            proto.n_input = i + 1;
        attributes[i] = convert_attribute(&node.attributes[i]);
        if (attributes[i].name)
            attribute_list[proto.n_attribute++] = &attributes[i];
    }
    proto.op_type = (char *)node.type;
    proto.name = output.text;
    proto.input = inputs;
    proto.attribute = attribute_list;
    proto.n_output = *node.second_output.text ? 2 : 1;
    proto.output = (char *[]){output.text, node.second_output.text};

    Onnx__GraphProto piece = ONNX__GRAPH_PROTO__INIT;
    piece.n_node = 1;
    piece.node = (Onnx__NodeProto *[]){&proto};
    append(graph, &piece);
    return output;
}

static onnx_value add_tensor(onnx_graph *graph, const char *name, onnx_ints dims, int type,
                             const void *values, size_t value_size)
{
    onnx_value value = name_value(graph, name, "constant");
    Onnx__TensorProto proto = ONNX__TENSOR_PROTO__INIT;
    proto.name = value.text;
    proto.n_dims = (size_t)dims.count;
    proto.dims = dims.items;
    proto.has_data_type = proto.has_raw_data = true;
    proto.data_type = type;
    proto.raw_data = (ProtobufCBinaryData){value_size, (uint8_t *)values};
    for (int i = 0; i < dims.count; i++)
        proto.raw_data.len *= (size_t)dims.items[i];

    Onnx__GraphProto piece = ONNX__GRAPH_PROTO__INIT;
    piece.n_initializer = 1;
    piece.initializer = (Onnx__TensorProto *[]){&proto};
    append(graph, &piece);
    return value;
}

onnx_value gr_onnx_floats(onnx_graph *graph, const char *name, onnx_ints dims, const float *values)
{
    return add_tensor(graph, name, dims, ONNX__TENSOR_PROTO__DATA_TYPE__FLOAT, values,
                      sizeof *values);
}

onnx_value gr_onnx_integers(onnx_graph *graph, onnx_ints values)
{
    return add_tensor(graph, NULL, ONNX_INTS(values.count), ONNX__TENSOR_PROTO__DATA_TYPE__INT64,
                      values.items, sizeof *values.items);
}

static Onnx__TensorShapeProto__Dimension dimension(int size, const char *name_if_free)
{
    Onnx__TensorShapeProto__Dimension proto = ONNX__TENSOR_SHAPE_PROTO__DIMENSION__INIT;
    if (size) {
        proto.value_case = ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE;
        proto.dim_value = size;
    } else {
        proto.value_case = ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_PARAM;
        proto.dim_param = (char *)name_if_free;
    }
    return proto;
}

void gr_onnx_port(onnx_graph *graph, bool is_output, const char *name, gr_shape shape)
{
    Onnx__TensorShapeProto__Dimension dims[] = {
        dimension(shape.width ? 1 : 0, "batch"),
        dimension(shape.channels, "channels"),
        dimension(shape.height, "height"),
        dimension(shape.width, "width"),
    };
    Onnx__TensorShapeProto sizes = ONNX__TENSOR_SHAPE_PROTO__INIT;
    sizes.n_dim = GR_COUNT(dims);
    sizes.dim = (Onnx__TensorShapeProto__Dimension *[]){dims, dims + 1, dims + 2, dims + 3};
    Onnx__TypeProto__Tensor tensor = ONNX__TYPE_PROTO__TENSOR__INIT;
    tensor.has_elem_type = true;
    tensor.elem_type = ONNX__TENSOR_PROTO__DATA_TYPE__FLOAT;
    tensor.shape = &sizes;
    Onnx__TypeProto type = ONNX__TYPE_PROTO__INIT;
    type.value_case = ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE;
    type.tensor_type = &tensor;
    Onnx__ValueInfoProto port = ONNX__VALUE_INFO_PROTO__INIT;
    port.name = (char *)name;
    port.type = &type;

    Onnx__GraphProto piece = ONNX__GRAPH_PROTO__INIT;
    piece.input = piece.output = (Onnx__ValueInfoProto *[]){&port};
    piece.n_input = !is_output;
    piece.n_output = is_output;
    append(graph, &piece);
}

typedef struct {
    ProtobufCBuffer base;
    FILE *stream;
} file_buffer;

static void write_bytes(ProtobufCBuffer *buffer, size_t size, const uint8_t *data)
{
    fwrite(data, 1, size, ((file_buffer *)buffer)->stream);
}

static void write_model(FILE *stream, Onnx__GraphProto *graph, const gr_onnx_options *options)
{
    file_buffer buffer = {{write_bytes}, stream};
    Onnx__OperatorSetIdProto opset = ONNX__OPERATOR_SET_ID_PROTO__INIT;
    opset.domain = "";
    opset.has_version = true;
    opset.version = OPSET;
    Onnx__ModelProto model = ONNX__MODEL_PROTO__INIT;
    model.has_ir_version = true;
    model.ir_version = IR_VERSION;
    model.producer_name = "grabar";
    model.producer_version = GR_VERSION;
    model.n_opset_import = 1;
    model.opset_import = (Onnx__OperatorSetIdProto *[]){&opset};
    model.graph = graph;
    onnx__model_proto__pack_to_buffer(&model, &buffer.base);

    for (size_t i = 0; i < options->metadata_count; i++) {
        Onnx__StringStringEntryProto entry = ONNX__STRING_STRING_ENTRY_PROTO__INIT;
        entry.key = (char *)options->metadata[i].key;
        entry.value = (char *)options->metadata[i].value;
        Onnx__ModelProto piece = ONNX__MODEL_PROTO__INIT;
        piece.n_metadata_props = entry.value != NULL;
        piece.metadata_props = (Onnx__StringStringEntryProto *[]){&entry};
        onnx__model_proto__pack_to_buffer(&piece, &buffer.base);
    }
}

int gr_onnx_save(onnx_graph *graph, const char *path, const gr_onnx_options *options, gr_error *err)
{
    Onnx__GraphProto piece = ONNX__GRAPH_PROTO__INIT;
    piece.name = (char *)options->name;
    append(graph, &piece);
    Onnx__GraphProto *whole =
        graph->failed ? NULL
                      : onnx__graph_proto__unpack(NULL, graph->packed.size, graph->packed.data);
    gr_bytes_free(&graph->packed);
    if (!whole)
        return gr_fail(err, "cannot write '%s': out of memory", path);
    gr_atomic file;
    int rc = gr_atomic_open(&file, path, err);
    if (rc == 0) {
        write_model(file.stream, whole, options);
        rc = gr_atomic_commit(&file, GR_SYNC, err);
    }
    onnx__graph_proto__free_unpacked(whole, NULL);
    return rc;
}
