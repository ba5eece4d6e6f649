#include "runtime/gpu/gate.h"

#include "runtime/gpu/flights.h"

enum {
    MAX_HELD = 256,      // the driver blocks the host once its queues are full
    QUIET_US = 50 * 1000 // so the gate also opens when no work has come for this long
};

static GMutex lock;
static GCond opened;
static gsize closings, openings;
static gint64 deadline;

// These belong to the host.
static CUcontext context;
static CUstream gate_stream;
static CUevent gate_event;
static GHashTable *held_streams;
static guint held_count; // 0 while the gate is open

// The driver runs this in the gate's stream.
static void stay_closed(void *closing)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    while (openings < GPOINTER_TO_SIZE(closing) && g_get_monotonic_time() < deadline)
        g_cond_wait_until(&opened, &lock, deadline);
    openings = MAX(openings, GPOINTER_TO_SIZE(closing));
}

static void close_gate(void)
{
    if (gate_stream == NULL) {
        held_streams = g_hash_table_new(NULL, NULL);
        flights_check(driver.cuCtxGetCurrent(&context));
        flights_check(driver.cuStreamCreateWithPriority(&gate_stream, CU_STREAM_NON_BLOCKING, 0));
        flights_check(driver.cuEventCreate(&gate_event, CU_EVENT_DISABLE_TIMING));
    }
    g_hash_table_remove_all(held_streams);
    CUcontext current = NULL;
    flights_check(driver.cuCtxGetCurrent(&current));
    flights_check(driver.cuCtxSetCurrent(context));
    flights_check(driver.cuLaunchHostFunc(gate_stream, stay_closed, GSIZE_TO_POINTER(++closings)));
    flights_check(driver.cuEventRecord(gate_event, gate_stream));
    flights_check(driver.cuCtxSetCurrent(current));
}

void gate_hold(CUstream stream)
{
    g_mutex_lock(&lock);
    deadline = g_get_monotonic_time() + QUIET_US;
    bool has_opened_itself = openings == closings;
    g_mutex_unlock(&lock);
    if (held_count == MAX_HELD || has_opened_itself)
        gate_open();
    if (held_count++ == 0)
        close_gate();
    if (g_hash_table_add(held_streams, stream))
        flights_check(driver.cuStreamWaitEvent(stream, gate_event, 0));
}

void gate_open(void)
{
    if (held_count == 0)
        return;
    held_count = 0;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    openings = closings;
    g_cond_broadcast(&opened);
}
