// Starts, ends and joins the program's threads. std::thread comes through here too.
#include "runtime/hooks/hooks.h"

#include "runtime/state/runtime.h"

#include <limits.h>

typedef struct {
    void *(*routine)(void *);
    void *argument;
} Start;

static pthread_key_t end_key;

// Runs when the thread ends, however it does. It puts itself off so that the program's own destructors come
// first.
static void end_thread(void *rounds)
{
    if (GPOINTER_TO_INT(rounds) < PTHREAD_DESTRUCTOR_ITERATIONS) {
        pthread_setspecific(end_key, GINT_TO_POINTER(GPOINTER_TO_INT(rounds) + 1));
        return;
    }
    host_active = host_self;
    sync_note(SYNC_RELEASE, (uint64_t)pthread_self(), 0, NULL);
    runtime_end_thread();
}

static void leave_routine(G_GNUC_UNUSED void *unused)
{
    host_active = NULL;
    host_self->depth = 0;
    host_self->is_ending = true;
}

static void *start_thread(void *data)
{
    Start start = *(Start *)data;
    HostThread *thread = runtime_begin_thread();
    RangeSet stack = ranges_of(&thread->stack);
    accesses_write_now(thread, 0, &stack, ACCESS_RECYCLE);
    pthread_setspecific(end_key, GINT_TO_POINTER(1));
    host_active = thread;
    sync_note(SYNC_ACQUIRE, (uintptr_t)data, 0, NULL);
    void *result;
    pthread_cleanup_push(leave_routine, NULL);
    result = start.routine(start.argument);
    pthread_cleanup_pop(true);
    return result;
}

static void create_end_key(void)
{
    pthread_key_create(&end_key, end_thread);
}

int pthread_create(pthread_t *handle, const pthread_attr_t *attributes, void *(*routine)(void *),
                   void *argument)
{
    if (host_active == NULL)
        return REAL(pthread_create)(handle, attributes, routine, argument);
    Start *start = g_new(Start, 1); // never freed: its address names this start
    *start = (Start){routine, argument};
    runtime_become_concurrent();
    runtime.unjoined_threads++;
    sync_note(SYNC_RELEASE, (uintptr_t)start, 0, CALLER);
    INSIDE_KIT;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_end_key);
    return REAL(pthread_create)(handle, attributes, start_thread, start);
}

int pthread_join(pthread_t handle, void **result)
{
    int error = BLOCKING(REAL(pthread_join)(handle, result));
    runtime.unjoined_threads -= error == 0 && host_active != NULL;
    if (error == 0)
        sync_note(SYNC_ACQUIRE, (uint64_t)handle, 0, CALLER);
    return error;
}
