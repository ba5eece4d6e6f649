// The learner's loop: hint, watch, progress and doctor, and how a newcomer finds them.
#include "tests/checkout.h"
#include "tests/labs.h"

#include <string.h>

#define SOLUTION "solutions/lab3-events/lab3.cu"
#define SKELETON "labs/lab3-events/skeleton.cu"

static Outcome *hint(const char *arguments)
{
    return kit_shell("XDG_CACHE_HOME=%s/cache " STREAMLAB " hint --device %s %s", kit_folder(),
                     suites_device(), arguments);
}

START_TEST(hints_come_one_at_a_time_for_the_first_failing_exercise)
{
    g_autoptr(Outcome) first = hint("3 " SKELETON), second = hint("3 " SKELETON);
    ck_assert_says(first, "Exercise 1. Predict (0/10) Hint 1 of 3: Read each snippet");
    ck_assert_outcome(first, first->status == 0 && !outcome_says(first, "Hint 2"));
    ck_assert_outcome(second,
                      outcome_says(second, "Hint 2 of 3: At each wait") && !outcome_says(second, "Hint 3"));
    g_autoptr(Outcome) third = hint("3 " SKELETON), fourth = hint("3 " SKELETON);
    ck_assert_says(third, "all that this stream waits for. That is the last hint.");
    ck_assert_str_eq(fourth->out, third->out);
    g_autoptr(Outcome) other = hint("3 " SKELETON " --exercise 3");
    ck_assert_outcome(other, outcome_says(other, "Hint 1 of 3: What has `producer`") &&
                                 !outcome_says(other, "Hint 2"));
}
END_TEST

START_TEST(full_marks_and_compile_errors_get_no_hint)
{
    g_autofree char *broken = kit_write("lab3.cu", "broken\n"), *arguments = g_strconcat("3 ", broken, NULL);
    g_autoptr(Outcome) done = hint("3 --solution"), rejected = hint(arguments);
    ck_assert_says(done, "full marks, and needs no hint");
    ck_assert_outcome(rejected,
                      outcome_says(rejected, "does not compile") && !outcome_says(rejected, "Hint"));
}
END_TEST

// It is saved in place, by a rename, after a while of being gone, and with its old time and size.
START_TEST(watch_grades_each_save_once)
{
    g_autoptr(Outcome) outcome =
        kit_shell("f=%1$s/lab3.cu out=%1$s/out; cp " SKELETON " $f; : >$out\n" STREAMLAB
                  " watch 3 $f --exercise 3 --device %2$s >>$out & trap \"kill $!\" EXIT\n"
                  "await() { for i in $(seq 1200); do [ $(grep -c '^Save' $out) -ge $1 ] && return; sleep "
                  "0.1; done; }\n"
                  "await 1; touch $f; sleep 0.5; cat " SOLUTION " >$f\n"
                  "await 2; cp " SKELETON " $f.new; mv $f.new $f\n"
                  "await 3; rm $f; sleep 0.5; cp " SOLUTION " $f\n"
                  "await 4; sed s/include/inclxde/ $f >$f.new; touch -r $f $f.new; cp -p $f.new $f\n"
                  "await 5; grep ^Score $out",
                  kit_folder(), suites_device());
    ck_assert_str_eq(outcome->out, "Score: 9/20\nScore: 20/20\nScore: 9/20\nScore: 20/20\nScore: 0/20\n");
}
END_TEST

START_TEST(watch_refuses_a_file_that_is_not_there)
{
    g_autoptr(Outcome) outcome = kit_run("watch", "3 %s/missing.cu", kit_folder());
    ck_assert_outcome(outcome, outcome->status == 2 && outcome_says(outcome, "cannot read"));
}
END_TEST

START_TEST(doctor_says_what_will_be_used)
{
    g_autoptr(Outcome) outcome = kit_shell(STREAMLAB " doctor --device %s", suites_device());
    ck_assert_outcome(outcome,
                      outcome->status == 0 && g_regex_match_simple("\nnvcc +1[23]\\.", outcome->out, 0, 0));
    ck_assert_says(outcome,
                   g_str_equal(suites_device(), "gpu") ? "Will use the GPU: " : "Will use the simulator");
}
END_TEST

KIT_SUITE_ON_BOTH(loop)
{
    tcase_add_test(tests, hints_come_one_at_a_time_for_the_first_failing_exercise);
    tcase_add_test(tests, full_marks_and_compile_errors_get_no_hint);
    tcase_add_test(tests, watch_grades_each_save_once);
    tcase_add_test(tests, watch_refuses_a_file_that_is_not_there);
    tcase_add_test(tests, doctor_says_what_will_be_used);
}

START_TEST(make_grade_ends_with_the_course)
{
    checkout_copy();
    g_autoptr(Outcome) outcome = checkout_run(
        CHECKOUT, "cp " SOLUTION " labs/lab3-events && echo broken >labs/lab2-streams-callbacks/lab2.cu && "
                  "sed 's/cudaStreamWaitEvent.*;/;/' solutions/lab5-multi-gpu/lab5.cu "
                  ">labs/lab5-multi-gpu/lab5.cu && make grade | sed -n '/^Lab /,$p'");
    ck_assert_says(outcome, "Lab Exercises Score lab1-default-stream ......");
    ck_assert_says(
        outcome,
        "not started lab2-streams-callbacks ..... 0/100 does not compile lab3-events ##### 100/100 done");
    ck_assert_says(outcome, "next: exercise 3 lab6-graphs");
    g_autoptr(GPtrArray) labs = kit_glob("labs/lab*-*");
    g_autofree char *total = g_strdup_printf("\nCourse +\\d+/%u00\n$", labs->len);
    ck_assert_outcome(outcome, g_regex_match_simple(total, outcome->out, 0, 0));
}
END_TEST

START_TEST(make_passes_the_loops_settings_on)
{
    checkout_copy();
    checkout_must(CHECKOUT, "make lab3 timeline EXERCISE=3 HTML='my page.html' | grep -q '^  *^ nothing "
                            "makes' && grep -q viewer 'my page.html'");
    checkout_must(CHECKOUT, "HTML=stray.html make lab3 grade && [ ! -e stray.html ]");
    checkout_must(
        CHECKOUT,
        "XDG_CACHE_HOME=$HERE/cache make hint lab3 | grep -q 'Hint 1' && make doctor | grep -q 'Will use'");
    checkout_must(CHECKOUT, "make watch 2>&1 | grep -q 'name one lab, as in: make lab3 watch'");
}
END_TEST

START_TEST(the_help_names_everything)
{
    g_autoptr(Outcome) make = kit_shell("make help"), command = kit_shell(STREAMLAB " --help");
    for (const char *const *word = (const char *[]){"lab3 hint", "lab3 watch", "lab3 timeline", "doctor",
                                                    "EXERCISE=", "HTML=", NULL};
         *word != NULL; word++)
        ck_assert_says(make, *word);
    for (const char *const *word = (const char *[]){"hint LAB", "watch LAB", "timeline LAB", "doctor",
                                                    "--provoke", "--html", "--perfetto", NULL};
         *word != NULL; word++)
        ck_assert_says(command, *word);
}
END_TEST

START_TEST(clangd_understands_the_labs_files)
{
    checkout_copy();
    checkout_must(CHECKOUT,
                  "make kit && for lab in labs/lab*-*; do cp solutions/${lab#labs/}/lab*.cu $lab/mine.cu && "
                  "clangd --check=$lab/mine.cu --check-lines=1 || exit; done");
    checkout_must(CHECKOUT, "sed -i s/blocks_for/blocks_fro/ labs/lab3-events/mine.cu && "
                            "clangd --check=labs/lab3-events/mine.cu --check-lines=1 2>&1 | "
                            "grep -q \"did you mean 'blocks_for'\"");
}
END_TEST

KIT_SUITE(make_loop)
{
    tcase_add_test(tests, make_grade_ends_with_the_course);
    tcase_add_test(tests, make_passes_the_loops_settings_on);
    tcase_add_test(tests, the_help_names_everything);
}

KIT_SUITE(clangd)
{
    tcase_add_test(tests, clangd_understands_the_labs_files);
}
