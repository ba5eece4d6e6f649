#include "sandbox/workspace_usage.h"

#include "base/each.h"
#include "base/processes.h"

// An interval without computation counts as this fraction of itself. None is free, so that every wait ends.
static const int DISCOUNTS[] = {[THREAD_ASLEEP] = 1, [THREAD_AWAITS_DISK] = 10, [THREAD_RUNNABLE] = 1000};

static const ProcessSample *find_process(const GArray *samples, GPid id)
{
    for (guint i = 0; samples != NULL && i < samples->len; i++)
        if (g_array_index(samples, ProcessSample, i).id == id)
            return &g_array_index(samples, ProcessSample, i);
    return NULL;
}

// Processes that live for less than an interval hide their CPU time, so a new one costs the whole interval.
void usage_sample(Usage *usage, const GArray *groups, int64_t interval_us)
{
    g_autoptr(GArray) earlier = usage->processes;
    *usage = (Usage){usage->spent_us, .processes = processes_sample((const GPid *)groups->data, groups->len)};
    ThreadState state = THREAD_ASLEEP;
    int64_t computed_us = 0;
    bool any_is_new = false;
    FOR_EACH (const ProcessSample, now, usage->processes) {
        const ProcessSample *before = find_process(earlier, now->id);
        usage->threads += now->threads;
        usage->memory_bytes += now->memory_bytes;
        computed_us += MAX(now->cpu_us - (before != NULL ? before->cpu_us : 0), 0);
        state = MAX(state, now->state);
        any_is_new |= before == NULL;
    }
    usage->spent_us += MAX(computed_us, any_is_new ? interval_us : interval_us / DISCOUNTS[state]);
}

void usage_clear(Usage *usage)
{
    g_clear_pointer(&usage->processes, g_array_unref);
}
