// What `streamlab grade` and `make lab3 grade` promise, shown on lab 3.
#include "tests/kit.h"

#include <string.h>

#define SOLUTION "solutions/lab3-events/lab3.cu"
#define SKELETON "labs/lab3-events/skeleton.cu"

static char *edited_solution(const char *name, const char *sed_script)
{
    g_autoptr(Outcome) edit = kit_shell("sed -E '%s' " SOLUTION, sed_script);
    g_autofree char *solution = kit_read(SOLUTION);
    ck_assert_outcome(edit, edit->status == 0 && !g_str_equal(edit->out, solution));
    return kit_write(name, edit->out);
}

#define WITHOUT_WAITS "/cudaStreamWaitEvent/d"
#define WAITING_EVERYWHERE "/<<<|Async/s/$/\\ncudaDeviceSynchronize();/"

// The points lost in tests whose name holds `words`.
static json_int_t points_lost(const Outcome *outcome, const char *words)
{
    const json_t *tests = json_object_get(outcome->report, "tests");
    json_int_t lost = 0;
    for (size_t i = 0; i < json_array_size(tests); i++) {
        const json_t *test = json_array_get(tests, i);
        if (strstr(json_string_value(json_object_get(test, "name")), words) != NULL)
            lost += json_integer_value(json_object_get(test, "max_score")) -
                    json_integer_value(json_object_get(test, "score"));
    }
    return lost;
}

START_TEST(the_skeleton_shows_its_race_at_both_lines)
{
    g_autoptr(Outcome) outcome = kit_run("grade", "lab3 " SKELETON);
    g_autoptr(Outcome) lines = kit_shell("grep -n '<<<.*d_mid' " SKELETON " | cut -d: -f1");
    char *second;
    int first = (int)g_ascii_strtoll(lines->out, &second, 10);
    ck_assert_outcome(
        outcome,
        outcome_has_finding(outcome, "race", (int[]){first, (int)g_ascii_strtoll(second, NULL, 10), 0}));
    ck_assert_outcome(outcome, json_array_size(json_object_get(outcome->report, "findings")) == 1);
    ck_assert_says(outcome, "stream `producer` kernel scale writes d_mid, bytes 0-3999");
    ck_assert_says(outcome,
                   g_str_equal(suites_device(), "gpu") ? "run on the GPU: " : "run in the simulator");
    ck_assert_outcome(outcome, g_str_has_suffix(outcome->out, "\nScore: 10/100\n"));
}
END_TEST

START_TEST(without_waits_the_order_and_output_points_go)
{
    g_autofree char *path = edited_solution("lab3.cu", WITHOUT_WAITS);
    g_autoptr(Outcome) outcome = kit_run("grade", "3 %s", path);
    ck_assert_outcome(outcome,
                      points_lost(outcome, "ordering error") == 22 && points_lost(outcome, "output") == 14);
    ck_assert_outcome(outcome, outcome_score(outcome) == 64 && outcome_count(outcome, "kind", "race") == 7);
}
END_TEST

START_TEST(waiting_everywhere_loses_the_overlap_points)
{
    g_autofree char *path = edited_solution("lab3.cu", WAITING_EVERYWHERE);
    g_autoptr(Outcome) outcome = kit_run("grade", "3 %s", path);
    ck_assert_outcome(outcome, points_lost(outcome, "overlap") == 22 && outcome_score(outcome) == 62);
    ck_assert_outcome(outcome, outcome_count(outcome, "severity", "error") == 0);
    ck_assert_says(outcome, "cudaDeviceSynchronize waits for it | cudaDeviceSynchronize();");
}
END_TEST

START_TEST(nan_never_passes)
{
    g_autofree char *path = edited_solution("lab3.cu", "s/d_a, n, 0.5f/d_a, n, nanf(\"\")/");
    g_autoptr(Outcome) outcome = kit_run("grade", "3 %s", path);
    ck_assert_says(outcome, "d_out[0] is NaN");
    ck_assert_outcome(outcome, outcome_score(outcome) == 95);
}
END_TEST

KIT_SUITE_ON_BOTH(grade)
{
    tcase_add_test(tests, the_skeleton_shows_its_race_at_both_lines);
    tcase_add_test(tests, without_waits_the_order_and_output_points_go);
    tcase_add_test(tests, waiting_everywhere_loses_the_overlap_points);
    tcase_add_test(tests, nan_never_passes);
}

static const Outcome *first_run;

// All else about a race must repeat.
static void forget_damage(const Outcome *outcome)
{
    const json_t *findings = json_object_get(outcome->report, "findings");
    for (size_t i = 0; i < json_array_size(findings) && g_str_equal(suites_device(), "gpu"); i++) {
        json_t *finding = json_array_get(findings, i), *text = json_object_get(finding, "text");
        g_autofree char *rest = kit_without_luck(json_string_value(text));
        json_string_set(text, rest);
        json_object_del(finding, "damage");
    }
}

static char *check_same_again(gconstpointer path)
{
    g_autoptr(Outcome) outcome = kit_run("grade", "3 %s", (const char *)path);
    forget_damage(outcome);
    for (const char *const *key = (const char *[]){"score", "tests", "findings", NULL}; *key != NULL; key++)
        if (!json_equal(json_object_get(outcome->report, *key), json_object_get(first_run->report, *key)))
            return outcome_problem(outcome, "\"%s\" differs from the first run's", *key);
    return NULL;
}

// The first run is in the simulator, so on a GPU this also holds the two back ends to each other.
START_TEST(fifty_runs_agree)
{
    g_autofree char *path = edited_solution("lab3.cu", "/^void fork/,${" WITHOUT_WAITS
                                                       "}; 1,/^void fork/{" WAITING_EVERYWHERE "}");
    g_autoptr(Outcome) first = kit_run("grade", "3 %s --device sim", path);
    ck_assert_outcome(first, outcome_count(first, "kind", "race") > 0 &&
                                 outcome_count(first, "kind", "lost-overlap") > 0);
    forget_damage(first);
    first_run = first;
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    while (runs->len < 50)
        g_ptr_array_add(runs, path);
    kit_check_all(runs, check_same_again);
}
END_TEST

KIT_SUITE_ON_BOTH(repeat)
{
    tcase_add_test(tests, fifty_runs_agree);
}

static const struct {
    const char *name;
    const char *command; // turns the skeleton into the file
} SAVED_FORMS[] = {
    {"crlf.cu", "sed 's/$/\\r/'"},
    {"bom.cu", "{ printf '\\357\\273\\277'; cat; }"},
    {"cp1252.cu", "sed 's/d_mid, n, 3.0f);/& \\/\\/ caf\\xe9/'"},
    {"Lab3 (1).CU.txt", "cat"},
    {"`touch hit`$(touch hit)\",;.cu", "cat"},
    {"with-main.cu", "{ cat; echo 'int main(void) { return 3; }'; }"},
    {"no-newline.cu", "head -c -1"},
};

START_TEST(a_file_as_people_save_it_gets_the_same_verdict)
{
    g_autofree char *path = kit_write(SAVED_FORMS[_i].name, "");
    kit_must("%s < " SKELETON " > '%s'", SAVED_FORMS[_i].command, path);
    g_autoptr(Outcome) outcome = kit_run("grade", "3 '%s'", path);
    ck_assert_outcome(outcome, outcome_score(outcome) == 10 && !outcome_says(outcome, "hit: "));
    ck_assert_says(outcome, ":47: error[race]: `smooth` may read d_mid");
    ck_assert_says(outcome, "| smooth<<<blocks_for(n), THREADS, 0, consumer>>>(d_mid, d_out, n); note:");
}
END_TEST

static const struct {
    const char *arguments;
    const char *message;
} REFUSALS[] = {
    {"3 no-such-file.cu", "cannot read no-such-file.cu: No such file or directory"},
    {"3 labs", "labs is not a file"},
    {"3 $FOLDER/utf16.cu", "If it was saved as UTF-16"},
    {"3 $FOLDER/huge.cu", "is larger than 4 MiB"},
    {"99 --solution", "there is no lab \"99\"; the labs are: "},
    {"3 --solution --exercise 6", "has only 5 exercises"},
    {"3 --solution --device tpu", "--device takes auto|gpu|sim"},
    {"3 --solution --gpus 2", "--gpus is not an option of this command"},
    {"3 " SKELETON " --solution", "either a file or the solution"},
    {"", "name one lab"},
};

START_TEST(bad_input_gets_a_message_and_no_verdict)
{
    g_setenv("FOLDER", kit_folder(), TRUE);
    kit_must("iconv -t UTF-16 " SKELETON " > $FOLDER/utf16.cu && truncate -s 5M $FOLDER/huge.cu");
    g_autoptr(Outcome) outcome = kit_run("grade", "%s", REFUSALS[_i].arguments);
    ck_assert_says(outcome, REFUSALS[_i].message);
    ck_assert_outcome(outcome, outcome->status == 2 &&
                                   json_integer_value(json_object_get(outcome->report, "exit_status")) == 2);
}
END_TEST

START_TEST(a_report_never_replaces_a_source_file)
{
    g_autofree char *path = kit_write(_i == 0 ? "lab3.cu" : "lab3.txt", "mine");
    g_autoptr(Outcome) outcome = kit_run("grade", "3 %s --json %s", _i == 0 ? "--solution" : path, path);
    g_autofree char *after = kit_read(path);
    ck_assert_outcome(outcome, outcome->status == 2 && strcmp(after, "mine") == 0);
}
END_TEST

START_TEST(colour_is_only_for_a_terminal_that_wants_it)
{
    const char *command = "env %s TERM=xterm script -qec '" STREAMLAB
                          " grade 3 --solution --exercise 1 --device sim' /dev/null < /dev/null";
    g_autoptr(Outcome) coloured = kit_shell(command, "-u NO_COLOR");
    g_autoptr(Outcome) plain = kit_shell(command, "NO_COLOR=1");
    ck_assert_says(coloured, "\033[1;32mpass");
    ck_assert_outcome(plain, outcome_says(plain, "Score: 10/10") && strchr(plain->out, '\033') == NULL);
}
END_TEST

START_TEST(an_interrupt_leaves_nothing_behind)
{
    g_autofree char *path = edited_solution("lab3.cu", "s/switch \\(snippet\\)/for (;;) {} &/");
    g_autoptr(Outcome) outcome = kit_shell(
        "export TMPDIR=%s/tmp; mkdir $TMPDIR; timeout -s INT 1.5 " STREAMLAB " grade 3 %s --device sim; "
        "echo $?; ls $TMPDIR; grep -ls \"folder[=]$TMPDIR\" /proc/[0-9]*/cmdline",
        kit_folder(), path);
    ck_assert_outcome(outcome, strcmp(outcome->out, "124\n") == 0); // timeout's own status
}
END_TEST

KIT_SUITE(grade_input)
{
    tcase_add_loop_test(tests, a_file_as_people_save_it_gets_the_same_verdict, 0, G_N_ELEMENTS(SAVED_FORMS));
    tcase_add_loop_test(tests, bad_input_gets_a_message_and_no_verdict, 0, G_N_ELEMENTS(REFUSALS));
    tcase_add_loop_test(tests, a_report_never_replaces_a_source_file, 0, 2);
    tcase_add_test(tests, colour_is_only_for_a_terminal_that_wants_it);
    tcase_add_test(tests, an_interrupt_leaves_nothing_behind);
}
