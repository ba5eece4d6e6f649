// Lab 0's marking scheme. Work is recognised by the data that it touches, so any correct design passes.
#include "rubric/scheme.h"
#include "table.h"

START_TEST(filters_overlap)
{
    expect_overlap(writers_of(&D_LOUD), writers_of(&D_SOFT),
                   "computing d_loud cannot overlap computing d_soft");
}
END_TEST

void lab_rubric(Rubric *rubric)
{
    rubric_begin(rubric, &ROUND_TRIP);
    rubric_usual_tests(rubric, .gate = 4, .output = 12, .order = 12, .no_waiting = 12);

    rubric_begin(rubric, &TWO_FILTERS);
    rubric_usual_tests(rubric, .gate = 4, .output = 12, .order = 16, .no_waiting = 12);
    rubric_test(rubric, 16, TEST_PLAIN, "the filters can overlap", filters_overlap);
}
