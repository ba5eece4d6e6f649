// Whose file is it, and what is its text?
#include "tests/kit.h"

#include "batch/code.h"
#include "batch/layouts.h"

#include <string.h>

#define TIME "_attempt_2027-02-10-09-00-00"
#define CLASSMATES "|a_4001_990001_lab3.cu|b_4002_990002_lab3.cu"

static const struct {
    const char *names; // the first is the one that is read
    const char *known_id;
    const char *expected; // student|id|file|late
} NAMES[] = {
    {"doejane_LATE_4711_990123_lab3-2.cu", "", "doejane|4711|lab3-2.cu|late"},
    {"müller_zoë_4711_990123_my_LATE_1_2_lab.cu", "", "müller_zoë|4711|my_LATE_1_2_lab.cu|"},
    {"doejane_4711_990123_20270042_lab3.cu" CLASSMATES, "", "doejane|4711|20270042_lab3.cu|"},
    {"doejane_471_990123_4001_990001_lab3.cu" CLASSMATES, "4001", "doejane|471|4001_990001_lab3.cu|"},
    {"team_2_4711_990123_lab3.cu" CLASSMATES, "", "team_2|4711|lab3.cu|"},
    {"team_2_4711_990123_lab3.cu", "4711", "team_2|4711|lab3.cu|"},
    {"team_2_3_4711_990123_lab3.cu" CLASSMATES, "4711", "team_2_3|4711|lab3.cu|"},
    {"team_2_LATE_4711_990123_lab3.cu", "", "team_2|4711|lab3.cu|late"},
    {"team_2_3_LATE_4711_990123_lab3.cu" CLASSMATES, "", "team_2_3|4711|lab3.cu|late"},
    {"anon_aB3dE_990123_lab3.cu", "", "anon|aB3dE|lab3.cu|"},
    {"LATE_anon_aB3dE_990123_lab3.cu", "", "anon|aB3dE|lab3.cu|late"},
    {"anon_LATE_4711_990123_lab3.cu", "", "anon|4711|lab3.cu|late"},
    {"doejane_4711_text.html", "", "doejane|4711|text.html|"},
    {"doejane_4711_990123_x_7_assignsubmission_file_lab3.cu" CLASSMATES, "",
     "doejane|4711|x_7_assignsubmission_file_lab3.cu|"},
    {"emailed.tar.gz" CLASSMATES, "", "emailed|emailed|emailed.tar.gz|"},
    {"Zoë van Example_12_assignsubmission_file_", "", "Zoë van Example|12||"},
    {"Jane Doe_12_assignsubmission_file_1_2_lab3.cu", "", "Jane Doe|12|1_2_lab3.cu|"},
    {"Lab_3_2027_j_doe" TIME "_lab3.cu|Lab_3_2027_roe" TIME "_lab3.cu", "", "j_doe|j_doe|lab3.cu|"},
    {"Lab 3_s_01" TIME "_lab3.cu|Lab 3_s_02" TIME "_lab3.cu", "s_02", "s_01|s_01|lab3.cu|"},
    {"Lab 3_jdoe" TIME "_roe" TIME ".txt", "", "jdoe|jdoe|roe" TIME ".txt|"},
    {"Lab 3_jdoe" TIME ".txt", "", "jdoe|jdoe|a receipt|"},
    {"jane.doe.CU.txt", "", "jane.doe|jane.doe|jane.doe.CU.txt|"},
    {"jane_2027_01_lab3.cu|joe.cu|ann.zip", "", "jane_2027_01_lab3|jane_2027_01_lab3|jane_2027_01_lab3.cu|"},
    {"m\xFCller\n.cu", "", "m\\xfcller\\x0a|m\\xfcller\\x0a|m\xFCller\n.cu|"},
};

START_TEST(a_name_is_read_as_its_platform_wrote_it)
{
    g_auto(GStrv) texts = g_strsplit(NAMES[_i].names, "|", -1);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (char **text = texts; *text != NULL; text++)
        g_ptr_array_add(names, *text);
    g_autoptr(GHashTable) known_ids = text_set_new();
    g_hash_table_add(known_ids, g_strdup(NAMES[_i].known_id));
    Naming naming = naming_new(layout_of(names), names, known_ids);
    g_auto(Name) name = name_parse(&naming, texts[0], false);
    g_autofree char *read = g_strjoin("|", name.student, name.id, name.file != NULL ? name.file : "a receipt",
                                      name.late ? "late" : "", NULL);
    ck_assert_str_eq(read, NAMES[_i].expected);
}
END_TEST

static char *code_of(const char *text)
{
    g_autoptr(GString) bytes = g_string_new(text);
    return code_from_bytes(bytes, &(bool){false});
}

START_TEST(curly_quotes_become_plain_only_where_they_cannot_compile)
{
    g_autofree char *code =
        code_of("puts(“a // b”); c = ‘x’; puts(\"“kept\\\" ’\"); // it’s kept\r\n/* “ */");
    ck_assert_str_eq(code, "puts(\"a // b\"); c = 'x'; puts(\"“kept\\\" ’\"); // it’s kept\n/* “ */");
}
END_TEST

static bool are_equal(const char *first, const char *second)
{
    g_autofree char *one = code_fingerprint(first), *other = code_fingerprint(second);
    return strcmp(one, other) == 0;
}

START_TEST(only_comments_and_spacing_are_passed_over)
{
    ck_assert(are_equal("f(a, '\"'); // one\n", "/* two */ f( a,\n\t'\"' ) ;"));
    ck_assert(!are_equal("puts(\"a b\");", "puts(\"ab\");"));
    ck_assert(!are_equal("puts(\"// a\");", "puts(\"// b\");"));
    ck_assert(!are_equal("// a\nf();", "// a\ng();"));
}
END_TEST

KIT_SUITE(batch_names)
{
    tcase_add_loop_test(tests, a_name_is_read_as_its_platform_wrote_it, 0, G_N_ELEMENTS(NAMES));
    tcase_add_test(tests, curly_quotes_become_plain_only_where_they_cannot_compile);
    tcase_add_test(tests, only_comments_and_spacing_are_passed_over);
}
