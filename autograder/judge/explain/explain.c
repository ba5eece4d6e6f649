#include "judge/explain/explain.h"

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

void explain_trace(Words *words, AnalysisScope scope, GPtrArray *findings)
{
    g_auto(Analysis) analysis = analysis_of(words->replay, scope);
    FOR_EACH_POINTER (const HazardGroup, group, analysis.hazards)
        g_ptr_array_add(findings, explain_hazard(words, group));
    FOR_EACH_POINTER (const Misuse, misuse, analysis.misuses)
        g_ptr_array_add(findings, explain_misuse(words, misuse));
    for (guint i = 0; analysis.losses != NULL && i < analysis.losses->len; i++)
        g_ptr_array_add(findings, explain_lost_overlap(words, analysis.losses->pdata[i], NULL));
    g_ptr_array_sort(findings, compare_findings); // stable
}
