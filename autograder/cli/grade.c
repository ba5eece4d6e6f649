// streamlab grade: runs a lab's exercises on one file, and marks them.
//
// One process runs all the exercises. If it stops, another takes over, so no mistake costs points elsewhere.
#include "analysis/analysis.h"
#include "base/text.h"
#include "cli/labs.h"
#include "rubric/marking.h"
#include "run/kit_paths.h"

#include <string.h>

enum { SEED = 1, PRINTED_LINES = 10, PRINTED_BYTES = 1000 };

typedef struct {
    Workspace *workspace;
    Rubric *rubric;
    Sources *sources;
    RunOptions options;
    Result *result;
} Grading;

static ExerciseResult *exercise_numbered(const Grading *grading, uint32_t number)
{
    return grading->result->exercises->pdata[number - 1];
}

// The start of what an exercise printed, or NULL.
static char *printed_by(GMappedFile *output, const Trace *trace, uint32_t exercise)
{
    size_t size = output == NULL ? 0 : g_mapped_file_get_length(output), start = size, end = size;
    for (uint32_t i = trace_count(trace, RECORD_SCENARIO); i > 0; i--) {
        const Record *scenario = trace_get(trace, RECORD_SCENARIO, i);
        if (scenario->scenario.exercise >= exercise)
            *(scenario->scenario.exercise == exercise ? &start : &end) =
                MIN(size, scenario->scenario.output_offset);
    }
    if (start >= end)
        return NULL;
    g_autofree char *text =
        text_printable(g_mapped_file_get_contents(output) + start, (gssize)MIN(end - start, PRINTED_BYTES));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", PRINTED_LINES + 1);
    if (g_strv_length(lines) > PRINTED_LINES)
        g_strlcpy(lines[PRINTED_LINES], "...", strlen(lines[PRINTED_LINES]) + 1);
    return g_strjoinv("\n", lines);
}

// The exercise in which the run stopped: 0 if before any, and one past the last if it finished.
static uint32_t stopped_in(const Grading *grading, const Run *run)
{
    uint32_t count = grading->result->exercises->len;
    if (run->stop == STOP_FINISHED)
        return count + 1;
    const Record *scenario = trace_last(run->trace, RECORD_SCENARIO);
    uint32_t number = run->last != NULL  ? run->last->stop.exercise
                      : scenario != NULL ? scenario->scenario.exercise
                                         : 0;
    return run->stop == STOP_GPU_FAILED || run->stop == STOP_NOT_BUILT ||
                   number < grading->options.first_exercise || number > count
               ? 0
               : number;
}

static void blame_exercise(const Run *run, Words *words, ExerciseResult *exercise)
{
    exercise->interruption = interruption_of(run, words);
    const Record *scenario = trace_last(run->trace, RECORD_SCENARIO);
    if (scenario != NULL && trace_name(run->trace, scenario)[0] != '\0' && run->last != NULL &&
        run->last->site != 0)
        exercise->interruption.scenario = g_strdup(trace_name(run->trace, scenario));
}

// Marks what the run completed. Returns the exercise at which the next run starts.
static uint32_t mark_run(Grading *grading, const Run *run)
{
    Result *result = grading->result;
    g_autoptr(Replay) replay = replay_new(run->trace);
    g_autoptr(Words) words = words_new(replay, grading->sources);
    uint32_t first = grading->options.first_exercise, stopped = stopped_in(grading, run);
    note_backend(run, result);
    if (stopped == 0) {
        result->interruption = interruption_of(run, words);
        return UINT32_MAX;
    }
    // An exercise that stops after others ran gets a second chance in a fresh process: they may have done the
    // damage.
    uint32_t next = stopped == first ? stopped + 1 : stopped;
    g_autoptr(GPtrArray) findings = analysis_find_mistakes(words);
    g_autofree char *output_path = workspace_path(grading->workspace, RUNNER_OUTPUT);
    g_autoptr(GMappedFile) output = g_mapped_file_new(output_path, FALSE, NULL);
    for (uint32_t number = first; number < next; number++) {
        ExerciseResult *exercise = exercise_numbered(grading, number);
        exercise->printed = printed_by(output, run->trace, number);
        if (number == stopped)
            blame_exercise(run, words, exercise);
        else
            rubric_mark(grading->rubric, words, findings, exercise);
    }
    move_findings(findings, result->findings, next);
    return next;
}

static void run_exercises(Grading *grading, Runner *runner)
{
    for (;;) {
        g_auto(Run) run = runner_finish(grading->workspace, runner);
        if (fall_back_to_simulator(&run, &grading->options, grading->result)) {
            rubric_outline(grading->rubric, grading->result);
            g_ptr_array_set_size(grading->result->findings, 0);
            grading->options.first_exercise = 1;
        } else {
            grading->options.first_exercise = mark_run(grading, &run);
        }
        if (grading->options.first_exercise > grading->result->exercises->len)
            return;
        if (!grading->result->on_gpu && grading->options.device == DEVICE_AUTO)
            grading->options.device = DEVICE_SIM;
        *runner = runner_start(grading->workspace, &grading->options);
    }
}

// The student's file sees the course's own headers, wherever it lies.
static bool build_lab(Grading *grading, const char *file)
{
    g_autofree char *lab_folder = kit_source_path("labs", grading->result->lab, NULL),
                    *kernels = kit_source_path("kernels", NULL);
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    g_ptr_array_add(files, (gpointer)file);
    g_ptr_array_add(folders, lab_folder);
    g_ptr_array_add(folders, kernels);
    BuildRequest request = {files, folders, .standard = "c++14", .is_lab = true}; // it halves nvcc's time
    return build_into_result(grading->workspace, &request, grading->sources, grading->result);
}

static void grade_file(Rubric *rubric, const char *file, const Options *options, Result *result)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Workspace) workspace = workspace_new(&error);
    if (workspace == NULL) {
        give_up(result, "%s", error->message);
        return;
    }
    g_autoptr(Sources) sources = sources_new(true);
    g_autofree char *scenarios = kit_library_path(result->lab, "scenarios.so");
    const char *argv[] = {result->lab, NULL};
    Grading grading = {workspace, rubric, sources, {options->device, 1, scenarios, 1, SEED, argv}, result};
    if (options->command == COMMAND_COMPILE) {
        build_lab(&grading, file);
        return;
    }
    g_auto(Runner) runner = runner_start(workspace, &grading.options);
    if (build_lab(&grading, file))
        run_exercises(&grading, &runner);
}

void command_grade(const Options *options, Result *result)
{
    char *lab = lab_find(options->operands->pdata[0], result);
    if (lab == NULL)
        return;
    result->lab = lab;
    result->seed = SEED;
    g_autofree char *suite = kit_library_path(lab, "suite.so"), *problem = NULL;
    g_autoptr(Rubric) rubric = rubric_load(suite, &problem);
    if (rubric == NULL) {
        give_up(result, "%s", problem);
        return;
    }
    rubric_outline(rubric, result);
    g_autofree char *file = lab_file(lab, options, result);
    if (file != NULL) {
        result->file = text_short_path(file);
        grade_file(rubric, file, options, result);
    }
}
