#include "runtime/state/runtime.h"

#include "runtime/host/accesses.h"
#include "runtime/state/stop.h"
#include "trace/writer.h"

Runtime runtime;

static GMutex lock;
static GCond progress;
static uint32_t counts[RECORD_KIND_COUNT];
static uint64_t records_spent;
static atomic_bool concurrent;

void runtime_init(const Backend *backend, int device_count, const Policy *policy)
{
    runtime.backend = backend;
    runtime.device_count = device_count;
    runtime.policy = policy;
    runtime.order = order_new();
}

void runtime_lock(void)
{
    g_mutex_lock(&lock);
}

void runtime_unlock(void)
{
    g_mutex_unlock(&lock);
}

bool runtime_wait(gint64 deadline)
{
    if (deadline != 0)
        return g_cond_wait_until(&progress, &lock, deadline);
    g_cond_wait(&progress, &lock);
    return true;
}

void runtime_wake(void)
{
    g_cond_broadcast(&progress);
}

void runtime_reset_allowance(void)
{
    records_spent = 0;
}

NodeId runtime_record(Record record, const void *payload)
{
    if (++records_spent > runtime.policy->records.most)
        stop_program(runtime.policy->when_past_limit, record.site, "%s", runtime.policy->records.complaint);
    if (record.kind != RECORD_THREAD) {
        accesses_flush(host_self);
        record.thread = host_self->id;
    }
    trace_write(&record, payload);
    return order_add(runtime.order, &record, payload);
}

uint32_t runtime_introduce(Record record, const void *payload)
{
    runtime_record(record, payload);
    return ++counts[record.kind];
}

HostThread *runtime_begin_thread(void)
{
    runtime_lock();
    HostThread *thread = host_thread_adopt();
    thread->id = runtime_introduce((Record){RECORD_THREAD, .start.stack = thread->stack}, NULL);
    runtime_unlock();
    host_thread_list(thread, true);
    stop_watch_thread();
    return thread;
}

void runtime_end_thread(void)
{
    host_active = NULL;
    runtime_lock();
    runtime_record((Record){.kind = RECORD_THREAD_END}, NULL);
    runtime_unlock();
    stop_unwatch_thread();
    host_thread_drop();
}

bool runtime_is_concurrent(void)
{
    return concurrent;
}

void runtime_become_concurrent(void)
{
    concurrent = true;
}
