// The tests that most exercises have. They learn from the lab's table what to ask.
#include "judge/rubric/scheme.h"

#include "judge/rubric/leaks.h"
#include "judge/rubric/lines.h"

// NULL after the last. With no output at all to check, doing nothing would pass.
static const Output *output_at(size_t index)
{
    const Output *outputs = this_exercise()->outputs;
    if (index > 0 && (index == MOST_OUTPUTS || outputs[index].buffer == NULL))
        return NULL;
    if (outputs[index].buffer == NULL || outputs[index].from[0] == NULL)
        rubric_internal_error("the table must give the exercise an output, and each output an input");
    return &outputs[index];
}

// Leaving a step out is the easy way to have no race. A launch that fails only at n = 1 is not that.
void expect_every_step(void)
{
    const Buffer *const *steps = this_exercise()->steps;
    for (size_t i = 0; i < MOST_STEPS && steps[i] != NULL; i++) {
        if (writers_of(steps[i]).count > 0 || case_n(this_case()) == 1)
            continue;
        expect_no_failed_call();
        ck_abort_msg("nothing computes %s", steps[i]->name);
    }
}

// A returned value lies in no buffer to follow data into, so it proves nothing of the device's work.
void expect_work_on_device(void)
{
    bool has_buffer = false;
    for (size_t i = 0; output_at(i) != NULL; i++) {
        if (output_at(i)->buffer->place == PLACE_NOTE)
            continue;
        expect_computed_on_device(output_at(i)->buffer->name, output_at(i)->from[0]->name);
        has_buffer = true;
    }
    if (!has_buffer)
        rubric_internal_error("an exercise that only returns values needs a TEST_GATE of its own");
    expect_every_step();
}

static void expect_ints(const Buffer *output)
{
    const int *actual = result_in(output), *expected = reference_for(output);
    size_t count = length_of(output), wrong = 0, first = 0;
    for (size_t i = 0; i < count; i++)
        if (actual[i] != expected[i] && wrong++ == 0)
            first = i;
    ck_assert_msg(wrong == 0, "%s[%zu] is %d%s and should be %d (%zu of %zu are wrong)", output->name, first,
                  actual[first], actual[first] == -1 ? ", as memory that nothing has written is here," : "",
                  expected[first], wrong, count);
}

void expect_outputs(void)
{
    for (size_t i = 0; output_at(i) != NULL; i++) {
        const Buffer *output = output_at(i)->buffer;
        if (output->element == ELEMENT_INT)
            expect_ints(output);
        else
            expect_floats(output->name, reference_for(output), length_of(output));
    }
}

// Work that only clears the step's buffer does not count.
static Ops computing(Ops work, const Buffer *step)
{
    return fed_by(ops_writing(work, step->name), all_of(output_at(0)->from[0]));
}

void expect_steps_overlap(Ops work)
{
    const Buffer *const *steps = this_exercise()->steps;
    for (size_t i = 0; i < MOST_STEPS && steps[i] != NULL; i++)
        for (size_t j = i + 1; j < MOST_STEPS && steps[j] != NULL; j++)
            expect_overlap(computing(work, steps[i]), computing(work, steps[j]),
                           "computing %s cannot overlap computing %s", steps[i]->name, steps[j]->name);
}

START_TEST(device_does_the_work)
{
    expect_work_on_device();
}
END_TEST

START_TEST(output_is_right)
{
    expect_outputs();
}
END_TEST

START_TEST(host_does_not_wait)
{
    expect_no_waiting();
}
END_TEST

START_TEST(memory_is_freed)
{
    expect_no_leaks();
}
END_TEST

void rubric_add_usual_tests(Rubric *rubric, UsualTests points)
{
    if (points.gate != LEFT_OUT || !rubric_has_gate(rubric))
        rubric_test(rubric, MAX(points.gate, 0), TEST_GATE, "the device does the work", device_does_the_work);
    if (points.output != LEFT_OUT)
        rubric_test(rubric, points.output, TEST_OUTPUT, "the output is right", output_is_right);
    if (points.order != LEFT_OUT)
        rubric_order_test(rubric, points.order);
    if (points.no_waiting != LEFT_OUT)
        rubric_test(rubric, points.no_waiting, TEST_PLAIN, "the host does not wait", host_does_not_wait);
    if (points.no_leaks != LEFT_OUT)
        rubric_test(rubric, points.no_leaks, TEST_PLAIN, "the memory is freed", memory_is_freed);
}
