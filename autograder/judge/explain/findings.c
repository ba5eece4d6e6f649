#include "judge/explain/findings.h"

#include "base/text.h"

static const struct {
    const char *name;
    Severity severity;
} KINDS[FINDING_KIND_COUNT] = {
    [FINDING_RACE] = {"race", SEVERITY_ERROR},
    [FINDING_USE_AFTER_FREE] = {"use-after-free", SEVERITY_ERROR},
    [FINDING_CALL_IN_CALLBACK] = {"call-in-callback", SEVERITY_ERROR},
    [FINDING_WRONG_DEVICE] = {"wrong-device", SEVERITY_ERROR},
    [FINDING_API_ERROR] = {"api-error", SEVERITY_ERROR},
    [FINDING_OUT_OF_BOUNDS] = {"out-of-bounds", SEVERITY_ERROR},
    [FINDING_UNRECORDED_EVENT] = {"unrecorded-event", SEVERITY_WARNING},
    [FINDING_UNPROMISED_WAIT] = {"unpromised-wait", SEVERITY_WARNING},
    [FINDING_LOST_OVERLAP] = {"lost-overlap", SEVERITY_NOTE},
};

const char *finding_kind_name(FindingKind kind)
{
    return KINDS[kind].name;
}

Severity finding_severity(FindingKind kind)
{
    return KINDS[kind].severity;
}

const char *severity_name(Severity severity)
{
    return severity == SEVERITY_ERROR ? "error" : severity == SEVERITY_WARNING ? "warning" : "note";
}

GPtrArray *findings_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
}

Finding *finding_new(FindingKind kind, const char *message, ...)
{
    Finding *finding = g_new(Finding, 1);
    *finding = (Finding){kind,
                         TEXT_FORMAT(message),
                         g_ptr_array_new_with_free_func((GDestroyNotify)location_free),
                         .notes = g_ptr_array_new_with_free_func(g_free),
                         .count = 1,
                         .pairs = g_array_new(FALSE, FALSE, sizeof(RacingPair))};
    return finding;
}

void finding_note(Finding *finding, const char *note, ...)
{
    g_ptr_array_add(finding->notes, TEXT_FORMAT(note));
}

void finding_help(Finding *finding, const char *help, ...)
{
    g_free(finding->help);
    finding->help = TEXT_FORMAT(help);
}

void location_free(Location *location)
{
    g_free(location->file);
    g_free(location->source);
    g_free(location->where);
    g_free(location->what);
    g_free(location);
}

void finding_free(Finding *finding)
{
    g_free(finding->message);
    g_ptr_array_unref(finding->locations);
    g_ptr_array_unref(finding->notes);
    g_free(finding->help);
    g_free(finding->scenario);
    g_array_unref(finding->pairs);
    g_free(finding->damage);
    g_free(finding);
}
