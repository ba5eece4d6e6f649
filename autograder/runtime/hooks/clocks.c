// A wait followed by a look at the clock is there to time the work, and so is no lost overlap.
#include "runtime/hooks/hooks.h"

#include "runtime/state/runtime.h"

#include <sys/time.h>
#include <time.h>

static void note_clock(void)
{
    HostThread *thread = host_active;
    if (thread == NULL || !runtime.policy->records_clock_reads || !thread->has_waited)
        return;
    INSIDE_KIT;
    thread->has_waited = false;
    runtime_lock();
    runtime_record((Record){.kind = RECORD_CLOCK}, NULL);
    runtime_unlock();
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
    note_clock();
    return REAL(clock_gettime)(clock, time);
}

int gettimeofday(struct timeval *time, void *zone)
{
    note_clock();
    return REAL(gettimeofday)(time, zone);
}

clock_t clock(void)
{
    note_clock();
    return REAL(clock)();
}
