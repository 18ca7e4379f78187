#include "../sample/scratch.h"

#include <grabar/classes.h>

static gr_classes table, other;

/* The first letter of each class's category. */
static const char *categories(const gr_classes *classes)
{
    static char letters[GR_CLASS_IDS + 1];
    memset(letters, 0, sizeof letters);
    for (int id = 0; id < classes->count; id++)
        letters[id] = *gr_category_name(classes->categories[id]);
    return letters;
}

static void names_have_their_usual_categories(void **state)
{
    (void)state;
    OK(gr_classes_read(&table, "paper", &err) == 0);
    assert_string_equal(categories(&table), "sbsbbbcsb");
    OK(gr_classes_read(&table, "CamVid", &err) == 0);
    assert_string_equal(categories(&table), "bssbbcscsss");
    assert_int_equal(gr_classes_find(&table, "Bicyclist"), GR_CAMVID_BICYCLIST);
    assert_int_equal(table.categories[255], GR_CATEGORY_BACKGROUND);
    OK(gr_classes_read(&table, "Vegetation, bus ,net=Complex,sky=simple", &err) == 0);
    assert_string_equal(categories(&table), "cscs");
}

static void a_file_reads_as_its_list_does(void **state)
{
    (void)state;
    const char text[] =
        "\xEF\xBB\xBF# mine, by id\r\nsky\r\n\r\n\"traffic light\"\r\nnet: complex\r\n";
    OK(gr_file_write("classes.txt", text, strlen(text), GR_NO_SYNC, &err) == 0);
    OK(gr_classes_read(&table, "classes.txt", &err) == 0);
    OK(gr_classes_read(&other, "sky,traffic light,net=complex", &err) == 0);
    assert_memory_equal(&table, &other, sizeof table);
    const char numbered[] = "id;name\n0;sky\n1;traffic light;\n;;\n2;net=complex\n";
    OK(gr_file_write("classes.csv", numbered, strlen(numbered), GR_NO_SYNC, &err) == 0);
    OK(gr_classes_read(&table, "classes.csv", &err) == 0);
    assert_memory_equal(&table, &other, sizeof table);
    REFUSED(gr_classes_read(&table, "missing.txt", &err) == 0, "missing.txt");
    REFUSED(gr_classes_read(&table, "sky,Sky", &err) == 0, "twice");
    REFUSED(gr_classes_read(&table, "sky,car=solid", &err) == 0, "'solid'");
    REFUSED(gr_classes_read(&table, "sky,,car", &err) == 0, "empty");
}

static void changes_go_by_name_or_id(void **state)
{
    (void)state;
    OK(gr_classes_read(&table, "camvid", &err) == 0);
    OK(gr_categories_read(&other, "FENCE=simple,0=complex", &err) == 0);
    OK(gr_classes_change(&table, &other, &err) == 0);
    assert_string_equal(categories(&table), "cssbbcsssss");
    OK(gr_categories_read(&other, "11=simple", &err) == 0);
    REFUSED(gr_classes_change(&table, &other, &err) == 0, "no class '11' among sky, building");
    REFUSED(gr_categories_read(&other, "sky=simple,car", &err) == 0, "CLASS=CATEGORY");
}

static void each_layer_has_its_own_table_in_the_json(void **state)
{
    (void)state;
    gr_sample *sample = gr_sample_new("a", &err);
    OK(gr_classes_read(&table, "sky=complex,caf\xC3\xA9", &err) == 0);
    OK(gr_sample_set_classes(sample, "pred-classes", &table, &err) == 0);
    assert_int_equal(gr_sample_classes(sample, "classes", &other, &err), 0);
    assert_int_equal(gr_sample_classes(sample, "pred-classes", &other, &err), 1);
    assert_memory_equal(&table, &other, sizeof table);
    OK(gr_sample_set_json(sample, "class_table", cJSON_Parse("[\"tree\", {\"name\": \"road\"}]"),
                          &err) == 0);
    assert_int_equal(gr_sample_classes(sample, "classes", &other, &err), 1);
    assert_string_equal(categories(&other), "cb");
    OK(gr_sample_set_json(sample, "class_table", cJSON_Parse("[\"tree\", 3]"), &err) == 0);
    REFUSED(gr_sample_classes(sample, "classes", &other, &err) >= 0, "class 1 must be text");
    gr_sample_free(sample);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_have_their_usual_categories),
        SCRATCH_TEST(a_file_reads_as_its_list_does),
        cmocka_unit_test(changes_go_by_name_or_id),
        cmocka_unit_test(each_layer_has_its_own_table_in_the_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
