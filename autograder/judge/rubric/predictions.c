// The exercise in which a student says what snippets of the handout will do.
#include "judge/rubric/lines.h"

enum { UNANSWERED, ORDERED, UNORDERED };

static int snippet_count(const Predictions *predictions)
{
    int count = 0;
    while (count < MOST_SNIPPETS && predictions->questions[count] != NULL)
        count++;
    return count;
}

static bool a_is_before_b(void)
{
    Ops a = kernels_named("A"), b = kernels_named("B");
    return is_ordered(op_at(a, 0), op_at(b, b.count - 1));
}

static int right_answer(const Predictions *predictions)
{
    if (predictions->number != NULL)
        return predictions->number();
    bool ordered = predictions->is_ordered != NULL ? predictions->is_ordered() : a_is_before_b();
    return ordered ? ORDERED : UNORDERED;
}

START_TEST(prediction_is_right)
{
    const Predictions *predictions = this_scheme()->predictions;
    int answer = ((const int *)noted("answers", snippet_count(predictions) * sizeof answer))[_i - 1];
    look_at_reference("snippet %d", _i);
    int truth = right_answer(predictions);
    ck_assert_msg(predictions->number != NULL ? answer != UNANSWERED
                                              : answer == ORDERED || answer == UNORDERED,
                  "not answered yet");
    ck_assert_msg(answer == truth, "not so; %s", predictions->questions[_i - 1]);
}
END_TEST

void rubric_predictions(Rubric *rubric, const Predictions *predictions)
{
    rubric_add_scheme(rubric, (Scheme){.title = "Predict", .predictions = predictions});
    for (int snippet = 1; snippet <= snippet_count(predictions); snippet++) {
        g_autofree char *title = g_strdup_printf("snippet %d", snippet);
        rubric_numbered_test(rubric, predictions->points, g_intern_string(title), prediction_is_right,
                             snippet);
    }
}
