// streamlab progress: grades every lab, and ends with a table of how far the course has come.
#include "base/kit_paths.h"
#include "cli/labs.h"
#include "cli/reports.h"
#include "report/page.h"

#include <string.h>

static bool is_untouched(const Result *result)
{
    g_autofree char *path = kit_source_path("labs", result->lab, "skeleton.cu", NULL), *skeleton = NULL,
                    *text = NULL;
    return result->file != NULL && g_file_get_contents(path, &skeleton, NULL, NULL) &&
           g_file_get_contents(result->file, &text, NULL, NULL) && g_str_equal(skeleton, text);
}

static char *state_of(const Result *result)
{
    const ExerciseResult *failing = result_first_failing(result);
    if (!result_is_complete(result))
        return g_strdup("could not be judged");
    if (failing == NULL)
        return g_strdup("done");
    if (result->is_rejected)
        return g_strdup("does not compile");
    return is_untouched(result) ? g_strdup("not started")
                                : g_strdup_printf("next: exercise %u", failing->number);
}

static void put_row(Page *page, int width, const Result *result)
{
    enum { EXERCISES_WIDTH = 9 };
    g_autoptr(GString) marks = g_string_new(NULL);
    FOR_EACH_POINTER (const ExerciseResult, exercise, result->exercises) {
        Score score = exercise_score(exercise);
        g_string_append_c(marks, score.earned == score.possible ? '#' : '.');
    }
    Score score = result_score(result);
    g_autofree char *state = state_of(result);
    put(page, result_exit_status(result) == EXIT_CLEAN ? GREEN : NULL, "%-*s  %-*s  %3d/%-3d  %s", width,
        result->lab, EXERCISES_WIDTH, marks->str, score.earned, score.possible, state);
    put(page, NULL, "\n");
}

ExitStatus command_progress(const Options *options)
{
    g_autoptr(GPtrArray) labs = lab_list();
    int width = (int)strlen("Course");
    FOR_EACH_POINTER (const char, lab, labs)
        width = MAX(width, (int)strlen(lab));
    Page table = page_for(stdout);
    put(&table, BOLD, "%-*s  Exercises  Score", width, "Lab");
    put(&table, NULL, "\n");
    ExitStatus worst = EXIT_CLEAN;
    Score total = {0};
    FOR_EACH_POINTER (char, lab, labs) {
        g_autoptr(Result) result = result_new();
        g_autoptr(GPtrArray) operands = g_ptr_array_new();
        g_ptr_array_add(operands, lab);
        Options one_lab = *options;
        one_lab.operands = operands;
        ExitStatus status = judge_and_report(&one_lab, result);
        worst = MAX(worst, status);
        putchar('\n');
        put_row(&table, width, result);
        total.earned += result_score(result).earned;
        total.possible += result_score(result).possible;
    }
    put(&table, BOLD, "%-*s             %3d/%-3d", width, "Course", total.earned, total.possible);
    put(&table, NULL, "\n");
    page_print(&table, stdout);
    return worst;
}
