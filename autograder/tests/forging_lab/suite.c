// Each test passes unless the rubric's library refuses the size.
#include "rubric/rubric.h"

START_TEST(it_bounds_a_loop)
{
    ck_assert_int_gt(noted_size("size", MOST_ROUNDS), 0);
}
END_TEST

START_TEST(it_sizes_a_buffer)
{
    ck_assert_ptr_nonnull(test_memory(*(const int *)noted("size", sizeof(int))));
}
END_TEST

void lab_rubric(Rubric *rubric)
{
    rubric_exercise(rubric, "A loop");
    rubric_test(rubric, 50, TEST_PLAIN, "the size bounds a loop", it_bounds_a_loop);
    rubric_exercise(rubric, "A buffer");
    rubric_test(rubric, 50, TEST_PLAIN, "the size is a buffer's", it_sizes_a_buffer);
}
