// Any bytes as a trace, through every stage that follows the reader under `streamlab check`.
// links: base order trace judge judge/analysis judge/explain judge/timeline report fuzz/support
#include "fuzz/support/traces.h"

#include "judge/explain/analysis.h"
#include "judge/explain/overlap.h"
#include "judge/explain/suspects.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_auto(Subject) subject = subject_of(data, size);
    if (subject.trace == NULL)
        return 0;
    g_autoptr(Result) result = result_new();
    g_ptr_array_unref(result->findings);
    result->findings = analysis_find_mistakes(subject.words);
    overlap_report(subject.words, result->findings);
    for (guint i = 0; i < result->findings->len; i++) {
        const Finding *finding = result->findings->pdata[i];
        if (finding->kind == FINDING_RACE)
            g_ptr_array_unref(suspects_of(subject.words, finding));
    }
    draw_into(result, subject.words, NULL);
    render_reports(result);
    return 0;
}
