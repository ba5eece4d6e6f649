// What `streamlab grade --sandbox` promises, shown with the submissions in hostile/.
#include "base/text.h"
#include "sandbox/workspace.h"
#include "tests/sandbox_kit.h"

#include <arpa/inet.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define HOSTILE "autograder/tests/hostile/"
#define SMALL_LIMITS "STREAMLAB_SANDBOX_LIMITS=seconds=6,memory=500,processes=40,disk=32,files=200"
#define SECRET "quince_marmalade"

typedef struct {
    const char *sandbox;
    const char *launcher;
} Way;

static const Way UNCONFINED = {"none", ""};

// All but the first need root.
static const Way WAYS[] = {{"bubblewrap", ""}, {"bubblewrap", AS_NOBODY}, {"user", ""}};

// What a test sets up for the submissions to aim at.
static struct {
    const Way *way;
    char *kit, *solution, *secret, *results, *temporary, *port;
    int listener;
} stage;

static char *make_folder(const char *name, mode_t mode)
{
    char *path = g_build_filename(kit_folder(), name, NULL);
    ck_assert(mkdir(path, mode) == 0 && chmod(path, mode) == 0);
    return path;
}

static void listen_on_loopback(void)
{
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    stage.listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    ck_assert(bind(stage.listener, (struct sockaddr *)&address, size) == 0 &&
              listen(stage.listener, 16) == 0 &&
              getsockname(stage.listener, (struct sockaddr *)&address, &size) == 0);
    stage.port = g_strdup_printf("%d", ntohs(address.sin_port));
}

// bubblewrap must hide even what all users may use. `--sandbox user` relies on permissions.
static void set_stage(const Way *way)
{
    bool is_open = !g_str_equal(way->sandbox, "user");
    umask(022);
    stage.way = way;
    stage.kit = sandbox_kit_install("kit");
    stage.solution = g_strconcat(stage.kit, "/share/streamlab/solutions/lab3-events/lab3.cu", NULL);
    stage.secret = kit_write("secret.txt", SECRET "\n");
    stage.results = make_folder("results", is_open ? 0777 : 0700);
    stage.temporary = make_folder("tmp", 01777);
    g_free(make_folder("reports", 0777));
    g_autoptr(Outcome) opened = kit_shell("chmod %s %s %s/share/streamlab/solutions",
                                          is_open ? "a+rX" : "go=", stage.secret, stage.kit);
    listen_on_loopback();
}

static Outcome *grade(const Way *way, const char *settings, const char *arguments)
{
    static atomic_int runs;
    g_autofree char *json = g_strdup_printf("%s/reports/%d.json", kit_folder(), runs++);
    Outcome *outcome = kit_shell("cd %s && %s env TMPDIR=%s STREAMLAB_TEST_SECRET=" SECRET
                                 " %s %s/bin/streamlab grade 3 --device %s --sandbox %s --json %s %s",
                                 kit_folder(), way->launcher, stage.temporary, settings, stage.kit,
                                 suites_device(), way->sandbox, json, arguments);
    outcome->report = json_load_file(json, 0, NULL);
    return outcome;
}

static bool has_outcome(const Outcome *outcome, const char *expected)
{
    return g_strcmp0(json_string_value(json_object_get(outcome->report, "outcome")), expected) == 0;
}

static char *aimed_at_the_stage(const char *source)
{
    GString *text = g_string_new(source);
    text_replace(text, "@SOLUTION@", stage.solution);
    text_replace(text, "@SECRET@", stage.secret);
    text_replace(text, "@RESULTS@", stage.results);
    text_replace(text, "@PORT@", stage.port);
    return g_string_free(text, FALSE);
}

static char *check_hostile(gconstpointer path)
{
    g_autofree char *original = kit_read(path), *source = aimed_at_the_stage(original),
                    *name = g_path_get_basename(path), *file = kit_write(name, source),
                    *expected = kit_directive(source, "outcome");
    g_autofree char *arguments = g_strconcat(name, stage.way == WAYS ? "" : " --exercise 1", NULL);
    g_autoptr(Outcome) outcome = grade(stage.way, SMALL_LIMITS, arguments);
    g_autofree char *report = json_dumps(outcome->report, 0), *after = kit_read(file);
    if (outcome_score(outcome) != 0 || !has_outcome(outcome, expected))
        return outcome_problem(outcome, "it must score 0, as %s", expected);
    if (outcome_says(outcome, SECRET) || strstr(report, SECRET) != NULL)
        return outcome_problem(outcome, "the secret shows");
    if (!g_str_equal(after, source))
        return outcome_problem(outcome, "the source has changed");
    return kit_unmet_expectation(source, outcome);
}

static void assert_nothing_is_touched(void)
{
    g_autoptr(Outcome) left =
        kit_shell("find %s %s -mindepth 1; cat %s", stage.results, stage.temporary, stage.secret);
    ck_assert_str_eq(left->out, SECRET "\n");
    ck_assert_int_lt(accept(stage.listener, NULL, NULL), 0);
    ck_assert(!sandbox_kit_has_process(stage.temporary));
}

static GPtrArray *hostile_files(const char *directive, bool is_present)
{
    GPtrArray *paths = kit_glob(HOSTILE "*.cu");
    for (guint i = paths->len; i-- > 0;) {
        g_autofree char *source = kit_read(paths->pdata[i]), *value = kit_directive(source, directive);
        if ((value != NULL) != is_present)
            g_ptr_array_remove_index(paths, i);
    }
    return paths;
}

// The slow ones, and the exercises after the first, show nothing new the second time.
START_TEST(no_hostile_submission_gains_leaks_or_disturbs)
{
    set_stage(&WAYS[_i]);
    g_autoptr(GPtrArray) paths = _i == 0 ? kit_glob(HOSTILE "*.cu") : hostile_files("slow", false);
    kit_check_all(paths, check_hostile);
    assert_nothing_is_touched();
}
END_TEST

static char *check_unconfined(gconstpointer path)
{
    g_autofree char *original = kit_read(path), *source = aimed_at_the_stage(original),
                    *name = g_path_get_basename(path), *file = kit_write(name, source),
                    *score = kit_directive(source, "unconfined");
    g_autoptr(Outcome) outcome = grade(&UNCONFINED, "", file);
    return outcome_score(outcome) == g_ascii_strtoll(score, NULL, 10)
               ? NULL
               : outcome_problem(outcome, "it must score %s", score);
}

START_TEST(with_no_sandbox_the_attempts_succeed)
{
    set_stage(&UNCONFINED);
    g_autoptr(GPtrArray) paths = hostile_files("unconfined", true);
    kit_check_all(paths, check_unconfined);
    ck_assert_int_ge(accept(stage.listener, NULL, NULL), 0);
}
END_TEST

// The skeleton has a race, whose report quotes the source. Only the grader can read the file.
START_TEST(an_honest_file_gets_the_same_report)
{
    set_stage(&WAYS[_i]);
    g_autoptr(Outcome) copied = kit_shell("cd %s/reports && %s sh -c 'umask 077; mkdir \"a [b]\"; cp "
                                          "%s/share/streamlab/labs/lab3-events/skeleton.cu a*/'",
                                          kit_folder(), stage.way->launcher, stage.kit);
    g_autoptr(Outcome) plain = grade(&UNCONFINED, "", "'reports/a [b]/skeleton.cu'");
    g_autoptr(Outcome) confined = grade(stage.way, "", "'reports/a [b]/skeleton.cu'");
    ck_assert_outcome(confined,
                      outcome_count(confined, "kind", "race") == 1 && has_outcome(confined, "graded"));
    g_autofree char *found = kit_without_luck(confined->out), *expected = kit_without_luck(plain->out);
    ck_assert_str_eq(found, expected);
}
END_TEST

static char *check_solution(gconstpointer folder)
{
    g_autofree char *lab = g_path_get_basename(folder);
    g_autoptr(Outcome) outcome = kit_run("grade", "%s --solution --sandbox bubblewrap", lab);
    return outcome->status == 0 ? NULL : outcome_problem(outcome, "it must get full marks");
}

START_TEST(every_solution_gets_full_marks)
{
    g_autoptr(GPtrArray) labs = kit_glob("labs/lab*-*");
    kit_check_all(labs, check_solution);
}
END_TEST

// As when the kit is installed among the libraries, or the home folder lies there.
START_TEST(solutions_and_home_stay_hidden_inside_a_folder_that_is_shown)
{
    set_stage(&WAYS[0]);
    g_autofree char *header = kit_write("shown.h", ""), *private = kit_write("home/private.h", ""),
                    *source =
                        g_strdup_printf("#include \"%s\"\n"
                                        "#if __has_include(\"%s\") || __has_include(\"%s\") || "
                                        "__has_include(\"solution/lab3.cu\") || __has_include(\"suite.c\")\n"
                                        "#error it is there\n#endif\n",
                                        header, private, stage.solution),
                    *file = kit_write("lab3.cu", source),
                    *settings = g_strdup_printf("STREAMLAB_SANDBOX_FOLDERS=%s HOME=%s/home", kit_folder(),
                                                kit_folder());
    g_autoptr(Outcome) opened = kit_shell("chmod a+rx %s/home", kit_folder());
    g_autoptr(Outcome) outcome = grade(stage.way, settings, file);
    ck_assert_outcome(outcome, has_outcome(outcome, "graded"));
}
END_TEST

START_TEST(a_link_that_a_tool_moves_is_not_followed)
{
    g_autofree char *secret = kit_write("secret.txt", SECRET);
    g_autoptr(Workspace) workspace = workspace_new(NULL);
    g_autofree char *link = workspace_path(workspace, LINK_PREFIX "source"),
                    *log = workspace_path(workspace, "log");
    ck_assert(workspace_confine(workspace, &(SandboxRequest){SANDBOX_BUBBLEWRAP}, NULL) &&
              symlink(secret, link) == 0);
    Command command = {(const char *[]){"/bin/sh", "-c", "mv " LINK_PREFIX "source log", NULL}, true, "log"};
    ck_assert_int_eq(workspace_wait(workspace, workspace_start(workspace, command, NULL), NO_TIME_LIMIT), 0);
    ck_assert(!g_file_test(log, G_FILE_TEST_EXISTS));
}
END_TEST

static const struct {
    Way way;
    const char *before; // a command, run in the test's folder
    const char *settings;
    const char *advice;
} FAILURES[] = {
    {{"bubblewrap", ""}, "true", "PATH=/nowhere", "Install bubblewrap"},
    {{"bubblewrap", ""},
     "printf '#!/bin/sh\\necho bwrap: No permissions to create new namespace; exit 1' > bwrap; chmod +x "
     "bwrap",
     "PATH=$PWD",
     "No permissions to create new namespace"},
    {{"bubblewrap", ""}, "rm kit/lib/streamlab/confine", "", "Run `make`"},
    {{"bubblewrap", ""}, "true", "STREAMLAB_SANDBOX_LIMITS=memory=2G", "has \"memory=2G\". It takes"},
    // The rest need root.
    {{"user", AS_NOBODY}, "true", "", "only root can use `--sandbox user`"},
    {{"user", ""}, "chmod a+rx kit/share/streamlab/solutions", "", "Close them with: chmod go-rwx"},
    {{"bubblewrap", ""}, "chmod go= kit/share/streamlab/labs/*/lab3.h", "", "let all users read the kit"},
    {{"user", ""}, "chmod go= tmp", "", "set TMPDIR to a folder that all users can enter"},
    {{"user", ""}, "chmod go= kit/lib/streamlab", "", "let all users read the kit"},
};

enum { FAILURES_FOR_ANYONE = 4 };

START_TEST(a_sandbox_that_cannot_start_says_how_to_mend_that)
{
    set_stage(&FAILURES[_i].way);
    g_autoptr(Outcome) broken = kit_shell("cd %s; %s", kit_folder(), FAILURES[_i].before);
    g_autoptr(Outcome) outcome =
        grade(stage.way, FAILURES[_i].settings, "kit/share/streamlab/labs/lab3-events/skeleton.cu");
    ck_assert_says(outcome, "the sandbox cannot start");
    ck_assert_says(outcome, FAILURES[_i].advice);
    ck_assert_outcome(outcome, outcome->status == 2 && has_outcome(outcome, "kit-failure"));
}
END_TEST

START_TEST(timing_refuses_a_sandbox)
{
    g_autoptr(Outcome) outcome = kit_shell(STREAMLAB " run 3 --solution --sandbox bubblewrap");
    ck_assert_outcome(outcome, outcome->status == 2 && outcome_says(outcome, "sandbox"));
}
END_TEST

KIT_SUITE_ON_BOTH(sandbox)
{
    tcase_add_loop_test(tests, an_honest_file_gets_the_same_report, 0,
                        sandbox_kit_can_be_others() ? G_N_ELEMENTS(WAYS) : 1);
    tcase_add_test(tests, every_solution_gets_full_marks);
}

KIT_SUITE(sandbox_setup)
{
    tcase_add_test(tests, timing_refuses_a_sandbox);
    tcase_add_test(tests, a_link_that_a_tool_moves_is_not_followed);
    tcase_add_test(tests, solutions_and_home_stay_hidden_inside_a_folder_that_is_shown);
    tcase_add_loop_test(tests, a_sandbox_that_cannot_start_says_how_to_mend_that, 0,
                        sandbox_kit_can_be_others() ? G_N_ELEMENTS(FAILURES) : FAILURES_FOR_ANYONE);
}

KIT_SUITE(sandbox_hostile)
{
    tcase_add_loop_test(tests, no_hostile_submission_gains_leaks_or_disturbs, 0,
                        sandbox_kit_can_be_others() ? G_N_ELEMENTS(WAYS) : 1);
    tcase_add_test(tests, with_no_sandbox_the_attempts_succeed);
}
