#include "batch/store.h"

#include "base/version.h"

#include <string.h>

const char *const STATUS_NAMES[] = {[STATUS_GRADED] = "graded",
                                    [STATUS_DOES_NOT_COMPILE] = "does-not-compile",
                                    [STATUS_NEEDS_PERSON] = "needs-person",
                                    [STATUS_NOTHING_SUBMITTED] = "nothing-submitted",
                                    [STATUS_KIT_FAILURE] = "kit-failure",
                                    [STATUS_OVERRIDDEN] = "overridden"};

enum { MAX_DETAIL_BYTES = 500 };

static char *source_path(const Store *store, const char *source)
{
    return g_strdup_printf("%s/sources/%s.cu", store->folder, source);
}

static char *verdict_path(const Store *store, const char *source, const char *ending)
{
    return g_strdup_printf("%s/verdicts/%s-%s/%s.%s", store->folder, store->course->kit_hash, store->device,
                           source, ending);
}

char *store_add_source(const Store *store, const char *code, GError **error)
{
    g_autofree char *source = g_compute_checksum_for_string(G_CHECKSUM_SHA256, code, -1),
                    *path = source_path(store, source);
    return file_save(path, code, -1, error) ? g_steal_pointer(&source) : NULL;
}

char *store_source(const Store *store, const char *source, GError **error)
{
    g_autofree char *path = source_path(store, source);
    char *code = NULL;
    g_file_get_contents(path, &code, NULL, error);
    return code;
}

static Status status_of(const json_t *report)
{
    for (Status status = 0; status < STATUS_KIT_FAILURE; status++)
        if (strcmp(json_text(report, "outcome"), STATUS_NAMES[status]) == 0)
            return status;
    return STATUS_KIT_FAILURE;
}

static char *cause_of(Status status, const json_t *report)
{
    g_auto(GStrv) first_error = match_groups("[^\\n]*error[^\\n]*", json_text(report, "compiler_output"));
    if (status == STATUS_DOES_NOT_COMPILE && first_error != NULL)
        return g_strdup(first_error[0]);
    const json_t *tests = json_object_get(report, "tests");
    for (size_t i = 0; i < json_array_size(tests) && json_text(report, "stopped")[0] == '\0'; i++)
        if (strcmp(json_text(json_array_get(tests, i), "status"), "not-judged") == 0)
            return g_strdup(json_text(json_array_get(tests, i), "output"));
    return g_strdup(json_text(report, "stopped"));
}

static char *as_one_line(const char *text)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (; *text != '\0' && line->len < MAX_DETAIL_BYTES; text++)
        if (!g_ascii_isspace(text[0]) || !g_ascii_isspace(text[1]))
            g_string_append_c(line, g_ascii_isspace(*text) ? ' ' : *text);
    return g_strstrip(text_printable(line->str, -1));
}

static Verdict *verdict_of_file(json_t *file, const char *html)
{
    const json_t *report = json_object_get(file, "report");
    Status status = status_of(report);
    g_autofree char *cause =
        json_is_object(report) ? cause_of(status, report) : g_strdup(json_text(file, "problem"));
    Verdict *verdict = g_new(Verdict, 1);
    *verdict = (Verdict){status, as_one_line(cause), file, report, json_text(file, "text"), g_strdup(html)};
    return verdict;
}

Verdict *verdict_new(json_t *report, const char *text, const char *html, const char *problem)
{
    g_autofree char *valid_text = text_printable(text, -1),
                    *valid_problem = text_printable(report == NULL ? problem : "", -1);
    return verdict_of_file(json_pack("{si ss sO? ss ss}", "format", BATCH_FORMAT, "kit_version", KIT_VERSION,
                                     "report", report, "problem", valid_problem, "text", valid_text),
                           html);
}

void verdict_free(Verdict *verdict)
{
    g_free(verdict->detail);
    g_free(verdict->html);
    json_decref(verdict->file);
    g_free(verdict);
}

bool store_add_verdict(const Store *store, const char *source, const Verdict *verdict, GError **error)
{
    g_autoptr(Verdict) known = store_verdict(store, source);
    if (verdict->status == STATUS_KIT_FAILURE && known->status != STATUS_KIT_FAILURE)
        return true;
    g_autofree char *path = verdict_path(store, source, "json"), *page = verdict_path(store, source, "html");
    return file_save(page, verdict->html, -1, error) && file_save_json(path, verdict->file, error);
}

Verdict *store_verdict(const Store *store, const char *source)
{
    g_autofree char *path = verdict_path(store, source, "json");
    json_t *file = json_load_file(path, 0, NULL);
    return file != NULL ? verdict_of_file(file, "") : verdict_new(NULL, "", "", "it has not been graded yet");
}

void store_load_page(const Store *store, const char *source, Verdict *verdict)
{
    g_autofree char *path = verdict_path(store, source, "html");
    g_free(verdict->html);
    verdict->html = text_of_file(path);
}

GPtrArray *store_pending(const Store *store, const GPtrArray *sources)
{
    GPtrArray *pending = g_ptr_array_new();
    for (guint i = 0; i < sources->len; i++) {
        g_autoptr(Verdict) verdict = store_verdict(store, sources->pdata[i]);
        if (verdict->status == STATUS_KIT_FAILURE)
            g_ptr_array_add(pending, sources->pdata[i]);
    }
    return pending;
}
