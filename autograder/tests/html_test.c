// The HTML report, used in headless Chromium by viewer/probe.js.
#include "tests/kit.h"

#include <string.h>

#define VIEWER "autograder/tests/viewer/"

// No name resolves, so the page has no network. Chromium's sandbox does not start as root.
static Outcome *probe(const char *command, const char *arguments)
{
    g_autoptr(Outcome) run = kit_run(command, "%s --html %s/report.html", arguments, kit_folder());
    ck_assert_outcome(run, run->status == 1);
    return kit_shell(
        "{ echo '<script>'; cat " VIEWER "probe.js; echo '</script>'; } >>%1$s/report.html && HOME=%1$s "
        "chromium --headless $([ $(id -u) = 0 ] && echo --no-sandbox) --disable-gpu "
        "--no-first-run "
        "--disable-background-networking --disable-component-update --user-data-dir=%1$s/profile "
        "--host-resolver-rules='MAP * ~NOTFOUND' --window-size=1200,900 --dump-dom %1$s/report.html "
        "2>%1$s/log",
        kit_folder());
}

START_TEST(a_grade_shows_its_score_findings_and_timelines)
{
    g_autoptr(Outcome) page = probe("grade", "3 labs/lab3-events/skeleton.cu");
    static const char *const TEXTS[] = {
        "Score: 10/100",
        "error[race]: `smooth` may read d_mid before `scale` has written it",
        "rerun: with `scale` at line 43 held back",
        "Modelled for an H100, not measured",
        "zoom: 2\n",
        "clicked: download (caller) in stream “consumer”",
        "left: smooth in stream “consumer”",
        "smooth&lt;&lt;&lt;blocks_for(n), THREADS, 0, consumer&gt;&gt;&gt;(d_mid, d_out, n);",
        "reads d_mid, bytes 0-3999",
        "It should wait for this, and nothing makes it: scale in stream “producer”, line 43",
        "cudaStreamWaitEvent at line 46 waits for `produced`, as recorded by cudaEventRecord at line 42",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(TEXTS); i++)
        ck_assert_says(page, TEXTS[i]);
    ck_assert_outcome(page, outcome_number_after(page, "viewers: ") == 3 &&
                                outcome_number_after(page, "\nred: ") > 100);
}
END_TEST

START_TEST(a_students_text_stays_text)
{
    g_autoptr(Outcome) page = probe("check", VIEWER "hostile.cu --provoke");
    ck_assert_says(page, "&lt;/script&gt;&lt;img class=planted src=x&gt; &lt;!-- &amp;amp; ' \" ]]&gt;");
    ck_assert_says(page, "&lt;/pre&gt;&lt;b class=planted&gt; %s %n");
    ck_assert_says(page, "\"&lt;img src=x&gt;0\" instead of");
    ck_assert_says(page, "race: download in stream");
    ck_assert_outcome(page, outcome_number_after(page, "planted: ") == 0);
}
END_TEST

START_TEST(twelve_thousand_operations_stay_usable)
{
    g_autoptr(Outcome) page = probe("check", VIEWER "many.cu");
    ck_assert_outcome(page, outcome_number_after(page, "items: ") > 12000 &&
                                outcome_number_after(page, "\nred: ") > 0);
    ck_assert_outcome(page, outcome_number_after(page, "strokes: ") < 6000);
    ck_assert_says(page, "race: download in stream “streams[1]”");
    ck_assert_says(
        page, "It should wait for this, and nothing makes it: increment in stream “streams[0]”, line 20");
}
END_TEST

START_TEST(a_file_that_does_not_compile_gets_a_page_too)
{
    g_autofree char *source = kit_write("lab3.cu", "<b>broken\n"),
                    *path = g_strconcat(kit_folder(), "/report.html", NULL);
    g_autoptr(Outcome) outcome = kit_run("grade", "3 %s --html %s", source, path);
    g_autofree char *page = kit_read(path);
    ck_assert(strstr(page, "Score: 0/100") != NULL && strstr(page, "&lt;b&gt;broken") != NULL);
}
END_TEST

KIT_SUITE(html)
{
    tcase_add_test(tests, a_grade_shows_its_score_findings_and_timelines);
    tcase_add_test(tests, a_students_text_stays_text);
    tcase_add_test(tests, twelve_thousand_operations_stay_usable);
    tcase_add_test(tests, a_file_that_does_not_compile_gets_a_page_too);
}
