#include <grabar/clip.h>

#include "scratch.h"

static void a_clip_ends_with_its_name_or_when_it_goes_back(void **state)
{
    (void)state;
    static const struct {
        const char *json;
        bool in_clip, follows;
    } frames[] = {
        {"{}", false, false},
        {"{\"clip\": null}", false, false},
        {"{\"clip\": \"a\", \"frame\": 3}", true, false},
        {"{\"clip\": \"a\", \"frame\": 9}", true, true},
        {"{\"clip\": \"a\", \"frame\": 0}", true, false},
        {"{\"clip\": \"a\", \"time\": 0.5}", true, true},
        {"{\"clip\": \"a\", \"time\": 0.4}", true, false},
        {"{\"clip\": \"b\", \"time\": 0.6}", true, false},
        {"{\"clip\": 7}", true, false},
        {"{\"clip\": 7}", true, true},
        {"{\"clip\": 8}", true, false},
        {"{}", false, false},
        {"{\"clip\": 8}", true, false},
    };
    gr_clip_cursor cursor = {0};
    for (size_t i = 0; i < GR_COUNT(frames); i++) {
        gr_sample *sample = gr_sample_new("key", &err);
        cJSON *json = cJSON_Parse(frames[i].json);
        for (const cJSON *field = json->child; field; field = field->next)
            assert_int_equal(
                gr_sample_set_json(sample, field->string, cJSON_Duplicate(field, true), &err), 0);
        assert_int_equal(gr_in_clip(sample), frames[i].in_clip);
        char name[GR_MAX_KEY];
        assert_ptr_equal(gr_sample_clip(name, sample), frames[i].in_clip ? name : NULL);
        assert_true(strstr(frames[i].json, name) && strlen(name) == frames[i].in_clip);
        assert_int_equal(gr_clip_follows(&cursor, sample), frames[i].follows);
        cJSON_Delete(json);
        gr_sample_free(sample);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clip_ends_with_its_name_or_when_it_goes_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
