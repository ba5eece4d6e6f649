// Runs callbacks, one at a time, on a thread of ours, and paces them against the host.
//
// The host pauses to let each callback finish, so that runs repeat exactly. It goes on if the callback blocks
// or takes long. A callback that comes to a lock or an atomic is parked there until the host needs it.
// Otherwise it would always get there first, and a host that only happened to use the same lock would seem to
// have waited.
//
// Call these with the runtime's lock, unless noted.
#pragma once

#include "runtime/state/backend.h"

// Queues a task whose predecessors have all started. `run` is called with the lock, and is given the task.
void callbacks_add(Task *task, void (*run)(Task *task));
const Task *callbacks_running(void); // or NULL

// The host gives way, until the callbacks are done, blocked or parked.
void callbacks_let_run(void);

// The host needs the parked callback: just that one, or all until it submits more work.
void callbacks_need_next(void);
void callbacks_need_all(void);
void callbacks_note_submission(void);

// On the callbacks' thread: parks the next one before it starts.
void callbacks_await_need(void);

// A host thread has acquired something. One that does so over and over is polling.
void callbacks_note_acquire(void);

// Without the lock, from the hooks. They do nothing for the kit's own calls.
void callbacks_park(void);
void callbacks_give_way(void); // the thread has unlocked something that a needed callback may want
void callbacks_note_blocked(bool blocked); // the thread enters or leaves a wait with no time limit
void callbacks_note_timed_wait(void);
