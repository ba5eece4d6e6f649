#include "runtime/schedule/sync.h"

#include "runtime/host/sites.h"
#include "runtime/schedule/callbacks.h"
#include "runtime/state/runtime.h"

#include <errno.h>

static uint64_t releases;

// A thread that spins on an object learns nothing new until some thread releases something.
static _Thread_local struct {
    ThreadId thread; // each callback is a new one
    uint64_t object;
    uint64_t releases;
} last_acquire;

void sync_note_locked(SyncKind kind, uint64_t object, uint32_t value, const void *caller)
{
    INSIDE_KIT;
    if (kind == SYNC_ACQUIRE) {
        callbacks_note_acquire();
        if (last_acquire.object == object && last_acquire.releases == releases &&
            last_acquire.thread == host_self->id)
            return;
        last_acquire.thread = host_self->id;
        last_acquire.object = object;
        last_acquire.releases = releases;
    } else if (kind == SYNC_SEMAPHORE_WAIT) {
        callbacks_need_all(); // any that could have posted first must be on record
        callbacks_let_run();
    } else {
        releases++;
        host_self->shares++;
    }
    SiteId site = caller == NULL ? 0 : sites_innermost(host_self, caller);
    runtime_record((Record){RECORD_SYNC, .site = site, .sync = {object, kind, value}}, NULL);
}

void sync_note(SyncKind kind, uint64_t object, uint32_t value, const void *caller)
{
    if (host_active == NULL || (!runtime_is_concurrent() && (kind == SYNC_RELEASE || kind == SYNC_ACQUIRE)))
        return;
    int program_errno = errno;
    runtime_lock();
    sync_note_locked(kind, object, value, caller);
    runtime_unlock();
    errno = program_errno;
}
