// Proves every lab from its two folders; docs/writing-a-lab.md says what they hold. LAB=3 picks one.
#include "tests/labs.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { FULL_MARKS = 100, MOST_FOR_A_SKELETON = 19, MOST_FOR_PREDICTIONS = 10, HINTS_EACH = 3 };

GPtrArray *labs_glob(const char *root, const char *pattern)
{
    g_autofree char *whole =
        g_strdup_printf("%s/lab%s-*%s", root, g_getenv("LAB") != NULL ? g_getenv("LAB") : "*", pattern);
    return kit_glob(whole);
}

char *lab_of(const char *path)
{
    const char *start = strchr(path, '/') + 1;
    return g_strndup(start, strcspn(start, "/"));
}

static guint count_variants(const char *lab, const char *pattern, int exercise)
{
    g_autofree char *whole = g_strdup_printf("solutions/%s/%s.cu", lab, pattern);
    g_autoptr(GPtrArray) paths = kit_glob(whole);
    guint count = 0;
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *source = kit_read(paths->pdata[i]), *number = kit_directive(source, "exercise");
        count += exercise == 0 || (number != NULL && strtol(number, NULL, 10) == exercise);
    }
    return count;
}

static char *check_exercise(const char *lab, int exercise, bool predicts, const char *hints)
{
    g_autofree char *pattern =
        g_strdup_printf("^## Exercise %d\\n(?:(?!^## ).)*^1\\. (?:(?!^## ).)*^2\\. (?:(?!^## ).)*^%d\\. ",
                        exercise, HINTS_EACH);
    if (!g_regex_match_simple(pattern, hints, G_REGEX_MULTILINE | G_REGEX_DOTALL, 0))
        return g_strdup_printf("%s: exercise %d needs three hints", lab, exercise);
    guint mistakes =
        count_variants(lab, "mistakes/*", exercise) - count_variants(lab, "mistakes/cheat-*", exercise);
    if (!predicts && (count_variants(lab, "answers/*", exercise) < 1 || mistakes < 2))
        return g_strdup_printf("%s: exercise %d needs another right answer and two mistakes", lab, exercise);
    return NULL;
}

// The solution's report lists the exercises.
static char *check_materials(const char *lab, const json_t *tests)
{
    g_autoptr(Outcome) files =
        kit_shell("cd labs/%s && grep -q TODO skeleton.cu && ls README.md hints.md solution/README.md", lab);
    if (files->status != 0 || count_variants(lab, "mistakes/cheat-*", 0) < 3)
        return outcome_problem(files, "%s lacks a file, a TODO or three cheats", lab);
    g_autofree char *hints_path = g_strdup_printf("labs/%s/hints.md", lab), *hints = kit_read(hints_path);
    json_int_t prediction_points = 0;
    int checked = 0; // the tests come by exercise
    for (size_t i = 0; i < json_array_size(tests); i++) {
        const json_t *test = json_array_get(tests, i);
        bool predicts = strstr(json_string_value(json_object_get(test, "name")), ". Predict") != NULL;
        prediction_points += predicts ? json_integer_value(json_object_get(test, "max_score")) : 0;
        int exercise = (int)json_integer_value(json_object_get(test, "exercise"));
        char *problem = exercise == checked ? NULL : check_exercise(lab, exercise, predicts, hints);
        checked = exercise;
        if (problem != NULL)
            return problem;
    }
    return prediction_points <= MOST_FOR_PREDICTIONS
               ? NULL
               : g_strdup_printf("%s gives too many points for predictions", lab);
}

static char *check_solution(gconstpointer folder)
{
    g_autofree char *lab = lab_of(folder);
    g_autoptr(Outcome) outcome = kit_run("grade", "%s --solution", lab);
    bool is_clean = json_array_size(json_object_get(outcome->report, "findings")) == 0 &&
                    !outcome_says(outcome, "warning");
    bool ran_there =
        g_strcmp0(json_string_value(json_object_get(outcome->report, "device")), suites_device()) == 0;
    if (outcome->status == 0 && outcome_score(outcome) == FULL_MARKS && is_clean && ran_there)
        return check_materials(lab, json_object_get(outcome->report, "tests"));
    return outcome_problem(outcome, "the solution must score 100, with no finding or warning");
}

START_TEST(solutions_score_in_full_and_each_exercise_has_its_materials)
{
    g_autoptr(GPtrArray) labs = labs_glob("labs", "");
    kit_check_all(labs, check_solution);
}
END_TEST

static char *check_skeleton(gconstpointer skeleton)
{
    g_autofree char *lab = lab_of(skeleton), *path = g_strdup_printf("solutions/%s/skeleton.expect", lab),
                    *text = kit_read(path);
    g_autoptr(Outcome) outcome = kit_run("grade", "%s %s", lab, (const char *)skeleton);
    if (outcome->status != 1 || outcome_score(outcome) > MOST_FOR_A_SKELETON || text[0] == '\0' ||
        outcome_says(outcome, "\npass ") || outcome_says(outcome, "warning #"))
        return outcome_problem(
            outcome, "the skeleton must compile cleanly, pass no exercise and score under 20, as %s says",
            path);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line != NULL; line++)
        if (!outcome_says(outcome, *line))
            return outcome_problem(outcome, "it does not say: %s", *line);
    return NULL;
}

START_TEST(skeletons_fail_for_the_intended_reasons)
{
    g_autoptr(GPtrArray) skeletons = labs_glob("labs", "/skeleton.cu");
    kit_check_all(skeletons, check_skeleton);
}
END_TEST

static char *check_variant(gconstpointer path)
{
    g_autofree char *lab = lab_of(path), *source = kit_read(path);
    g_autofree char *exercise = kit_directive(source, "exercise"), *score = kit_directive(source, "score"),
                    *expected = kit_directive(source, "expect");
    g_autoptr(Outcome) outcome = kit_run("grade", "%s %s --exercise %s", lab, (const char *)path,
                                         exercise != NULL ? exercise : "missing");
    if (strstr(path, "/answers/") != NULL)
        return outcome->status == 0 && outcome_count(outcome, "severity", "error") == 0
                   ? NULL
                   : outcome_problem(outcome, "a right answer must score in full");
    if (outcome->status != 1 || expected == NULL || score == NULL ||
        outcome_score(outcome) != strtol(score, NULL, 10))
        return outcome_problem(outcome,
                               "a mistake must get the score and the diagnosis that its comment gives");
    return kit_unmet_expectation(source, outcome);
}

START_TEST(other_answers_pass_and_mistakes_are_diagnosed)
{
    g_autoptr(GPtrArray) variants = labs_glob("solutions", "/{answers,mistakes}/*.cu");
    kit_check_all(variants, check_variant);
}
END_TEST

static char *without_layout(const char *code)
{
    g_autoptr(GRegex) layout = g_regex_new("//[^\\n]*|\\s", 0, 0, NULL);
    return g_regex_replace_literal(layout, code, -1, 0, "", 0, NULL);
}

// What students predict must be what the grader runs.
static char *check_snippets(gconstpointer folder)
{
    g_autofree char *handout_path = g_build_filename(folder, "README.md", NULL),
                    *handout = kit_read(handout_path);
    g_autofree char *code_path = g_build_filename(folder, "snippets.cu", NULL),
                    *source = text_of_file(code_path), *code = without_layout(source);
    g_autoptr(GRegex) snippet =
        g_regex_new("^// Snippet .*?(?=^// Snippet |^```)", G_REGEX_MULTILINE | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(snippet, handout, 0, &match) && code[0] != '\0')
        return g_strdup_printf("%s shows no snippet", handout_path);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *shown = g_match_info_fetch(match, 0), *bare = without_layout(shown);
        if (strstr(code, bare) == NULL)
            return g_strdup_printf("%s lacks this of the handout's:\n%s", code_path, shown);
    }
    return NULL;
}

START_TEST(handouts_show_the_snippets_that_are_run)
{
    g_autoptr(GPtrArray) labs = labs_glob("labs", "");
    kit_check_all(labs, check_snippets);
}
END_TEST

// With no GPU, the program is built and says that it needs one.
static char *check_timing(gconstpointer folder)
{
    g_autofree char *lab = lab_of(folder);
    g_autoptr(Outcome) outcome =
        kit_shell("%s" STREAMLAB " run %s --solution",
                  g_str_equal(suites_device(), "gpu") ? "" : "CUDA_VISIBLE_DEVICES=-1 ", lab);
    g_autofree char *timing = g_build_filename(folder, "timing.cu", NULL);
    if (!g_file_test(timing, G_FILE_TEST_EXISTS))
        return outcome->status == 0 && outcome_says(outcome, "has nothing to time")
                   ? NULL
                   : outcome_problem(outcome, "a lab with no timing.cu must say so");
    bool is_right = g_str_equal(suites_device(), "gpu")
                        ? outcome->status == 0 && outcome_says(outcome, " ms")
                        : outcome->status == 2 && outcome_says(outcome, "Timing needs a GPU");
    return is_right ? NULL : outcome_problem(outcome, "the timing program fails");
}

START_TEST(solutions_can_be_timed)
{
    g_autoptr(GPtrArray) labs = labs_glob("labs", "");
    kit_check_all(labs, check_timing);
}
END_TEST

// It grades two files of each lab, so that it stays quick.
KIT_SUITE_ON_BOTH(labs)
{
    tcase_add_test(tests, solutions_score_in_full_and_each_exercise_has_its_materials);
    tcase_add_test(tests, skeletons_fail_for_the_intended_reasons);
    tcase_add_test(tests, handouts_show_the_snippets_that_are_run);
}

KIT_SUITE_ON_BOTH(lab_variants)
{
    tcase_add_test(tests, other_answers_pass_and_mistakes_are_diagnosed);
}

KIT_SUITE_ON_BOTH(lab_timing)
{
    tcase_add_test(tests, solutions_can_be_timed);
}
