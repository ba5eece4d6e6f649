// The make targets, in a copy of the checkout: the real one may hold a student's work.
#include "tests/kit.h"

// The copy keeps its files' times, so little is built again.
static void copy_checkout(void)
{
    g_autoptr(Outcome) copy = kit_shell("to='%s/a kit' && mkdir -p \"$to/build\" && "
                                        "tar -c --format=posix --exclude='labs/*/lab[0-9]*.cu' Makefile "
                                        "scripts autograder kernels labs solutions | tar -x -C \"$to\" && "
                                        "cd " KIT_BUILD " && cp -a bin lib obj toolchain.mk \"$to/build\" && "
                                        "sed -i 's|" KIT_BUILD "/obj|build/obj|g' \"$to\"/build/obj/*/*/*.d",
                                        kit_folder());
    ck_assert_outcome(copy, copy->status == 0);
}

static Outcome *in_copy(const char *script)
{
    return kit_shell(
        "cd '%s/a kit' && unset MAKEFLAGS MAKELEVEL BUILD SRC SOLUTION EXERCISE && export DEVICE=sim && %s",
        kit_folder(), script);
}

START_TEST(the_first_make_creates_the_students_file_and_none_overwrites_it)
{
    copy_checkout();
    g_autoptr(Outcome) first =
        in_copy("make lab3 && cmp labs/lab3-events/lab3.cu labs/lab3-events/skeleton.cu");
    ck_assert_says(first, "Created labs/lab3-events/lab3.cu from the skeleton");
    ck_assert_outcome(first, first->status == 0 && outcome_says(first, "lab3.cu compiles"));
    g_autoptr(Outcome) edited = in_copy("cp solutions/lab3-events/lab3.cu labs/lab3-events && touch "
                                        "labs/lab3-events/skeleton.cu && make lab3 grade");
    ck_assert_outcome(edited, g_str_has_suffix(edited->out, "\nScore: 100/100\n") &&
                                  !outcome_says(edited, "Created"));
    g_autoptr(Outcome) cleaned =
        in_copy("make clean && cmp solutions/lab3-events/lab3.cu labs/lab3-events/lab3.cu");
    ck_assert_outcome(cleaned, cleaned->status == 0);
}
END_TEST

START_TEST(the_last_line_is_the_score_and_only_no_verdict_fails)
{
    static const struct {
        const char *command;
        const char *last_line;
        int status;
    } RUNS[] = {
        {"make lab3 grade", "\nScore: 10/100\n", 0},
        {"make -j4 grade lab3", "\nScore: 10/100\n", 0},
        {"make lab3 grade SOLUTION=1", "\nScore: 100/100\n", 0},
        {"make lab3 grade SOLUTION=1 EXERCISE=4", "\nScore: 25/25\n", 0},
        {"cp solutions/lab3-events/lab3.cu 'my file.cu' && make lab3 grade SRC='my file.cu'",
         "\nScore: 100/100\n", 0},
        {"echo broken > broken.cu && make lab3 grade SRC=broken.cu", "\nScore: 0/100\n", 0},
        {"CUDA_VISIBLE_DEVICES=-1 make lab3 grade DEVICE=gpu", "\nScore: incomplete, at least 0/100\n", 2},
    };
    copy_checkout();
    for (size_t i = 0; i < G_N_ELEMENTS(RUNS); i++) {
        g_autoptr(Outcome) outcome = in_copy(RUNS[i].command);
        ck_assert_outcome(outcome, outcome->status == RUNS[i].status &&
                                       g_str_has_suffix(outcome->out, RUNS[i].last_line));
    }
}
END_TEST

KIT_SUITE(make)
{
    tcase_add_test(tests, the_first_make_creates_the_students_file_and_none_overwrites_it);
    tcase_add_test(tests, the_last_line_is_the_score_and_only_no_verdict_fails);
}
