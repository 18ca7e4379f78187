#include "nn/dtype.h"

#include <grabar/file.h>

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

enum { PATTERNS = 1 << 16 };

static char path[] = "/tmp/grabar-test-XXXXXX";

static int make_file(void **state)
{
    (void)state;
    return close(mkstemp(path));
}

static int remove_file(void **state)
{
    (void)state;
    return unlink(path);
}

/* From the definitions of the formats. The largest exponent is read like any other. */
static double value_of(unsigned bits, gr_dtype dtype)
{
    int fraction_bits = dtype == GR_F16 ? 10 : 7, bias = dtype == GR_F16 ? 15 : 127;
    int exponent = (int)(bits & 0x7fff) >> fraction_bits;
    double fraction = ldexp(bits & ((1u << fraction_bits) - 1), -fraction_bits);
    double magnitude = exponent ? ldexp(1 + fraction, exponent - bias) : ldexp(fraction, 1 - bias);
    return bits & 0x8000 ? -magnitude : magnitude;
}

static unsigned infinity_of(gr_dtype dtype)
{
    return dtype == GR_F16 ? 0x7c00 : 0x7f80;
}

static void check_decoding(gr_isa isa, gr_dtype dtype)
{
    static uint16_t stored[PATTERNS];
    static float values[PATTERNS];
    for (unsigned bits = 0; bits < PATTERNS; bits++)
        stored[bits] = (uint16_t)bits;
    assert_true(GR_FOR_ISA(gr_dtype_decode, isa)(values, stored, dtype, infinity_of(dtype)));
    assert_false(GR_FOR_ISA(gr_dtype_decode, isa)(values, stored, dtype, infinity_of(dtype) + 1));
    assert_false(GR_FOR_ISA(gr_dtype_decode, isa)(values, stored, dtype, PATTERNS));
    for (unsigned bits = 0; bits < PATTERNS; bits++)
        assert_true((bits & 0x7fff) < infinity_of(dtype) ? values[bits] == value_of(bits, dtype)
                                                         : !isfinite(values[bits]));
}

/* Each value, and the floats at and beside the point halfway to the next. */
static void check_encoding(gr_isa isa, gr_dtype dtype)
{
    for (unsigned bits = 0; bits < PATTERNS; bits++) {
        if ((bits & 0x7fff) >= infinity_of(dtype))
            continue;
        float value = (float)value_of(bits, dtype);
        float middle = (float)((value + value_of(bits + 1, dtype)) / 2);
        float values[] = {value, nextafterf(middle, 0), middle, nextafterf(middle, 2 * middle)};
        uint16_t wanted[] = {bits, bits, bits + bits % 2, bits + 1, 7}, got[] = {0, 0, 0, 0, 7};
        bool finite = GR_FOR_ISA(gr_dtype_encode, isa)(got, values, dtype, GR_COUNT(values));
        assert_memory_equal(got, wanted, sizeof got);
        assert_int_equal(finite, (bits & 0x7fff) + 1 < infinity_of(dtype));
    }
}

static void every_16_bit_value_converts_exactly(void **state)
{
    (void)state;
    for (gr_isa isa = 0; isa < GR_ISA_COUNT; isa++) {
        for (gr_dtype dtype = GR_F16; gr_isa_supported(isa) && dtype <= GR_BF16; dtype++) {
            check_decoding(isa, dtype);
            check_encoding(isa, dtype);
        }
    }
}

static void tensors_and_metadata_come_back(void **state)
{
    (void)state;
    enum { COUNT = 40001 };
    static float values[COUNT], got[COUNT];
    gr_rng rng = gr_rng_make(1, 0);
    for (int i = 0; i < COUNT; i++)
        values[i] = (float)gr_rng_below(&rng, 256) / 16 - 8; /* exact in every format */
    const gr_tensor tensors[] = {{{"long", 1, {COUNT}}, values},
                                 {{"\"odd\"\nnamé", 3, {3, 1, 5}}, values + 1},
                                 {{"none", 2, {4, 0}}, values},
                                 {{"scalar", 0, {0}}, values + 2}};
    const size_t counts[] = {COUNT, 15, 0, 1};
    const gr_metadata metadata[] = {{"note", "two\nlines, \"quoted\""}, {"absent", NULL}};
    for (gr_dtype dtype = 0; dtype < GR_DTYPE_COUNT; dtype++) {
        gr_error err;
        gr_safetensors_content content = {tensors, 4, metadata, 2, dtype};
        assert_int_equal(gr_safetensors_write(path, content, &err), 0);
        gr_safetensors *file = gr_safetensors_open(path, &err);
        assert_non_null(file);
        assert_int_equal(gr_safetensors_count(file), 4);
        assert_string_equal(gr_safetensors_spec(file, 1).name, "long");
        assert_string_equal(gr_safetensors_metadata(file, "note"), metadata[0].value);
        assert_null(gr_safetensors_metadata(file, "absent"));
        for (size_t i = 0; i < GR_COUNT(tensors); i++) {
            assert_int_equal(gr_safetensors_read(file, tensors[i].spec, got, &err), 0);
            assert_memory_equal(got, tensors[i].values, counts[i] * sizeof *got);
        }
        assert_int_equal(gr_safetensors_read(file, (gr_tensor_spec){"long", 2, {3, 2}}, got, &err),
                         -1);
        assert_non_null(strstr(err.message, "'long' has the shape [40001], not [3, 2]"));
        gr_safetensors_close(file);
    }
}

static void a_refused_write_keeps_the_old_file(void **state)
{
    (void)state;
    const struct {
        float value;
        gr_dtype dtype;
    } cases[] = {{NAN, GR_F32}, {-INFINITY, GR_F32}, {NAN, GR_F16}, {7e4f, GR_F16}, {NAN, GR_BF16}};
    for (size_t i = 0; i < GR_COUNT(cases); i++) {
        gr_error err;
        gr_bytes kept;
        gr_tensor tensor = {{"w", 1, {1}}, &cases[i].value};
        gr_safetensors_content content = {&tensor, 1, .dtype = cases[i].dtype};
        assert_int_equal(gr_file_write(path, "old", 3, GR_NO_SYNC, &err), 0);
        assert_int_equal(gr_safetensors_write(path, content, &err), -1);
        assert_non_null(strstr(err.message, "'w' holds a value that is not finite"));
        assert_int_equal(gr_file_read(&kept, path, 100, &err), 0);
        assert_string_equal((char *)kept.data, "old");
        gr_bytes_free(&kept);
    }
}

/* Returns the file's size. Single quotes in the header stand for double ones. */
static size_t write_raw(const char *header, size_t data_size)
{
    char bytes[512] = {0};
    uint64_t length = strlen(header);
    memcpy(bytes, &length, 8);
    for (size_t i = 0; i < length; i++)
        bytes[8 + i] = header[i] == '\'' ? '"' : header[i];
    gr_error err;
    assert_int_equal(gr_file_write(path, bytes, 8 + length + data_size, GR_NO_SYNC, &err), 0);
    return 8 + length + data_size;
}

static void assert_refused(const char *cause)
{
    gr_error err;
    assert_null(gr_safetensors_open(path, &err));
    if (!strstr(err.message, path) || !strstr(err.message, cause))
        fail_msg("wanted '%s', got: %s", cause, err.message);
}

#define TENSOR(name, dtype, shape, range) \
    "'" name "':{'dtype':'" dtype "','shape':[" shape "],'data_offsets':[" range "]}"
#define FIRST TENSOR("a", "F32", "2", "0,8")

static void damaged_headers_are_refused(void **state)
{
    (void)state;
    const struct {
        const char *header;
        size_t data_size;
        const char *cause;
    } cases[] = {
        {"[1]", 0, "not a safetensors file"},
        {"{" FIRST, 8, "not valid JSON"},
        {"{" FIRST "} x", 8, "not valid JSON"},
        {"{" FIRST "}", 7, "cut short, by 1 bytes"},
        {"{" FIRST "}", 10, "2 stray bytes"},
        {"{'a':3}", 0, "'a' lacks"},
        {"{" TENSOR("a", "I64", "1", "0,8") "}", 8, "'a' is I64"},
        {"{" TENSOR("a", "F32", "3", "0,8") "}", 8, "does not match"},
        {"{" TENSOR("a", "F32", "2", "8,0") "}", 8, "does not match"},
        {"{" TENSOR("a", "F32", "-1,-2", "0,8") "}", 8, "'a' lacks"},
        {"{" TENSOR("a", "F32", "0.5,4", "0,8") "}", 8, "'a' lacks"},
        {"{" TENSOR("a", "F32", "4294967296,4294967296", "0,0") "}", 0, "does not match"},
        {"{" TENSOR("a", "F32", "1,1,1,1,1,1,1,1,2", "0,8") "}", 8, "'a' lacks"},
        {"{" FIRST "," TENSOR("b", "F16", "2", "4,8") "}", 8, "'b' does not start"},
        {"{" FIRST "," TENSOR("b", "F16", "2", "12,16") "}", 16, "'b' does not start"},
        {"{" FIRST "," TENSOR("a", "F16", "2", "8,12") "}", 12, "two tensors are named 'a'"},
    };
    for (size_t i = 0; i < GR_COUNT(cases); i++) {
        write_raw(cases[i].header, cases[i].data_size);
        assert_refused(cases[i].cause);
    }
}

static void a_file_cut_anywhere_is_refused(void **state)
{
    (void)state;
    gr_error err;
    size_t size = write_raw("{" TENSOR("b", "BF16", "3", "8,14") "," FIRST "}  ", 14);
    gr_safetensors *whole = gr_safetensors_open(path, &err);
    assert_non_null(whole);
    gr_safetensors_close(whole);
    while (size--) {
        assert_int_equal(truncate(path, (off_t)size), 0);
        assert_refused(size > 8 ? "cut short" : size ? "not a safetensors file" : "empty");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_16_bit_value_converts_exactly),
        cmocka_unit_test(tensors_and_metadata_come_back),
        cmocka_unit_test(a_refused_write_keeps_the_old_file),
        cmocka_unit_test(damaged_headers_are_refused),
        cmocka_unit_test(a_file_cut_anywhere_is_refused),
    };
    return cmocka_run_group_tests(tests, make_file, remove_file);
}
