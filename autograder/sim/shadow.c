#include "sim/shadow.h"

#include "runtime/memory.h"
#include "runtime/scheduler.h"
#include "sim/execute.h"

// The host waits when this much copied memory is queued.
#define MAX_QUEUED_BYTES (UINT64_C(2) << 30)

typedef struct {
    OpId op;
    Work work;
    GArray *snapshot; // PtxRegion, whose bytes the job owns
    uint64_t bytes;
} Job;

static GMutex lock;
static GCond changed;
static GQueue jobs; // the head is running
static uint64_t queued_bytes;

static void run_job(Job *job)
{
    uint64_t steps;
    if (scheduler_device_error() != cudaSuccess)
        return;
    if (job->work.kind == OP_KERNEL)
        execute_kernel(job->op, &job->work, (Execution){.is_shadow = true, .snapshot = job->snapshot},
                       &steps);
    else
        execute_transfer(&job->work);
}

static void free_job(Job *job)
{
    for (guint i = 0; i < job->snapshot->len; i++)
        g_free(g_array_index(job->snapshot, PtxRegion, i).bytes);
    g_array_unref(job->snapshot);
    work_clear(&job->work);
    g_free(job);
}

static gpointer serve_jobs(G_GNUC_UNUSED gpointer unused)
{
    g_mutex_lock(&lock);
    for (;;) {
        while (g_queue_is_empty(&jobs))
            g_cond_wait(&changed, &lock);
        Job *job = g_queue_peek_head(&jobs);
        g_mutex_unlock(&lock);
        run_job(job);
        g_mutex_lock(&lock);
        queued_bytes -= job->bytes;
        free_job(g_queue_pop_head(&jobs));
        g_cond_broadcast(&changed);
    }
    return NULL;
}

// The host memory that a kernel can be expected to use: what is mapped for that, and what its arguments point
// to.
static GPtrArray *host_memory_of(const Launch *launch)
{
    GPtrArray *found = g_ptr_array_new();
    const GPtrArray *mapped = memory_mapped_allocations();
    for (guint i = 0; i < mapped->len; i++)
        g_ptr_array_add(found, mapped->pdata[i]);
    size_t size;
    const uint64_t *words = g_bytes_get_data(launch->arguments, &size);
    for (size_t i = 0; i < size / sizeof *words; i++) {
        Allocation *allocation = memory_find(words[i]);
        if (allocation != NULL && is_host_visible(allocation) && !g_ptr_array_find(found, allocation, NULL))
            g_ptr_array_add(found, allocation);
    }
    return found;
}

static void note_device_write(Allocation *allocation, Range range)
{
    Range *written = &allocation->device_written;
    *written = written->start == written->end
                   ? range
                   : (Range){MIN(written->start, range.start), MAX(written->end, range.end)};
}

bool shadow_needs_settled_memory(const Work *work)
{
    if (work->kind == OP_KERNEL) {
        g_autoptr(GPtrArray) reached = host_memory_of(&work->launch);
        return reached->len > 0;
    }
    const Allocation *source = work->kind == OP_COPY ? memory_find(work->copy.from.address) : NULL;
    if (source == NULL || !is_host_visible(source))
        return false;
    Range span = rows_span(work->copy.from);
    return span.start < source->device_written.end && source->device_written.start < span.end;
}

// Returns the packed copy.
static Rows take_snapshot(Job *job, Rows rows)
{
    size_t size = rows.width * rows.height;
    PtxRegion region = {{rows.address, rows.address + size}, g_malloc(size)};
    Rows packed = {(uintptr_t)region.bytes, rows.width, rows.width, rows.height};
    execute_copy_rows(packed, rows);
    g_array_append_val(job->snapshot, region);
    job->bytes += size;
    return packed;
}

static void snapshot_inputs(Job *job)
{
    if (job->work.kind == OP_COPY && is_host_visible(memory_find(job->work.copy.from.address)))
        job->work.copy.from = take_snapshot(job, job->work.copy.from);
    if (job->work.kind != OP_KERNEL)
        return;
    g_autoptr(GPtrArray) reached = host_memory_of(&job->work.launch);
    for (guint i = 0; i < reached->len; i++) {
        Allocation *allocation = reached->pdata[i];
        size_t size = allocation->range.end - allocation->range.start;
        take_snapshot(job, (Rows){allocation->range.start, size, size, 1});
        note_device_write(allocation, allocation->range);
    }
}

// Only the GPU writes host memory.
static bool writes_host_memory(const Work *work)
{
    if (work->kind == OP_KERNEL)
        return false;
    Rows to = work->kind == OP_COPY ? work->copy.to : work->fill.to;
    Allocation *target = memory_find(to.address);
    if (target != NULL && is_host_visible(target))
        note_device_write(target, rows_span(to));
    return is_host_visible(target);
}

void shadow_add(OpId op, const Work *work)
{
    static GThread *server;
    if (work->kind == OP_CALLBACK || !op_is_work(work->kind) || writes_host_memory(work))
        return;
    if (server == NULL)
        server = g_thread_new("shadow", serve_jobs, NULL);
    Job *job = g_new(Job, 1);
    *job = (Job){op, work_copy(work), g_array_new(FALSE, FALSE, sizeof(PtxRegion)), 0};
    snapshot_inputs(job);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    while (queued_bytes > MAX_QUEUED_BYTES)
        g_cond_wait(&changed, &lock);
    queued_bytes += job->bytes;
    g_queue_push_tail(&jobs, job);
    g_cond_broadcast(&changed);
}

void shadow_drain(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    while (!g_queue_is_empty(&jobs))
        g_cond_wait(&changed, &lock);
}
