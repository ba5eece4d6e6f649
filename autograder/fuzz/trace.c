// Any bytes as a trace, through every stage that follows the reader under `streamlab check`.
// links: base order trace judge judge/analysis judge/explain judge/timeline report fuzz/support
#include "fuzz/support/traces.h"

#include "judge/analysis/suspects.h"
#include "judge/explain/explain.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_auto(Subject) subject = subject_of(data, size);
    if (subject.trace == NULL)
        return 0;
    g_autoptr(Result) result = result_new();
    explain_trace(subject.words, FIND_MISTAKES_AND_LOST_OVERLAP, result->findings);
    FOR_EACH_POINTER (const Finding, finding, result->findings)
        if (finding->kind == FINDING_RACE)
            g_array_unref(suspects_of(subject.replay, finding->pairs));
    draw_into(result, subject.words, NULL);
    render_reports(result);
    return 0;
}
