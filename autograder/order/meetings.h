// Order between host threads: what a lock, join, barrier, atomic or semaphore makes a thread wait for.
#pragma once

#include "order/clocks.h"

typedef struct Meetings Meetings;

Meetings *meetings_new(Graph *graph, Clocks *promised);
void meetings_free(Meetings *meetings);

// Gives the open `node` of a RECORD_SYNC its edges, and closes it. `previous` is the thread's node before it.
void meetings_add(Meetings *meetings, const Record *record, NodeId previous, NodeId node);
