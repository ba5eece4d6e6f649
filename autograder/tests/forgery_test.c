// The student's process writes the trace, and can forge what a scenario notes there. The rubric runs outside
// the sandbox, so it must believe no size. A forged one leaves the exercise with no verdict.
#include "tests/checkout.h"

#include <string.h>

#define DAMAGED "internal error: the trace is damaged"
#define DECLARATIONS                                                                                         \
    "#include <stddef.h>\nextern \"C\" void scenario_note(const char *, const void *, size_t);\n"            \
    "extern \"C\" void scenario_begin(const char *, ...);\nstatic float zeros[1 << 13];\n"

// The statement goes at the start of a function of lab 3's solution. Of two notes with one name, the first
// counts.
static const struct {
    int exercise;
    const char *function;
    const char *statement;
    const char *message;
} FORGERIES[] = {
    // An output of no elements would have none wrong, and a long one would be compared past the reference's
    // end.
    {4, " fork_and_join(", "scenario_note(\"d_out\", zeros, 0);", DAMAGED},
    {4, " fork_and_join(", "scenario_note(\"d_out\", zeros, sizeof zeros);", DAMAGED},
    // A value that is shorter than its type would be read past its end.
    {2, " time_kernels(", "scenario_note(\"milliseconds\", zeros, 1);",
     "the note milliseconds has another size"},
    // A scenario that never ends would not be judged.
    {4, " fork_and_join(", "scenario_begin(\"another\");", "the trace lacks some of this exercise"},
};

START_TEST(a_forged_trace_gets_no_verdict)
{
    g_autofree char *solution = kit_read("solutions/lab3-events/lab3.cu");
    const char *function = strstr(solution, FORGERIES[_i].function);
    ck_assert_ptr_nonnull(function);
    const char *body = strchr(function, '{') + 1;
    g_autofree char *source = g_strdup_printf(DECLARATIONS "%.*s %s%s", (int)(body - solution), solution,
                                              FORGERIES[_i].statement, body),
                    *path = kit_write("lab3.cu", source);
    g_autoptr(Outcome) outcome = kit_run("grade", "3 %s --exercise %d", path, FORGERIES[_i].exercise);
    ck_assert_says(outcome, FORGERIES[_i].message);
    ck_assert_outcome(outcome, outcome->status == 2 && outcome_says(outcome, "Score: incomplete"));
}
END_TEST

KIT_SUITE(forgery)
{
    tcase_add_loop_test(tests, a_forged_trace_gets_no_verdict, 0, G_N_ELEMENTS(FORGERIES));
}

// The kit's own labs take their sizes from a table, but another lab may note them.
START_TEST(a_huge_size_bounds_no_loop_and_sizes_no_buffer)
{
    checkout_copy();
    g_autoptr(Outcome) forged =
        checkout_run(CHECKOUT, "cp -R autograder/tests/forging_lab labs/lab97-sizes && make lab97 grade");
    ck_assert_says(forged, DAMAGED ": not count");
    ck_assert_says(forged, DAMAGED ": not bytes");
    ck_assert_says(forged, "Score: incomplete, at least 0/100");
    g_autoptr(Outcome) honest =
        checkout_run(CHECKOUT, "sed -i 's/1 << 30/8/' labs/lab97-sizes/lab97.cu && make lab97 grade");
    ck_assert_says(honest, "Score: 100/100");
}
END_TEST

KIT_SUITE(forgery_in_a_lab)
{
    tcase_add_test(tests, a_huge_size_bounds_no_loop_and_sizes_no_buffer);
}
