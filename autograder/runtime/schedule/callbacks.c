#include "runtime/schedule/callbacks.h"

#include "runtime/state/runtime.h"
#include "runtime/state/stop.h"

enum {
    ACQUIRES_OF_A_POLL = 8,
    GIVE_WAY_US = 1000,
    GRACE_US = 200 * 1000,      // the host gives way to one callback for this long
    PARKED_US = 200 * 1000,     // after this the host must be waiting in some way that we cannot see
    HOST_WAKING_US = 20 * 1000, // a blocked host gets this long to wake up from the last callback
};

static GQueue queue; // the head is running
static void (*run_task)(Task *task);
static HostThread *server;
static bool overdue, parked, current_is_needed, all_are_needed;
static atomic_int blocked_hosts;
static _Thread_local unsigned acquires;

static gpointer serve(G_GNUC_UNUSED gpointer unused)
{
    host_thread_adopt()->is_callback = true;
    stop_watch_thread();
    runtime_lock();
    server = host_self;
    for (;;) {
        while (g_queue_is_empty(&queue))
            runtime_wait(0);
        run_task(g_queue_peek_head(&queue));
        g_queue_pop_head(&queue);
        runtime.has_queued_callbacks = !g_queue_is_empty(&queue);
        overdue = current_is_needed = false;
        runtime_wake();
    }
    return NULL;
}

void callbacks_add(Task *task, void (*run)(Task *task))
{
    if (run_task == NULL)
        g_thread_unref(g_thread_new("callbacks", serve, NULL));
    run_task = run;
    g_queue_push_tail(&queue, task);
    runtime.has_queued_callbacks = true;
    runtime_wake();
}

const Task *callbacks_running(void)
{
    return g_queue_peek_head(&queue);
}

static bool is_needed(void)
{
    return current_is_needed || all_are_needed;
}

void callbacks_let_run(void)
{
    while (!host_self->is_callback && !g_queue_is_empty(&queue) && !overdue && !(parked && !is_needed()) &&
           !(server != NULL && server->waiting))
        if (!runtime_wait(g_get_monotonic_time() + GRACE_US))
            overdue = !g_queue_is_empty(&queue);
}

void callbacks_need_next(void)
{
    if (current_is_needed || g_queue_is_empty(&queue))
        return;
    current_is_needed = true;
    runtime_wake();
}

void callbacks_need_all(void)
{
    all_are_needed = true;
    runtime_wake();
}

void callbacks_note_submission(void)
{
    all_are_needed = false;
    acquires = 0;
}

void callbacks_note_acquire(void)
{
    if (parked && !host_self->is_callback && ++acquires % ACQUIRES_OF_A_POLL == 0)
        callbacks_need_next();
}

void callbacks_await_need(void)
{
    parked = true;
    runtime_wake();
    gint64 since = g_get_monotonic_time();
    while (!is_needed()) {
        bool host_is_blocked = blocked_hosts > 0;
        if (!runtime_wait(since + (host_is_blocked ? HOST_WAKING_US : PARKED_US)) &&
            (!host_is_blocked || blocked_hosts > 0))
            all_are_needed = true;
    }
    parked = false;
    current_is_needed = true; // once is enough
}

void callbacks_park(void)
{
    if (host_active == NULL || !host_active->is_callback)
        return;
    INSIDE_KIT;
    runtime_lock();
    callbacks_await_need();
    runtime_unlock();
}

void callbacks_give_way(void)
{
    if (host_active == NULL || !runtime_is_concurrent())
        return;
    INSIDE_KIT;
    runtime_lock();
    if (current_is_needed && !host_self->is_callback)
        runtime_wait(g_get_monotonic_time() + GIVE_WAY_US);
    runtime_unlock();
}

void callbacks_note_timed_wait(void)
{
    if (host_active == NULL || host_active->is_callback || !runtime_is_concurrent())
        return;
    runtime_lock();
    callbacks_need_next();
    runtime_unlock();
}

void callbacks_note_blocked(bool blocked)
{
    HostThread *thread = host_active;
    if (thread == NULL)
        return;
    thread->waiting = blocked;
    if (!thread->is_callback) {
        blocked_hosts += blocked ? 1 : -1;
        if (blocked)
            callbacks_note_timed_wait();
    } else if (blocked) {
        runtime_lock();
        runtime_wake();
        runtime_unlock();
    }
}
