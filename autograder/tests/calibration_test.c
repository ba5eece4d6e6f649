// Holds the model to what an H100 took for each row of `make labN run SOLUTION=1`. SHOW=1 prints both.
#include "tests/labs.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define FOLDER "autograder/tests/calibration/"
#define TOLERANCE 0.15

enum { LAB, DESCRIPTION, MEASURED_MS, HOST_WORK_MS, COLUMNS };

// The time from the end of each opening mark to the start of its closing one.
static GArray *modelled_rows(const json_t *trace)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(double));
    size_t index;
    const json_t *event;
    double opened_us = -1;
    json_array_foreach(json_object_get(trace, "traceEvents"), index, event)
    {
        if (json_object_get(event, "dur") == NULL ||
            !g_str_equal(json_string_value(json_object_get(event, "name")), "row_mark"))
            continue;
        double start_us = json_number_value(json_object_get(event, "ts")), ms = (start_us - opened_us) / 1e3;
        if (opened_us >= 0)
            g_array_append_val(rows, ms);
        opened_us = opened_us >= 0 ? -1 : start_us + json_number_value(json_object_get(event, "dur"));
    }
    return rows;
}

static char *compare(const char *number, const GArray *modelled)
{
    g_autofree char *table = kit_read(FOLDER "h100.tsv");
    g_auto(GStrv) lines = g_strsplit(g_strchomp(table), "\n", -1);
    g_autoptr(GString) problems = g_string_new(NULL);
    guint count = 0;
    for (char **line = lines; *line != NULL; line++) {
        g_auto(GStrv) row = g_strsplit(*line, "\t", COLUMNS);
        if (!g_str_equal(row[LAB], number) || count++ >= modelled->len)
            continue;
        double measured = g_ascii_strtod(row[MEASURED_MS], NULL);
        double ms = g_array_index(modelled, double, count - 1) + g_ascii_strtod(row[HOST_WORK_MS], NULL);
        g_autofree char *text =
            g_strdup_printf("lab %s, %s: modelled %.2f ms, measured %.2f ms (%+.0f%%)\n", number,
                            row[DESCRIPTION], ms, measured, 100 * (ms / measured - 1));
        if (g_getenv("SHOW") != NULL)
            fputs(text, stderr);
        if (!(fabs(ms / measured - 1) <= TOLERANCE))
            g_string_append(problems, text);
    }
    if (count != modelled->len || count == 0)
        g_string_append_printf(problems, "lab %s has %u rows, and the table %u\n", number, modelled->len,
                               count);
    return problems->len == 0 ? NULL : g_strdup(problems->str);
}

static char *check_lab(gconstpointer folder)
{
    g_autofree char *lab = lab_of(folder),
                    *number = g_strndup(lab + strlen("lab"), strcspn(lab + strlen("lab"), "-"));
    g_autofree char *path = g_strdup_printf("%s/%s.json", kit_folder(), lab);
    g_autoptr(Outcome) outcome = kit_run(
        "check",
        FOLDER "lab.cu --gpus 1 -I . -I labs -I kernels -I labs/%s -DMODELLED "
               "'-DLAB_SOLUTION=<solutions/%s/lab%s.cu>' '-DLAB_TIMING=<labs/%s/timing.cu>' --perfetto %s",
        lab, lab, number, lab, path);
    if (!outcome_is_success(outcome))
        return outcome_problem(outcome, "the timing program must be clean, and get right results");
    json_t *trace = json_load_file(path, 0, NULL);
    g_autoptr(GArray) modelled = modelled_rows(trace);
    json_decref(trace);
    return compare(number, modelled);
}

// A lab that has not been measured has no rows to hold.
START_TEST(the_model_is_within_15_percent_of_an_h100)
{
    g_autofree char *table = kit_read(FOLDER "h100.tsv");
    g_autoptr(GPtrArray) labs = labs_glob("labs", "");
    for (guint i = labs->len; i-- > 0;) {
        g_autofree char *row_start = g_strdup_printf(
            "\n%d\t", (int)g_ascii_strtoll((char *)labs->pdata[i] + strlen("labs/lab"), NULL, 10));
        if (strstr(table, row_start) == NULL)
            g_ptr_array_remove_index(labs, i);
    }
    kit_check_all(labs, check_lab);
}
END_TEST

KIT_SUITE(large_calibration)
{
    tcase_add_test(tests, the_model_is_within_15_percent_of_an_h100);
}
