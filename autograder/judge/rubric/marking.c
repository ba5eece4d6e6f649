// An exercise is marked as a Check suite. Each line of its rubric is a test case, which has the line's test
// once for each scenario, and a checked fixture sets the scene.
#include "judge/rubric/marking.h"

#include "base/text.h"
#include "judge/rubric/lines.h"
#include "judge/rubric/scene.h"

#define INTERNAL_ERROR "internal error"

// The running test case.
typedef struct {
    int earlier_failures; // of the runner, before this case
    guint entered;        // scenarios so far
    guint known_findings; // when the test began the last of them
    size_t case_index;
    bool is_kits_fault;
} Progress;

// The exercise that is being marked. Check's fixtures take no arguments.
static struct Marking {
    const Scheme *scheme;
    uint32_t number;
    Words *words;
    GPtrArray *findings;
    GPtrArray *scenarios;
    GPtrArray *memory;
    SRunner *runner;
    Progress progress;
    const Scenario *lost_overlap;
} marking;

const Scheme *this_scheme(void)
{
    return marking.scheme;
}

const Exercise *this_exercise(void)
{
    if (marking.scheme->exercise == NULL)
        rubric_internal_error("the exercise has no table; begin it with rubric_begin()");
    return marking.scheme->exercise;
}

const Case *this_case(void)
{
    return case_at(this_exercise()->cases, marking.progress.case_index);
}

void rubric_internal_error(const char *problem, ...)
{
    char *text = TEXT_FORMAT(problem);
    g_ptr_array_add(marking.memory, text);
    marking.progress.is_kits_fault = true;
    ck_abort_msg(INTERNAL_ERROR ": %s", text);
    g_assert_not_reached();
}

// Another exercise's scenario has no such note.
static size_t noted_case(const Exercise *exercise)
{
    size_t index =
        *(const size_t *)noted(words_format(scene.words, CASE_NOTE, exercise->title), sizeof index);
    expect_sound(index < exercise->cases.count);
    return index;
}

static bool has_failed(void)
{
    return srunner_ntests_failed(marking.runner) > marking.progress.earlier_failures;
}

// Check runs no test whose set-up fails. So a case stops at its first failure, with the scene as it was then.
static void enter_scenario(void)
{
    ck_assert_msg(!has_failed(), "an earlier scenario has failed");
    marking.progress.known_findings = marking.findings->len;
    g_ptr_array_set_size(marking.memory, 0);
    scene = (Scene){.words = marking.words,
                    .replay = marking.words->replay,
                    .scenario = marking.scenarios->pdata[marking.progress.entered++],
                    .findings = marking.findings,
                    .memory = marking.memory};
    if (marking.scheme->exercise != NULL)
        marking.progress.case_index = noted_case(marking.scheme->exercise);
}

// Two lines may have one title, so a case is named by its place.
static const char *case_name(guint index)
{
    g_autofree char *name = g_strdup_printf("%u", index);
    return g_intern_string(name);
}

static Suite *suite_of_exercise(void)
{
    Suite *suite = suite_create(marking.scheme->title);
    for (guint i = 0; i < marking.scheme->lines->len; i++) {
        const Line *line = scheme_line(marking.scheme, i);
        TCase *tests = tcase_create(case_name(i));
        tcase_add_checked_fixture(tests, enter_scenario, NULL);
        for (guint j = 0; line->test != NULL && j < marking.scenarios->len; j++)
            tcase_add_loop_test(tests, line->test, line->number, line->number + 1);
        suite_add_tcase(suite, tests);
    }
    return suite;
}

static void begin_marking(const Rubric *rubric, uint32_t exercise, Words *words, GPtrArray *findings)
{
    marking = (struct Marking){.scheme = rubric_scheme(rubric, exercise),
                               .number = exercise,
                               .words = words,
                               .findings = findings,
                               .scenarios = g_ptr_array_new(),
                               .memory = g_ptr_array_new_with_free_func(g_free)};
    FOR_EACH (Scenario, scenario, words->replay->scenarios) {
        if (scenario->record->scenario.exercise == exercise && !scenario->record->scenario.is_reference)
            g_ptr_array_add(marking.scenarios, scenario);
    }
    marking.runner = srunner_create(suite_of_exercise());
    srunner_set_fork_status(marking.runner, CK_NOFORK);
}

static void end_marking(void)
{
    srunner_free(marking.runner);
    g_ptr_array_unref(marking.scenarios);
    g_ptr_array_unref(marking.memory);
}

typedef struct {
    char *message; // NULL if the test passes
    bool is_kits;
} Failure;

// A suite written for release 0.2.0 has only its message to say that a fault is its own.
static bool is_kits_fault(const char *message)
{
    return marking.progress.is_kits_fault ||
           (marking.scheme->exercise == NULL && g_str_has_prefix(message, INTERNAL_ERROR));
}

static Failure run_line(guint index)
{
    marking.progress = (Progress){.earlier_failures = srunner_ntests_failed(marking.runner)};
    srunner_run(marking.runner, marking.scheme->title, case_name(index), CK_SILENT);
    g_assert(has_failed() || marking.progress.entered == marking.scenarios->len);
    if (!has_failed())
        return (Failure){0};
    const Scenario *scenario = marking.scenarios->pdata[marking.progress.entered - 1];
    if (marking.lost_overlap == NULL &&
        (scene.asked_about_overlap || marking.findings->len > marking.progress.known_findings))
        marking.lost_overlap = scenario;
    g_autofree TestResult **failures = srunner_failures(marking.runner);
    const char *message = tr_msg(failures[marking.progress.earlier_failures]),
               *description = trace_name(marking.words->replay->trace, scenario->record);
    return (Failure){.message = description[0] == '\0' ? g_strdup(message)
                                                       : g_strdup_printf("%s (%s)", message, description),
                     .is_kits = is_kits_fault(message)};
}

// After these, what the program computes is a matter of luck.
static bool spoils_output(FindingKind kind)
{
    return finding_severity(kind) == SEVERITY_ERROR && kind != FINDING_API_ERROR &&
           kind != FINDING_CALL_IN_CALLBACK;
}

static bool costs_order_points(FindingKind kind)
{
    return finding_severity(kind) == SEVERITY_ERROR || kind == FINDING_UNPROMISED_WAIT;
}

static const Finding *first_finding(bool (*counts)(FindingKind kind))
{
    FOR_EACH_POINTER (const Finding, finding, marking.findings) {
        if (finding->exercise == marking.number && counts(finding->kind))
            return finding;
    }
    return NULL;
}

static Failure judge_order(void)
{
    const Finding *finding = first_finding(costs_order_points);
    if (finding == NULL)
        return (Failure){0};
    bool is_about_order = finding->kind != FINDING_API_ERROR && finding->kind != FINDING_OUT_OF_BOUNDS;
    return (Failure){.message =
                         g_strdup_printf("%ssee the %s below", is_about_order ? "" : "any error counts; ",
                                         finding_kind_name(finding->kind))};
}

static Failure judge(guint index)
{
    const Line *line = scheme_line(marking.scheme, index);
    if (line->test == NULL)
        return judge_order();
    const Finding *finding = line->role == TEST_OUTPUT ? first_finding(spoils_output) : NULL;
    if (finding == NULL)
        return run_line(index);
    return (Failure){.message = g_strdup_printf("with the %s below, it could be right only by luck",
                                                finding_kind_name(finding->kind))};
}

static void give_no_verdict(ExerciseResult *exercise, const char *reason)
{
    if (exercise->interruption.reason == NULL)
        exercise->interruption = (Interruption){.reason = g_strdup(reason), .is_kits = true, .recurs = true};
}

const Scenario *rubric_mark(const Rubric *rubric, Words *words, GPtrArray *findings, ExerciseResult *exercise)
{
    if (!replay_has_whole_exercise(words->replay, exercise->number)) {
        give_no_verdict(exercise, "the trace lacks some of this exercise");
        return NULL;
    }
    begin_marking(rubric, exercise->number, words, findings);
    const char *closed_gate = NULL;
    for (guint i = 0; i < exercise->tests->len; i++) {
        MarkedTest *test = exercise->tests->pdata[i];
        if (closed_gate != NULL) {
            test->message = g_strdup_printf("skipped until \"%s\" passes", closed_gate);
            continue;
        }
        Failure failure = judge(i);
        test->message = failure.message;
        test->status = failure.message == NULL ? TEST_PASSED : TEST_FAILED;
        if (failure.message != NULL && scheme_line(marking.scheme, i)->role == TEST_GATE)
            closed_gate = test->title;
        if (failure.is_kits)
            give_no_verdict(exercise, failure.message);
    }
    end_marking();
    return marking.lost_overlap;
}

bool rubric_reached_output(const Rubric *rubric, const ExerciseResult *exercise)
{
    bool reached = false;
    for (guint i = 0; i < exercise->tests->len; i++) {
        if (scheme_line(rubric_scheme(rubric, exercise->number), i)->role != TEST_OUTPUT)
            continue;
        if (((const MarkedTest *)exercise->tests->pdata[i])->status == TEST_SKIPPED)
            return false;
        reached = true;
    }
    return reached;
}

char *rubric_wrong_output(const Rubric *rubric, Words *words, uint32_t exercise)
{
    g_autoptr(GPtrArray) unwanted = findings_new();
    begin_marking(rubric, exercise, words, unwanted);
    char *message = NULL;
    for (guint i = 0; i < marking.scheme->lines->len && message == NULL; i++)
        if (scheme_line(marking.scheme, i)->role == TEST_OUTPUT)
            message = run_line(i).message;
    end_marking();
    return message;
}
