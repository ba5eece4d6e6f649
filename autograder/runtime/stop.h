// Every way in which the process ends, each leaving its reason as the trace's last word.
#pragma once

#include "host/thread.h"

// Installs the handlers for crashes and for exit().
void stop_init(void);

// Gives the calling thread a stack for the handlers, so that they survive a stack overflow.
void stop_watch_thread(void);
void stop_unwatch_thread(void);

G_GNUC_NORETURN G_GNUC_PRINTF(3, 4) void stop_program(StopKind kind, SiteId site, const char *format, ...);

// From another thread: stops the program at whatever line `thread` has reached. `reason` must stay valid.
void stop_at_thread(const HostThread *thread, const char *reason);

// The end of a program that ran its course: lets queued work finish, and says so in the trace.
void stop_finished(void);

// True in a child that the program forked.
bool stop_is_forked(void);
