#include "judge/rubric/marking.h"

#include "judge/rubric/scene.h"

#include <dlfcn.h>

#define SUITE "rubric"
#define INTERNAL_ERROR "internal error"

typedef struct {
    uint32_t exercise;
    const char *title;
    int points;
    TestRole role;
    const TTest *test; // NULL for the order test
    int number;
} Item;

struct Rubric {
    GPtrArray *exercise_titles;
    GArray *items;
};

void rubric_exercise(Rubric *rubric, const char *title)
{
    g_ptr_array_add(rubric->exercise_titles, (gpointer)title);
}

void rubric_test(Rubric *rubric, int points, TestRole role, const char *title, const TTest *test)
{
    g_array_append_val(rubric->items, ((Item){rubric->exercise_titles->len, title, points, role, test, 0}));
}

void rubric_numbered_test(Rubric *rubric, int points, const char *title, const TTest *test, int number)
{
    rubric_test(rubric, points, TEST_PLAIN, title, test);
    g_array_index(rubric->items, Item, rubric->items->len - 1).number = number;
}

void rubric_order_test(Rubric *rubric, int points)
{
    rubric_test(rubric, points, TEST_PLAIN, "there is no ordering error", NULL);
}

Rubric *rubric_load(const char *path, char **error)
{
    void *library = dlopen(path, RTLD_NOW);
    void (*describe)(Rubric *) = library == NULL ? NULL : dlsym(library, "lab_rubric");
    if (describe == NULL) {
        *error = g_strdup_printf("the lab's tests do not load: %s. Run `make`.", dlerror());
        return NULL;
    }
    // Check reads these, and none may decide a score.
    static const char *const settings[] = {"CK_INCLUDE_TAGS",      "CK_EXCLUDE_TAGS",      "CK_LOG_FILE_NAME",
                                           "CK_XML_LOG_FILE_NAME", "CK_TAP_LOG_FILE_NAME", "CK_MAX_MSG_SIZE"};
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        g_unsetenv(settings[i]);
    Rubric *rubric = g_new(Rubric, 1);
    *rubric = (Rubric){g_ptr_array_new(), g_array_new(FALSE, FALSE, sizeof(Item))};
    describe(rubric);
    return rubric;
}

void rubric_free(Rubric *rubric)
{
    g_ptr_array_unref(rubric->exercise_titles);
    g_array_unref(rubric->items);
    g_free(rubric);
}

void rubric_outline(const Rubric *rubric, Result *result)
{
    g_ptr_array_set_size(result->exercises, 0);
    for (guint i = 0; i < rubric->exercise_titles->len; i++)
        result_add_exercise(result, rubric->exercise_titles->pdata[i]);
    for (guint i = 0; i < rubric->items->len; i++) {
        const Item *item = &g_array_index(rubric->items, Item, i);
        exercise_add_test(result->exercises->pdata[item->exercise - 1], item->title, item->points);
    }
}

// Runs a test on the current scene. Returns why it failed, or NULL.
static char *run_test(const Item *item)
{
    Suite *suite = suite_create(SUITE);
    TCase *tests = tcase_create(SUITE);
    tcase_add_loop_test(tests, item->test, item->number, item->number + 1);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_NOFORK);
    srunner_run(runner, SUITE, SUITE, CK_SILENT);
    g_autofree TestResult **results = srunner_results(runner);
    char *failure = tr_rtype(results[0]) == CK_PASS ? NULL : g_strdup(tr_msg(results[0]));
    srunner_free(runner);
    return failure;
}

// The marking of one exercise.
typedef struct {
    Words *words;
    GPtrArray *findings;
    const Scenario *lost_overlap;
} Marking;

static char *run_on_scenarios(const Item *item, Marking *marking)
{
    Words *words = marking->words;
    const GArray *scenarios = words->replay->scenarios;
    for (guint i = 0; i < scenarios->len; i++) {
        const Scenario *scenario = &g_array_index(scenarios, Scenario, i);
        if (scenario->record->scenario.exercise != item->exercise || scenario->record->scenario.is_reference)
            continue;
        g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
        scene = (Scene){words, words->replay, scenario, marking->findings, memory};
        guint known = marking->findings->len;
        g_autofree char *failure = run_test(item);
        if (failure != NULL && marking->lost_overlap == NULL &&
            (scene.asked_about_overlap || marking->findings->len > known))
            marking->lost_overlap = scenario;
        const char *description = trace_name(words->replay->trace, scenario->record);
        if (failure != NULL)
            return description[0] == '\0' ? g_steal_pointer(&failure)
                                          : g_strdup_printf("%s (%s)", failure, description);
    }
    return NULL;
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

static const char *first_finding(const GPtrArray *findings, uint32_t exercise,
                                 bool (*counts)(FindingKind kind))
{
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (finding->exercise == exercise && counts(finding->kind))
            return finding_kind_name(finding->kind);
    }
    return NULL;
}

static char *judge(const Item *item, Marking *marking)
{
    const GPtrArray *findings = marking->findings;
    if (item->test == NULL) {
        const char *kind = first_finding(findings, item->exercise, costs_order_points);
        return kind == NULL
                   ? NULL
                   : g_strdup_printf("%ssee the %s below",
                                     g_str_equal(kind, "api-error") || g_str_equal(kind, "out-of-bounds")
                                         ? "any error counts; "
                                         : "",
                                     kind);
    }
    const char *kind =
        item->role == TEST_OUTPUT ? first_finding(findings, item->exercise, spoils_output) : NULL;
    return kind == NULL ? run_on_scenarios(item, marking)
                        : g_strdup_printf("with the %s below, it could be right only by luck", kind);
}

const Scenario *rubric_mark(const Rubric *rubric, Words *words, GPtrArray *findings, ExerciseResult *exercise)
{
    if (!replay_has_whole_exercise(words->replay, exercise->number)) {
        exercise->interruption = (Interruption){
            .reason = g_strdup("the trace lacks some of this exercise"), .is_kits = true, .recurs = true};
        return NULL;
    }
    Marking marking = {words, findings};
    const char *closed_gate = NULL;
    for (guint i = 0, index = 0; i < rubric->items->len; i++) {
        const Item *item = &g_array_index(rubric->items, Item, i);
        if (item->exercise != exercise->number)
            continue;
        MarkedTest *test = exercise->tests->pdata[index++];
        if (closed_gate != NULL) {
            test->message = g_strdup_printf("skipped until \"%s\" passes", closed_gate);
            continue;
        }
        test->message = judge(item, &marking);
        test->status = test->message == NULL ? TEST_PASSED : TEST_FAILED;
        if (test->message != NULL && item->role == TEST_GATE)
            closed_gate = item->title;
        if (test->message != NULL && g_str_has_prefix(test->message, INTERNAL_ERROR) &&
            exercise->interruption.reason == NULL)
            exercise->interruption =
                (Interruption){.reason = g_strdup(test->message), .is_kits = true, .recurs = true};
    }
    return marking.lost_overlap;
}

bool rubric_reached_output(const Rubric *rubric, const ExerciseResult *exercise)
{
    bool reached = false;
    for (guint i = 0, index = 0; i < rubric->items->len; i++) {
        const Item *item = &g_array_index(rubric->items, Item, i);
        const MarkedTest *test = item->exercise == exercise->number ? exercise->tests->pdata[index++] : NULL;
        if (test != NULL && item->role == TEST_OUTPUT && test->status == TEST_SKIPPED)
            return false;
        reached |= test != NULL && item->role == TEST_OUTPUT;
    }
    return reached;
}

char *rubric_wrong_output(const Rubric *rubric, Words *words, uint32_t exercise)
{
    g_autoptr(GPtrArray) unwanted = findings_new();
    char *failure = NULL;
    for (guint i = 0; i < rubric->items->len && failure == NULL; i++) {
        const Item *item = &g_array_index(rubric->items, Item, i);
        if (item->exercise == exercise && item->role == TEST_OUTPUT)
            failure = run_on_scenarios(item, &(Marking){words, unwanted});
    }
    return failure;
}
