// Runs the kit's own tests, or lists the jobs that would run, each with its needs. See docs/testing.md.
//
//     run [--list] [--tier=all|quick|slow|sanitized] [PATTERN...]
#include "tests/workers.h"

#include <stdio.h>

static const char *const TIER_OPTIONS[] = {[TIER_ALL] = "--tier=all",
                                           [TIER_QUICK] = "--tier=quick",
                                           [TIER_SLOW] = "--tier=slow",
                                           [TIER_SANITIZED] = "--tier=sanitized"};

static void list_job(gpointer data, G_GNUC_UNUSED gpointer unused)
{
    const Job *job = data;
    printf("%s", job->name);
    for (guint i = 0; i < job->needs->len; i++)
        printf(" %s", (char *)job->needs->pdata[i]);
    putchar('\n');
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    char **argument = argv + 1;
    bool only_lists = g_strcmp0(*argument, "--list") == 0;
    argument += only_lists;
    Tier tier = TIER_ALL;
    for (Tier each = 0; each < G_N_ELEMENTS(TIER_OPTIONS); each++) {
        if (g_strcmp0(*argument, TIER_OPTIONS[each]) == 0) {
            tier = each;
            argument++;
        }
    }
    GPtrArray *jobs = plan_choose(tier, argument);
    if (only_lists) {
        g_ptr_array_foreach(jobs, list_job, NULL);
        return 0;
    }
    Tally tally = workers_run(jobs);
    if (tally.passed + tally.failed == 0)
        puts("No test ran, and that is a failure.");
    printf("%d passed, %d failed, %d skipped\n", tally.passed, tally.failed, tally.skipped);
    return tally.failed != 0 || tally.passed == 0;
}
