#include "tests/plan.h"

#include "base/text.h"
#include "tests/kit.h"

#include <stdlib.h>
#include <string.h>

#define PLAN "autograder/tests/plan.txt"

static GPtrArray *jobs, *chosen;

G_GNUC_NORETURN G_GNUC_PRINTF(1, 2) static void refuse(const char *format, ...)
{
    g_autofree char *message = TEXT_FORMAT(format);
    g_printerr("%s\n", message);
    _Exit(2);
}

void suites_register(const char *name, void (*add_tests)(TCase *tests))
{
    if (jobs == NULL)
        jobs = g_ptr_array_new();
    Job *job = g_new(Job, 1);
    *job = (Job){name, add_tests, .needs = g_ptr_array_new()};
    g_ptr_array_add(jobs, job);
}

bool job_uses_gpu(const Job *job)
{
    return g_str_has_prefix(job->name, "gpu_");
}

// ---- Reading the plan ----

static void add_word(Job *job, const char *word)
{
    g_autofree char *list = g_build_filename("scripts/needs", word, NULL);
    if (g_str_equal(word, "quick"))
        job->is_quick = true;
    else if (g_str_equal(word, "sanitized"))
        job->is_sanitized = true;
    else if (g_str_equal(word, "alone"))
        job->runs_alone = true;
    else if (g_file_test(list, G_FILE_TEST_IS_REGULAR))
        g_ptr_array_add(job->needs, g_strdup(word));
    else
        refuse(PLAN ": %s needs \"%s\", and there is no %s.", job->name, word, list);
}

// Each row moves its job to the end. So a suite with no row, which may be long, comes first.
static void add_row(const char *row)
{
    g_auto(GStrv) words = g_regex_split_simple("\\s+", row, 0, 0);
    guint index = 0;
    while (index < jobs->len && !g_str_equal(((Job *)jobs->pdata[index])->name, words[0]))
        index++;
    if (index == jobs->len)
        refuse(PLAN ": there is no suite %s.", words[0]);
    Job *job = g_ptr_array_remove_index(jobs, index);
    g_ptr_array_add(jobs, job);
    for (char **word = words + 1; *word != NULL; word++)
        add_word(job, *word);
}

static void read_plan(void)
{
    g_autofree char *plan = NULL;
    if (!g_file_get_contents(PLAN, &plan, NULL, NULL))
        refuse("There is no " PLAN " here. The tests run from the root of the checkout.");
    g_auto(GStrv) rows = g_strsplit(plan, "\n", -1);
    for (char **row = rows; *row != NULL; row++) {
        (*row)[strcspn(*row, "#")] = '\0';
        if (*g_strstrip(*row) != '\0')
            add_row(*row);
    }
}

// ---- Choosing ----

static bool matches(const char *pattern, const Job *job)
{
    return g_pattern_match_simple(pattern + (pattern[0] == '-'), job->name);
}

static int by_name(gconstpointer a, gconstpointer b)
{
    return strcmp((*(const Job *const *)a)->name, (*(const Job *const *)b)->name);
}

static void check_pattern(const char *pattern)
{
    for (guint i = 0; i < jobs->len; i++)
        if (matches(pattern, jobs->pdata[i]))
            return;
    g_ptr_array_sort(jobs, by_name);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < jobs->len; i++)
        g_string_append_printf(names, " %s", ((Job *)jobs->pdata[i])->name);
    refuse("No suite matches \"%s\". The suites are:%s", pattern, names->str);
}

static void check_lab(const char *lab)
{
    g_autoptr(GPtrArray) folders = kit_glob("labs/lab*-*");
    g_autoptr(GString) numbers = g_string_new(NULL);
    for (guint i = 0; i < folders->len; i++) {
        const char *start = (char *)folders->pdata[i] + strlen("labs/lab");
        g_autofree char *number = g_strndup(start, strcspn(start, "-"));
        if (g_str_equal(number, lab))
            return;
        g_string_append_printf(numbers, " %s", number);
    }
    refuse("There is no lab \"%s\". LAB takes one of:%s", lab, numbers->str);
}

// Naming a job overrides the quick tier. The other two are parts of a whole run, so they still narrow it.
static bool is_chosen(const Job *job, Tier tier, char **patterns)
{
    bool is_named = false, any_named = false;
    for (; *patterns != NULL; patterns++) {
        bool takes_away = (*patterns)[0] == '-';
        if (takes_away && matches(*patterns, job))
            return false;
        any_named |= !takes_away;
        is_named |= matches(*patterns, job);
    }
    if ((tier == TIER_SANITIZED && !job->is_sanitized) || (tier == TIER_SLOW && job->is_quick))
        return false;
    return any_named ? is_named : tier != TIER_QUICK || job->is_quick;
}

GPtrArray *plan_choose(Tier tier, char **patterns)
{
    read_plan();
    for (char **pattern = patterns; *pattern != NULL; pattern++)
        check_pattern(*pattern);
    if (g_strcmp0(g_getenv("LAB"), "") == 0)
        g_unsetenv("LAB");
    if (g_getenv("LAB") != NULL)
        check_lab(g_getenv("LAB"));
    chosen = g_ptr_array_new();
    for (guint i = 0; i < jobs->len; i++)
        if (is_chosen(jobs->pdata[i], tier, patterns))
            g_ptr_array_add(chosen, jobs->pdata[i]);
    return chosen;
}
