// Every program takes the same number of lines, so a finding's line tells its program and its step.
#include "tests/property_batch.h"

#include "tests/property_generator.h"

#include <check.h>
#include <glib/gstdio.h>
#include <jansson.h>
#include <string.h>

enum { FIRST_STEP_LINE = 3, LINES_PER_PROGRAM = MAX_STEPS + 2 };

// The kit tells apart only so many pairs of lines for each kind of finding.
enum { MAX_HAZARDS_OF_A_KIND = 190 };

static void print_program(const Trial *trial, GString *text)
{
    g_string_append_printf(text, "static void seed_%u() { BEGIN();\n", trial->seed);
    for (int i = 0; i < MAX_STEPS; i++) {
        if (i < trial->program.count)
            step_print(&trial->program.steps[i], text);
        g_string_append_c(text, '\n');
    }
    g_string_append(text, "finish(); }\n");
}

static void write_source(const GArray *trials, const char *path)
{
    g_autoptr(GString) text = g_string_new("#include \"prelude.cuh\"\n");
    for (guint i = 0; i < trials->len; i++)
        print_program(&g_array_index(trials, Trial, i), text);
    g_string_append(text, "int main() { set_up();\n");
    for (guint i = 0; i < trials->len; i++)
        g_string_append_printf(text, "seed_%u();\n", g_array_index(trials, Trial, i).seed);
    g_string_append(text, "}\n");
    ck_assert(g_file_set_contents(path, text->str, (gssize)text->len, NULL));
}

static json_t *run_check(const char *source, const char *report_path)
{
    const char *command = KIT_BUILD "/bin/streamlab";
    const char *argv[] = {command,      "check",  source,      "-Iautograder/tests/property",
                          "-std=c++14", "--json", report_path, "--device",
                          "sim",        NULL};
    ck_assert_msg(g_spawn_sync(NULL, (char **)argv, NULL,
                               G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, NULL,
                               NULL, NULL, NULL),
                  "%s does not run", command);
    json_t *report = json_load_file(report_path, 0, NULL);
    const json_t *status = json_object_get(report, "program_status");
    ck_assert_msg(json_is_integer(status) && json_is_null(json_object_get(report, "stopped")),
                  "no verdict on %s: see %s", source, report_path);
    return report;
}

static HazardKind hazard_named(const char *name)
{
    static const char *const names[HAZARD_KIND_COUNT] = {"race", "use-after-free", "unpromised-wait"};
    HazardKind kind = 0;
    while (kind < HAZARD_KIND_COUNT && strcmp(name, names[kind]) != 0)
        kind++;
    return kind;
}

// Counted from the first step of the first program. Negative for a place outside the programs.
static int line_of(const json_t *finding, size_t index)
{
    const json_t *location = json_array_get(json_object_get(finding, "locations"), index);
    const char *file = json_string_value(json_object_get(location, "file"));
    if (file == NULL || !g_str_has_suffix(file, ".cu"))
        return -1;
    return (int)json_integer_value(json_object_get(location, "line")) - FIRST_STEP_LINE;
}

static void note_listed_steps(Trial *trial, const json_t *finding, int first_line)
{
    size_t count = json_array_size(json_object_get(finding, "locations"));
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < count; j++) {
            int a = line_of(finding, i) - first_line;
            int b = line_of(finding, j) - first_line;
            if (MIN(a, b) >= 0 && MAX(a, b) < MAX_STEPS)
                trial->listed.has[a][b] = true;
        }
    }
}

static void note_finding(GArray *trials, const json_t *finding)
{
    const char *name = json_string_value(json_object_get(finding, "kind"));
    const char *text = json_string_value(json_object_get(finding, "text"));
    if (strcmp(name, "lost-overlap") == 0 || strcmp(name, "unrecorded-event") == 0)
        return;
    int first = MIN(line_of(finding, 0), line_of(finding, 1));
    int second = MAX(line_of(finding, 0), line_of(finding, 1));
    guint index = second / LINES_PER_PROGRAM;
    ck_assert_msg(second >= 0 && index < trials->len, "a finding outside the programs:\n%s", text);
    Trial *trial = &g_array_index(trials, Trial, index);
    first -= index * LINES_PER_PROGRAM;
    second -= index * LINES_PER_PROGRAM;
    HazardKind kind = hazard_named(name);
    if (kind == HAZARD_KIND_COUNT || first < 0 || second >= trial->program.count) {
        g_free(trial->stray_finding);
        trial->stray_finding = g_strdup(text);
        return;
    }
    trial->reported.between[kind][first][second] = true;
    trial->reported.counts[kind]++;
    note_listed_steps(trial, finding, (int)index * LINES_PER_PROGRAM);
}

static void clear_trial(void *trial)
{
    g_free(((Trial *)trial)->stray_finding);
}

static GArray *generate_trials(guint32 first_seed, guint max_count)
{
    GArray *trials = g_array_new(FALSE, FALSE, sizeof(Trial));
    g_array_set_clear_func(trials, clear_trial);
    int hazards[HAZARD_KIND_COUNT] = {0};
    for (guint32 seed = first_seed; trials->len < max_count; seed++) {
        Trial trial = {seed, generate_program(seed)};
        Verdict verdict = oracle_judge(&trial.program);
        for (HazardKind kind = 0; kind < HAZARD_KIND_COUNT; kind++) {
            hazards[kind] += verdict.counts[kind];
            if (hazards[kind] > MAX_HAZARDS_OF_A_KIND && trials->len > 0)
                return trials;
        }
        g_array_append_val(trials, trial);
    }
    return trials;
}

GArray *batch_check(guint32 first_seed, guint max_count)
{
    GArray *trials = generate_trials(first_seed, max_count);
    g_autofree char *folder = g_dir_make_tmp("streamlab-property-XXXXXX", NULL);
    ck_assert_ptr_nonnull(folder);
    g_autofree char *source = g_build_filename(folder, "programs.cu", NULL);
    g_autofree char *report_path = g_build_filename(folder, "report.json", NULL);
    write_source(trials, source);
    json_auto_t *report = run_check(source, report_path);
    const json_t *findings = json_object_get(report, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++)
        note_finding(trials, json_array_get(findings, i));
    ck_assert(g_remove(source) == 0 && g_remove(report_path) == 0 && g_rmdir(folder) == 0);
    return trials;
}
