// Is the grading fair? Spoils each solution in one place at a time. Every mutant must lose points, or be
// listed in the solution's mutants.tsv with the reason why it is still right.
#include "tests/labs.h"

#include <stdatomic.h>
#include <string.h>

#define SYNCHRONISING                                                                                        \
    "cuda(StreamWaitEvent|EventRecord|(Stream|Event|Device)Synchronize|(Stream|Event)Query)|pthread_join|"   \
    "sem_wait"
#define STREAM_FIRST "cuda(StreamWaitEvent|LaunchHostFunc|StreamAddCallback)"
#define STREAM_LAST "cuda\\w+Async|cudaEventRecord|cudaGraphLaunch"
#define LAUNCH "\\w+<<<.*?>>>"
#define ARGUMENTS "(?<arguments>\\((?:[^()]++|(?&arguments))*\\))"

typedef struct {
    const char *lab;
    char *key; // kind, function and call, as in mutants.tsv
    char *source;
    bool excused;
    atomic_bool survived;
} Mutant;

static void free_mutant(gpointer data)
{
    Mutant *mutant = data;
    g_free(mutant->key);
    g_free(mutant->source);
    g_free(mutant);
}

static char *replace(const char *pattern, const char *text, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_DOTALL, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}

static bool is_call_of(const char *names, const char *call)
{
    g_autofree char *pattern = g_strdup_printf("^(%s)\\(", names);
    return g_regex_match_simple(pattern, call, G_REGEX_DOTALL, 0);
}

static char *in_default_stream(const char *call)
{
    if (is_call_of(LAUNCH, call))
        return replace("(<<<(?:[^,]+,){3})[^,]+?>>>", call, "\\1 0>>>");
    return is_call_of(STREAM_FIRST, call) ? replace("^(\\w+\\()[^,]+", call, "\\g<1>0")
                                          : replace(",[^,]+$", call, ", 0)");
}

static void add_mutant(GPtrArray *mutants, const char *lab, const char *kind, const GMatchInfo *match,
                       char *replacement)
{
    const char *source = g_match_info_get_string(match);
    int start, end;
    g_match_info_fetch_pos(match, 0, &start, &end);
    g_autofree char *before = g_strndup(source, start), *call = g_match_info_fetch(match, 0),
                    *new_call = replacement;
    g_autofree char *function = replace("^.*\\n\\w[^\\n(]*?(\\w+)\\(.*$", before, "\\1"),
                    *one_line = replace("\\s+", call, " ");
    if (strcmp(call, new_call) == 0 || strstr(strrchr(before, '\n'), "//") != NULL)
        return;
    Mutant *mutant = g_new(Mutant, 1);
    *mutant = (Mutant){lab, g_strjoin("\t", kind, function, one_line, NULL),
                       g_strconcat(before, new_call, source + end, NULL)};
    g_ptr_array_add(mutants, mutant);
}

static GPtrArray *mutants_of(const char *lab, const char *source)
{
    GPtrArray *mutants = g_ptr_array_new_with_free_func(free_mutant);
    g_autoptr(GRegex) calls = g_regex_new("\\b(" LAUNCH "|" SYNCHRONISING "|" STREAM_FIRST "|" STREAM_LAST
                                          "|cudaMem(cpy|set)\\w*)" ARGUMENTS,
                                          G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(calls, source, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *call = g_match_info_fetch(match, 0);
        bool has_stream = is_call_of(LAUNCH "|" STREAM_FIRST "|" STREAM_LAST, call);
        if (is_call_of(SYNCHRONISING, call))
            add_mutant(mutants, lab, "delete", match, g_strdup("cudaSuccess"));
        if (has_stream)
            add_mutant(mutants, lab, "default-stream", match, in_default_stream(call));
        if (has_stream || !is_call_of(SYNCHRONISING, call))
            add_mutant(mutants, lab, "device-wait", match,
                       g_strdup_printf("(%s, cudaDeviceSynchronize())", call));
    }
    return mutants;
}

static char *check_mutant(gconstpointer item)
{
    static atomic_int count;
    Mutant *mutant = (Mutant *)item;
    g_autofree char *name = g_strdup_printf("mutant-%d.cu", count++), *path = kit_write(name, mutant->source);
    g_autoptr(Outcome) outcome = kit_run("grade", "%s %s", mutant->lab, path);
    if (outcome->status > 1 || outcome_says(outcome, "does not compile"))
        return outcome_problem(outcome, "this mutant of %s gets no verdict: %s", mutant->lab, mutant->key);
    mutant->survived = outcome->status == 0;
    return mutant->survived && !mutant->excused
               ? g_strdup_printf("%s: full marks for\n%s\t", mutant->lab, mutant->key)
               : NULL;
}

// A row is a mutant's key, a tab and the reason.
static bool is_row_of(const char *row, const Mutant *mutant)
{
    size_t length = strlen(mutant->key);
    return strncmp(row, mutant->key, length) == 0 && row[length] == '\t' && row[length + 1] != '\0';
}

static void check_lab(const char *solution)
{
    g_autofree char *lab = lab_of(solution), *source = kit_read(solution);
    g_autofree char *list_path = g_strdup_printf("solutions/%s/mutants.tsv", lab),
                    *list = kit_read(list_path);
    g_auto(GStrv) rows = g_strsplit(g_strchomp(list), "\n", -1);
    g_autoptr(GPtrArray) mutants = mutants_of(lab, source);
    for (char **row = rows; *row != NULL; row++)
        for (guint i = 0; i < mutants->len; i++)
            ((Mutant *)mutants->pdata[i])->excused |= is_row_of(*row, mutants->pdata[i]);
    kit_check_all(mutants, check_mutant);
    for (char **row = rows; *row != NULL; row++) {
        bool is_needed = false;
        for (guint i = 0; i < mutants->len; i++)
            is_needed |= ((Mutant *)mutants->pdata[i])->survived && is_row_of(*row, mutants->pdata[i]);
        ck_assert_msg(is_needed, "%s excuses a mutant that loses points or does not exist: %s", list_path,
                      *row);
    }
    g_print("%s: %u mutants, %u rows excused\n", lab, mutants->len, g_strv_length(rows));
}

START_TEST(every_mutant_loses_points_or_is_still_right)
{
    g_autoptr(GPtrArray) solutions = labs_glob("solutions", "/lab*.cu");
    check_lab(solutions->pdata[_i]);
}
END_TEST

KIT_SUITE_ON_BOTH(mutants)
{
    g_autoptr(GPtrArray) solutions = labs_glob("solutions", "/lab*.cu");
    tcase_add_loop_test(tests, every_mutant_loses_points_or_is_still_right, 0, (int)solutions->len);
}
