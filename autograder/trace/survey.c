// The records here have not been checked yet. A malformed one does no harm, and is refused later.
#include "trace/survey.h"

#include "trace/limits.h"

// A footprint with more pieces counts as one.
enum { MAX_PIECES = 16 };

static bool is_plain_host_access(const Record *record, bool is_callback)
{
    return record->kind == RECORD_ACCESS && record->access.op == 0 && !is_callback &&
           record->access.mode != ACCESS_WAITING_FREE;
}

static void add_shared(RangeSet *shared, const Record *record, bool is_callback)
{
    if (record->kind == RECORD_SCENARIO)
        ranges_add(shared, 0, UINT64_MAX);
    if (record->kind == RECORD_BUFFER && buffer_has_guards(record))
        ranges_add(shared, buffer_with_guards(record).start, buffer_with_guards(record).end);
    if (record->kind != RECORD_ACCESS || is_plain_host_access(record, is_callback))
        return;
    RangeSet bytes = record_ranges(record);
    if (bytes.count <= MAX_PIECES)
        ranges_add_all(shared, &bytes);
    else
        ranges_add(shared, ranges_bounds(&bytes).start, ranges_bounds(&bytes).end);
}

// What the runtime counts against CHECK_MAX_RECORDS.
static bool is_call(const Record *record)
{
    return record->kind == RECORD_THREAD || (record->thread != 0 && record->kind != RECORD_ACCESS);
}

Survey survey_of(Cursor *cursor)
{
    Survey survey = {0};
    g_autoptr(GArray) is_callback = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(bool)), 1); // by thread
    uint64_t calls = 0;
    bool has_stop = false;
    for (const Record *record; (record = cursor_next(cursor)) != NULL;) {
        add_shared(&survey.shared, record,
                   record->thread < is_callback->len && g_array_index(is_callback, bool, record->thread));
        if (record->kind == RECORD_THREAD)
            g_array_append_val(is_callback, (bool){record->start.callback != 0});
        calls += is_call(record);
        has_stop |= record->kind == RECORD_STOP;
        survey.is_too_long |=
            record->kind == RECORD_STOP && record->stop.kind == STOP_LIMIT && calls >= CHECK_MAX_RECORDS;
    }
    survey.is_too_long |= !has_stop && cursor->size > MAX_TRACE_BYTES / 2; // no room was left for a stop
    ranges_normalize(&survey.shared);
    return survey;
}

void survey_clear(Survey *survey)
{
    ranges_clear(&survey->shared);
}

bool survey_needs(const Survey *survey, const Record *record, bool is_callback)
{
    RangeSet bytes = record_ranges(record);
    return !is_plain_host_access(record, is_callback) || ranges_overlap(&survey->shared, &bytes);
}

bool survey_skips(const Survey *survey, const Record *record, uint64_t offset)
{
    return survey->is_too_long && offset > SEARCHED_TRACE_BYTES && record->kind != RECORD_STRING &&
           record->kind != RECORD_SITE && record->kind != RECORD_STOP;
}
