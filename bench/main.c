// The benchmark that `make bench` runs. Its arguments name rows; with none it runs those meant for this
// machine. $SEED repeats a run's inputs, and $RUNS sets the number of runs.
#include "measure.h"
#include "rows.h"
#include "table.h"

#include <stdlib.h>

// What a row needs: a command that must succeed, and what is missing if it does not.
typedef struct {
    const char *probe;
    const char *missing;
} Need;

#define GPU_NAME                                                                                             \
    "$STREAMLAB check " SMALL_PROGRAM " --device gpu --json $WORK/gpu.json >&2; "                            \
    "sed -n 's/.*\"device_name\": *\"\\([^\"]*\\)\".*/\\1/p' $WORK/gpu.json"

static const Need GPU = {"[ -n \"$GPU\" ]", "there is no usable GPU"},
                  SANITIZER = {"command -v compute-sanitizer", "compute-sanitizer is not installed"},
                  SANDBOX = {"$STREAMLAB grade 3 --solution --device sim --sandbox bubblewrap",
                             "bubblewrap does not work"},
                  TWO_CORES = {"[ $(nproc) -ge 2 ]", "there is only one core"},
                  TASKSET = {"command -v taskset", "taskset is not installed"},
                  PANDOC = {"PATH=$PATH:.deps/env/bin command -v pandoc", "Pandoc is not installed"};

enum { MAX_NEEDS = 3 };

typedef struct {
    const char *name;
    const char *work;
    bool (*run)(void);
    const Need *needs[MAX_NEEDS];
    bool is_for_no_gpu; // beside a GPU it runs only if named
} Row;

static const Row ROWS[] = {
    {"grade-gpu", "From an edit to a verdict, on a GPU", row_grade_on_gpu, {&GPU, &SANITIZER}},
    {"grade-sim", "From an edit to a verdict, with no GPU", row_grade_in_simulator, .is_for_no_gpu = true},
    {"floors", "What no verdict can beat", row_floors},
    {"batch-loop", "`batch` against a loop", row_batch_against_loop, {&GPU, &SANITIZER, &SANDBOX}},
    {"batch-cores",
     "`batch` on 2 cores against 1",
     row_batch_on_two_cores,
     {&TWO_CORES, &TASKSET, &SANDBOX},
     true},
    {"recording", "A pipeline while it is recorded", row_recording, {&GPU}},
    {"kernels", "Simulated kernels", row_kernels, {&TASKSET}},
    {"operations", "A million operations", row_operations},
    {"large", "`check` of large programs", row_large_check},
    {"views", "Timelines, reports and hints", row_views},
    {"first-make", "The first `make`", row_first_make},
    {"slides", "`make slides`", row_slides, {&PANDOC}},
};

static bool are_rows(char **names)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(ROWS); i++)
        g_ptr_array_add(known, (gpointer)ROWS[i].name);
    g_ptr_array_add(known, NULL);
    for (; *names != NULL; names++) {
        if (!g_strv_contains((const char *const *)known->pdata, *names)) {
            g_autofree char *list = g_strjoinv(" ", (char **)known->pdata);
            g_printerr("There is no row \"%s\". The rows are: %s\n", *names, list);
            return false;
        }
    }
    return true;
}

// Leaves `value` alone if the variable is not set.
static bool read_number(const char *variable, guint64 least, guint64 most, guint64 *value)
{
    const char *text = g_getenv(variable);
    if (text == NULL || text[0] == '\0' || g_ascii_string_to_unsigned(text, 10, least, most, value, NULL))
        return true;
    g_printerr("%s must be a number from %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT ".\n", variable, least,
               most);
    return false;
}

static void describe_machine(const char *gpu, guint64 seed)
{
    g_autofree char *machine =
        ask_shell("echo \"$(nproc) cores ($(sed -n 's/^model name.*: //p' /proc/cpuinfo | head -n 1)), \\\n"
                  "CUDA $($CUDA_CC --version | sed -n 's/.*release \\([0-9.]*\\).*/\\1/p'), gcc $($HOST_CC "
                  "-dumpfullversion). \\\n"
                  "Load at the start: $(cut -d ' ' -f 1 /proc/loadavg).\"");
    g_print("%s; %s SEED=%" G_GUINT64_FORMAT ".\n\n", gpu != NULL ? gpu : "No GPU", machine, seed);
}

static const char *reason_to_skip(const Row *row, bool is_named, bool has_gpu)
{
    if (row->is_for_no_gpu && has_gpu && !is_named)
        return "it is for a machine with no GPU, and ROWS does not name it";
    for (int i = 0; i < MAX_NEEDS && row->needs[i] != NULL; i++) {
        g_autofree char *answer = ask_shell(row->needs[i]->probe);
        if (answer == NULL)
            return row->needs[i]->missing;
    }
    return NULL;
}

// False if a command failed. A missed target is a result, and no failure.
static bool run_row(const Row *row, bool is_named, bool has_gpu)
{
    table_enter_row(row->name);
    const char *reason = reason_to_skip(row, is_named, has_gpu);
    if (reason == NULL && row->run())
        return true;
    g_autofree char *remark =
        reason != NULL ? g_strconcat("skipped: ", reason, NULL) : g_strdup("**failed**");
    table_add_remark(row->work, remark);
    return reason != NULL;
}

int main(int argc, char **argv)
{
    enum { MAX_SEED = 1000000 };
    guint64 seed = g_random_int_range(0, MAX_SEED), runs = 0;
    if (g_getenv("WORK") == NULL) {
        g_printerr("This program is run by `make bench`.\n");
        return EXIT_FAILURE;
    }
    if (!are_rows(argv + 1) || !read_number("SEED", 0, MAX_SEED, &seed) ||
        !read_number("RUNS", 1, MAX_RUNS, &runs))
        return EXIT_FAILURE;
    measure_init(seed, (int)runs);
    gint64 start = g_get_monotonic_time();
    g_autofree char *gpu = ask_shell(GPU_NAME);
    g_setenv("GPU", gpu != NULL ? gpu : "", TRUE);
    describe_machine(gpu, seed);

    table_begin();
    bool all_ran = true;
    for (size_t i = 0; i < G_N_ELEMENTS(ROWS); i++) {
        bool is_named = g_strv_contains((const char *const *)argv + 1, ROWS[i].name);
        if (is_named || argc == 1)
            all_ran &= run_row(&ROWS[i], is_named, gpu != NULL);
    }
    g_print("\nThe whole run took %.0f s.\n", (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
    return all_ran ? EXIT_SUCCESS : EXIT_FAILURE;
}
