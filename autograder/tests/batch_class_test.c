// A made-up class, right, partly right, messy and hostile, gets exactly its grades in every layout.
#include "tests/batch_harness.h"

#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SMALL_CLASS = 58 };

#define SECRET "not-for-students-7f3a"
#define LIMITS "seconds=6,memory=500,processes=40,disk=32,files=200"

typedef struct {
    const char *download;
    const char *export;
    const char *id_prefix;
    bool tells_lateness;
} Layout;

static const Layout LAYOUTS[] = {{"canvas.zip", "canvas", "", true},
                                 {"moodle.zip", "moodle", "", true},
                                 {"blackboard.zip", "blackboard", "s_", false},
                                 {"folder", "canvas", "s_", false}};

static const char *text_of(const json_t *record, const char *field)
{
    return json_string_value(json_object_get(record, field));
}

// `expected` is a line of expected.tsv. One who handed nothing in has the gradebook's id in any layout.
static void check_student(const Layout *layout, const json_t *records, const char *expected)
{
    enum { ID, STATUS, SCORE, LATE, DETAIL };
    g_auto(GStrv) want = g_strsplit(expected, "\t", -1);
    g_autofree char *id = g_strconcat(layout->id_prefix, want[ID], NULL);
    size_t i = 0;
    while (i < json_array_size(records) &&
           !g_strv_contains((const char *[]){id, want[ID], NULL}, text_of(json_array_get(records, i), "id")))
        i++;
    const json_t *record = json_array_get(records, i), *score = json_object_get(record, "score");
    ck_assert_msg(record != NULL, "%s has no grade for %s", layout->download, id);
    g_autofree char *shown =
        json_is_null(score) ? g_strdup("") : g_strdup_printf("%g", json_number_value(score));
    bool late = layout->tells_lateness && want[LATE][0] != '\0';
    ck_assert_msg(g_str_equal(text_of(record, "status"), want[STATUS]) && g_str_equal(shown, want[SCORE]) &&
                      g_str_equal(text_of(record, "late"), "yes") == late &&
                      strstr(text_of(record, "detail"), want[DETAIL]) != NULL,
                  "%s: expected %s\nbut got %s", layout->download, expected, json_dumps(record, 0));
}

static void check_results(const char *folder, const Layout *layout, int students)
{
    g_autofree char *ledger_path = g_strconcat(folder, "/results/grades.json", NULL),
                    *expected_path = g_strconcat(folder, "/expected.tsv", NULL),
                    *expected = kit_read(expected_path);
    json_t *ledger = json_load_file(ledger_path, 0, NULL);
    const json_t *records = json_object_get(ledger, "students");
    ck_assert_uint_eq(json_array_size(records), students);
    g_auto(GStrv) lines = g_strsplit(expected, "\n", -1);
    for (int i = 0; i < students; i++)
        check_student(layout, records, lines[i]);
    json_decref(ledger);
    ck_assert_prints("", "cd '%s' && diff %s-filled.csv results/gradebook.csv", folder, layout->export);
    ck_assert_prints("",
                     "cd '%s/results' && ! grep -rl -e " SECRET
                     " -e '<img' --include='*.html' . && ! grep -rl " SECRET " . && "
                     "! grep -E '(^|,)\"?=' grades.csv copies.csv changes.csv && ! test -e forged.csv && "
                     "[ $(ls feedback | wc -l) = %d ]",
                     folder, 2 * students);
}

static long peak_kib(GPid process)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", process), *status = kit_read(path);
    const char *line = strstr(status, "VmHWM:");
    return line == NULL ? 0 : (long)g_ascii_strtoll(line + strlen("VmHWM:"), NULL, 10);
}

// Returns the most memory that batch itself held, in KiB.
static long run_batch(const char *folder, const Layout *layout)
{
    g_autofree char *script =
                        g_strdup_printf("exec " STREAMLAB " batch 3 '%1$s/%2$s' --gradebook '%1$s/%3$s.csv' "
                                        "--out '%1$s/results' > '%1$s/log' 2>&1",
                                        folder, layout->download, layout->export),
                    *log_path = g_strconcat(folder, "/log", NULL);
    GPid process;
    ck_assert(g_spawn_async(NULL, (char *[]){"/bin/sh", "-c", script, NULL}, NULL, G_SPAWN_DO_NOT_REAP_CHILD,
                            NULL, NULL, &process, NULL));
    long peak = 0;
    int status;
    for (; waitpid(process, &status, WNOHANG) == 0; g_usleep(5 * G_TIME_SPAN_MILLISECOND)) {
        long now = peak_kib(process);
        peak = MAX(peak, now);
    }
    ck_assert_msg(status == 0, "%s", kit_read(log_path));
    ck_assert_int_gt(peak, 0);
    return peak;
}

// The layouts share one results folder, so each file is graded once. Returns the first batch's memory.
static long grade_class(int students, size_t layouts)
{
    int port, listener = batch_listen(&port);
    g_autofree char *folder = g_strdup_printf("%s/%d", kit_folder(), students);
    ck_assert_prints(
        "", "cd \"$KIT\" && \"$BUILT/tests/make-class\" '%1$s' %2$d %3$d && echo " SECRET " > '%1$s/secret'",
        folder, students, port);
    g_setenv("STREAMLAB_SANDBOX_LIMITS", LIMITS, TRUE);
    g_setenv("STREAMLAB_TEST_SECRET", SECRET, TRUE);
    long memory = 0;
    for (size_t i = 0; i < layouts; i++) {
        long used = run_batch(folder, &LAYOUTS[i]);
        memory = i == 0 ? used : memory;
        check_results(folder, &LAYOUTS[i], students);
    }
    ck_assert_msg(accept(listener, NULL, NULL) < 0, "a submission reached the network");
    close(listener);
    return memory;
}

START_TEST(a_small_class_gets_its_grades_in_every_layout)
{
    grade_class(SMALL_CLASS, G_N_ELEMENTS(LAYOUTS));
    g_autoptr(Outcome) page = batch_shell("cat %d/results/class.html", SMALL_CLASS);
    ck_assert_says(page, "<td>Exercise 4: race<td>`square` may read d_in before");
    ck_assert_says(page, "Student, &lt;img src=x onerror=alert(1)&gt;</a>");
}
END_TEST

KIT_SUITE(batch_class)
{
    tcase_add_test(tests, a_small_class_gets_its_grades_in_every_layout);
}

// What may grow is a student's record, of a few kilobytes.
START_TEST(three_hundred_get_their_grades_in_little_more_memory_than_thirty)
{
    enum { ALLOWANCE_KIB = 4 << 10 };
    long small = grade_class(30, 1), large = grade_class(300, G_N_ELEMENTS(LAYOUTS));
    printf("Batch's peak memory: %ld KiB for 30 students, %ld KiB for 300.\n", small, large);
    ck_assert_int_le(large, small + ALLOWANCE_KIB);
}
END_TEST

KIT_SUITE(batch_large_class)
{
    tcase_add_test(tests, three_hundred_get_their_grades_in_little_more_memory_than_thirty);
}
