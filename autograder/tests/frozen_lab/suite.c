#include "arrays_reference.h"
#include "lab98.h"
#include "rubric/flow.h"
#include "rubric/host_side.h"
#include "rubric/leaks.h"
#include "rubric/meanwhile.h"
#include "rubric/rubric.h"
#include "rubric/threads.h"
#include "rubric/timing.h"
#include "rubric/turns.h"

// The kit has functions of both these names. This one is not even static.
size_t length_of(void)
{
    return noted_size("n", MOST_ELEMENTS);
}

static Ops writers_of(const char *buffer)
{
    return ops_writing(all_work(), buffer);
}

START_TEST(prediction_is_right)
{
    Answer answer = ((const Answer *)noted("answers", 2 * sizeof(Answer)))[_i - 1];
    look_at_reference("snippet %d", _i);
    bool ordered = is_ordered(op_at(writers_of("d_a"), 0), op_at(writers_of("d_b"), 0));
    ck_assert_msg(answer == (ordered ? ORDERED : UNORDERED), "not so");
}
END_TEST

START_TEST(device_does_the_work)
{
    expect_computed_on_device("h_out", "h_in");
}
END_TEST

START_TEST(output_is_right)
{
    size_t n;
    const float *in = noted_floats("h_in", &n);
    expect_sound(n == length_of());
    expect_floats("h_out", square_reference(in, test_memory(n * sizeof(float)), n), n);
}
END_TEST

START_TEST(host_does_not_wait)
{
    expect_no_waiting();
    expect_no_leaks();
}
END_TEST

START_TEST(the_lab_is_at_fault)
{
    ck_assert_msg(kernels_named("absent").count > 0, "internal error: the lab's kernel did not run");
}
END_TEST

void lab_rubric(Rubric *rubric)
{
    rubric_exercise(rubric, "Predict");
    rubric_numbered_test(rubric, 5, "snippet 1", prediction_is_right, 1);
    rubric_numbered_test(rubric, 5, "snippet 2", prediction_is_right, 2);

    rubric_exercise(rubric, "Squares");
    rubric_test(rubric, 10, TEST_GATE, "the device does the work", device_does_the_work);
    rubric_test(rubric, 20, TEST_OUTPUT, "the output is right", output_is_right);
    rubric_order_test(rubric, 20);
    rubric_test(rubric, 30, TEST_PLAIN, "the host does not wait", host_does_not_wait);

    rubric_exercise(rubric, "A faulty test");
    rubric_test(rubric, 10, TEST_PLAIN, "it is never the student's loss", the_lab_is_at_fault);
}
