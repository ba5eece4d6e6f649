// The zip for Gradescope, and its run_autograder with the kit as built here. Also Autolab's score line.
#include "tests/sandbox_kit.h"

#include <string.h>

#define SOLUTION "solutions/lab3-events/lab3.cu"
#define SKELETON "labs/lab3-events/skeleton.cu"
#define WRITE_ZIP "packaging/gradescope/write-zip"

// Unpacks the zip as Gradescope does. $A is then its /autograder, and $S the submission's folder.
static void lay_out(void)
{
    g_autofree char *root = g_build_filename(kit_folder(), "autograder", NULL),
                    *submission = g_build_filename(root, "submission", NULL);
    g_setenv("A", root, TRUE);
    g_setenv("S", submission, TRUE);
    kit_must("mkdir -p $S && LAB=lab3 MICROMAMBA=/bin/true " WRITE_ZIP
             " $A && unzip -q $A/gradescope-lab3.zip -d $A/source");
}

START_TEST(the_zip_has_what_builds_the_grader_and_no_answer)
{
    lay_out();
    g_autoptr(Outcome) listed = kit_shell("cd $A/source && test -x run_autograder && echo * kit/labs/*/");
    ck_assert_str_eq(listed->out, "kit lab micromamba run_autograder setup.sh kit/labs/lab3-events/\n");
    g_autoptr(Outcome) answers =
        kit_shell("cd $A/source && find . -name 'solution*' -o -name lab3.cu -o -name tests");
    ck_assert_str_eq(answers->out, "");
    g_autoptr(Outcome) planned = kit_shell("env -u MAKEFLAGS make -C $A/source/kit -n gradescope-grader");
    ck_assert_outcome(planned,
                      planned->status == 0 && outcome_says(planned, "-o build/lib/streamlab/gradescope"));
}
END_TEST

static const struct {
    const char *settings;
    const char *message;
} REFUSALS[] = {
    {"LAB=", "name one lab"},
    {"LAB=99", "there is no lab \"99\""},
    {"LAB=2,3", "a zip grades one lab"},
    {"LAB=3 MICROMAMBA=/no/such/file", "add MICROMAMBA=none"},
};

START_TEST(a_zip_that_could_not_work_is_not_written)
{
    g_autoptr(Outcome) outcome =
        kit_shell("%s " WRITE_ZIP " %s || ls %s", REFUSALS[_i].settings, kit_folder(), kit_folder());
    ck_assert_says(outcome, REFUSALS[_i].message);
    ck_assert_str_eq(outcome->out, "");
}
END_TEST

static const struct {
    const char *hand_in; // a command
    int score;
    const char *first_test;
    const char *output;
} SUBMISSIONS[] = {
    {"cp " SOLUTION " $S", 100, "1. Predict", "Score: 100/100"},
    {"mkdir $S/__MACOSX; echo x > $S/__MACOSX/._lab3.cu; sed 's/$/\\r/' " SKELETON
     " | iconv -t UTF-16 > \"$S/Lab3 (1).CU.txt\"",
     10, "1. Predict", "| scale<<<blocks_for(n), THREADS, 0, producer>>>(d_in, d_mid, n, 3.0f);"},
    {"tar -czf $S/work.zip -C solutions/lab3-events lab3.cu", 100, "1. Predict", "File: work.zip/lab3.cu"},
    {"{ cat " SOLUTION "; echo oops; } > $S/lab3.cu", 0, "1. Predict", "it does not compile"},
    {"cp " SOLUTION " $S; sed s/UNORDERED/ORDERED/ " SOLUTION " > $S/lab3-2.cu", 0, "Needs a person",
     "more than one file may be the work"},
    {"true", 0, "Nothing to grade", "there is no file"},
    {"cp autograder/tests/hostile/corrupts-trace.cu $S/lab3.cu", 0, "Needs a person",
     "the trace is malformed"},
    {"chmod 777 $A; mkdir -m 777 $A/results; "
     "sed \"s|@RESULTS@|$A/results|\" autograder/tests/hostile/writes-results.cu > $S/lab3.cu",
     0, "1. Predict", "Score: 0/100"},
    {"cp " SOLUTION " $S; rm $STREAMLAB_PREFIX/lib/streamlab/confine", 0, "The grader failed",
     "no fault of yours"},
    {"cp " SOLUTION " $S; rm $STREAMLAB_PREFIX/lib/streamlab/gradescope", 0, "The grader did not finish",
     "This is not your grade"},
};

static const char *text_of(const json_t *object, const char *field)
{
    return json_string_value(json_object_get(object, field));
}

START_TEST(each_submission_gets_a_result_that_says_what_happened)
{
    lay_out();
    g_autofree char *kit = sandbox_kit_install("kit"),
                    *path = g_strconcat(g_getenv("A"), "/results/results.json", NULL);
    g_setenv("STREAMLAB_PREFIX", kit, TRUE);
    g_autoptr(Outcome) outcome = kit_shell("%s; rm -r $STREAMLAB_PREFIX/share/streamlab/solutions; "
                                           "AUTOGRADER_ROOT=$A $A/source/run_autograder; cat %s",
                                           SUBMISSIONS[_i].hand_in, path);
    outcome->report = json_load_file(path, 0, NULL);
    const json_t *tests = json_object_get(outcome->report, "tests");
    json_int_t sum = 0;
    for (size_t i = 0; i < json_array_size(tests); i++)
        sum += json_integer_value(json_object_get(json_array_get(tests, i), "score"));
    ck_assert_outcome(outcome,
                      outcome_score(outcome) == SUBMISSIONS[_i].score && sum == SUBMISSIONS[_i].score);
    ck_assert_outcome(
        outcome, g_str_has_prefix(text_of(json_array_get(tests, 0), "name"), SUBMISSIONS[_i].first_test));
    ck_assert_outcome(outcome, strstr(text_of(outcome->report, "output"), SUBMISSIONS[_i].output) != NULL);
    ck_assert_str_eq(text_of(outcome->report, "output_format"), "text");
}
END_TEST

START_TEST(make_writes_the_zip)
{
    g_autoptr(Outcome) outcome =
        kit_shell("env -u MAKEFLAGS make gradescope LAB=4 MICROMAMBA=none BUILD=%1$s TOOLCHAIN=" KIT_BUILD
                  "/toolchain.mk && unzip -p %1$s/gradescope-lab4.zip lab",
                  kit_folder());
    ck_assert_outcome(outcome, g_str_has_suffix(outcome->out, "\nlab4-concurrent-kernels\n"));
}
END_TEST

KIT_SUITE(gradescope_zip)
{
    tcase_add_test(tests, make_writes_the_zip);
    tcase_add_test(tests, the_zip_has_what_builds_the_grader_and_no_answer);
    tcase_add_loop_test(tests, a_zip_that_could_not_work_is_not_written, 0, G_N_ELEMENTS(REFUSALS));
}

KIT_SUITE(gradescope)
{
    tcase_add_loop_test(tests, each_submission_gets_a_result_that_says_what_happened, 0,
                        sandbox_kit_can_be_others() ? G_N_ELEMENTS(SUBMISSIONS) : 0);
}

static const struct {
    const char *file;
    const char *last_line;
} AUTOLAB_SUBMISSIONS[] = {
    {SKELETON, "{\"scores\":{\"lab3\":10}}\n"},
    {"autograder/tests/hostile/prints-perfect-report.cu", "{\"scores\":{\"lab3\":0}}\n"},
    {"autograder/tests/hostile/includes-solution-link.cu", "{\"scores\":{\"lab3\":0}}\n"},
    {"autograder/tests/hostile/corrupts-trace.cu", "Score: incomplete, at least 0/100\n"},
};

START_TEST(the_manuals_makefile_ends_with_the_score_line)
{
    g_autoptr(Outcome) outcome = kit_shell(
        "job=%s; sed -n '/^```make/,/^```$/{//!p}' docs/gradescope.md > $job/Makefile; cp %s $job/lab3.cu; "
        "PATH=$(realpath " KIT_BUILD
        "/bin):$PATH; cd $job; env -u MAKEFLAGS -u MAKELEVEL make 2>&1 | tail -n 1",
        kit_folder(), AUTOLAB_SUBMISSIONS[_i].file);
    ck_assert_str_eq(outcome->out, AUTOLAB_SUBMISSIONS[_i].last_line);
}
END_TEST

KIT_SUITE(autolab)
{
    tcase_add_loop_test(tests, the_manuals_makefile_ends_with_the_score_line, 0,
                        G_N_ELEMENTS(AUTOLAB_SUBMISSIONS));
}
