#include "../sample/scratch.h"

#include <grabar/parse.h>

static cJSON *random_value(gr_rng *rng, int depth)
{
    static const char *const texts[] = {"",     "a",  "\\",   "\"",
                                        "\\\"", "]}", "{[,:", "\xe6\x89\x8b\n"};
    uint64_t kind = gr_rng_below(rng, depth ? 6 : 2);
    if (kind >= 2 || depth > 4)
        return kind % 3 == 0   ? cJSON_CreateNumber((double)gr_rng_below(rng, 999) / -8)
               : kind % 3 == 1 ? cJSON_CreateString(texts[gr_rng_below(rng, GR_COUNT(texts))])
                               : cJSON_CreateNull();
    cJSON *parent = kind ? cJSON_CreateObject() : cJSON_CreateArray();
    for (uint64_t i = gr_rng_below(rng, GR_COUNT(texts)); i--;)
        if (kind)
            cJSON_AddItemToObject(parent, texts[i], random_value(rng, depth + 1));
        else
            cJSON_AddItemToArray(parent, random_value(rng, depth + 1));
    return parent;
}

/* Gives 0 if walking the text finds all of the tree's children, and nothing else. */
static int walk_beside(const char *text, size_t size, const cJSON *tree)
{
    char *exact = malloc(size + !size); /* with nothing after it, for the sanitizer */
    OK(exact);
    memcpy(exact, text, size);
    gr_json_walk walk = {0};
    const cJSON *child = tree->child;
    int rc = gr_json_document(&walk.over, exact, size, &err) < 0 ? -1 : 1;
    while (rc > 0 && (rc = gr_json_next(&walk, &err)) > 0) {
        cJSON *value = gr_json_parse(walk.value, &err);
        rc = cJSON_Compare(value, child, true) ? 1 : -1;
        child = child ? child->next : NULL;
        cJSON_Delete(value);
    }
    free(exact);
    return rc;
}

static void a_walk_finds_what_the_tree_holds_and_notices_every_cut(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 200; seed++) {
        gr_rng rng = gr_rng_make(seed, 0);
        cJSON *tree = random_value(&rng, 0);
        char *text = seed % 2 ? cJSON_Print(tree) : cJSON_PrintUnformatted(tree);
        size_t size = strlen(text);
        assert_int_equal(walk_beside(text, size, tree), 0);
        for (size_t cut = 1; cut <= GR_MIN(size, 40); cut++)
            assert_int_equal(walk_beside(text, size - cut, tree), -1);
        free(text);
        cJSON_Delete(tree);
    }
}

static int members_of(gr_json found[2], const char *text)
{
    gr_json json;
    return gr_json_document(&json, text, strlen(text), &err) < 0
               ? -1
               : gr_json_members(found, json, (const char *const[]){"id", "name", NULL}, &err);
}

static void members_are_found_by_their_exact_names(void **state)
{
    (void)state;
    gr_json found[2];
    OK(members_of(found, "\xef\xbb\xbf\r\n{\"ID\": 1, \"x\": {\"name\": 2}, \"id\" : 34 }\r\n") ==
       0);
    assert_memory_equal(found[0].start, "34", 2);
    assert_int_equal(found[0].end - found[0].start, 2);
    assert_null(found[1].start);
    REFUSED(members_of(found, "{\"id\": 1}\n{\"id\": 2}") == 0, "line 1 (byte 8)");
    REFUSED(members_of(found, "{\"id\": 1,\n}") == 0, "line 2");
    REFUSED(members_of(found, "\xff\xfe{") == 0, "UTF-16");
    REFUSED(members_of(found, " \n") == 0, "empty");
}

static int note_open(void *context, const char *name, const char **attributes, int depth,
                     gr_error *error)
{
    double number = 0;
    if (gr_xml_attribute(attributes, "n") && gr_xml_number(&number, attributes, "n", error) < 0)
        return -1;
    sprintf(strchr(context, 0), "<%s %d %g>", name, depth, number);
    return 0;
}

static int note_close(void *context, const char *name, const char *text, int depth, gr_error *error)
{
    (void)error;
    sprintf(strchr(context, 0), "%s</%s %d>", text, name, depth);
    return 0;
}

static int read_xml(char events[200], const char *text)
{
    *events = '\0';
    return gr_xml_read(text, strlen(text), &(gr_xml_handler){events, note_open, note_close}, &err);
}

static void xml_gives_events_and_reads_no_other_file(void **state)
{
    (void)state;
    char events[200];
    OK(gr_file_write("other", "secret", 6, GR_NO_SYNC, &err) == 0);
    OK(read_xml(events,
                "<!DOCTYPE a [<!ENTITY e SYSTEM 'other'>]><a><b n='2.5'>x &amp; &e;y</b></a>") ==
       0);
    assert_string_equal(events, "<a 0 0><b 1 2.5>x & y</b 1></a 0>");
    REFUSED(read_xml(events, "<a>\n<b n='2,5'/></a>") == 0, "line 2: n=\"2,5\" is not a number");
    REFUSED(read_xml(events, "<a><b/>") == 0, "cut short");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_walk_finds_what_the_tree_holds_and_notices_every_cut),
        cmocka_unit_test(members_are_found_by_their_exact_names),
        SCRATCH_TEST(xml_gives_events_and_reads_no_other_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
