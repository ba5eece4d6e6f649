#include "judge/explain/analysis.h"

#include "judge/explain/hazards.h"
#include "judge/explain/misuse.h"

// A call that failed often causes the races after it, so it goes first.
static int rank(const Finding *finding)
{
    bool is_hazard = finding->kind == FINDING_RACE || finding->kind == FINDING_USE_AFTER_FREE;
    return 2 * (int)finding_severity(finding->kind) + is_hazard;
}

static gint compare_findings(gconstpointer a, gconstpointer b)
{
    return rank(*(Finding *const *)a) - rank(*(Finding *const *)b);
}

GPtrArray *analysis_find_mistakes(Words *words)
{
    GPtrArray *findings = findings_new();
    g_autoptr(GHashTable) blamed_waits = g_hash_table_new(NULL, NULL);
    hazards_report(words, findings, blamed_waits);
    misuse_report(words, findings, blamed_waits);
    g_ptr_array_sort(findings, compare_findings); // stable
    return findings;
}
