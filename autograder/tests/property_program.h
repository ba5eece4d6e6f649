// A small stream program as plain data, and its CUDA text. property/prelude.cuh declares what the text names.
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { BUFFER_BYTES = 256, DEVICE_COUNT = 2, STREAM_SLOTS = 4, EVENT_COUNT = 4, MAX_STEPS = 24 };

typedef enum {
    BUFFER_ON_0,
    BUFFER_ALSO_ON_0,
    BUFFER_ON_1,
    BUFFER_POOLED, // from cudaMallocAsync, on device 0
    BUFFER_PINNED,
    BUFFER_REGISTERED,
    BUFFER_PAGEABLE,
    BUFFER_COUNT
} Buffer;

// `count` bytes, `stride` apart. A zeroed span is empty.
typedef struct {
    Buffer buffer;
    int start;
    int stride;
    int count;
} Span;

typedef enum {
    QUEUE_LEGACY,
    QUEUE_PER_THREAD,
    QUEUE_BLOCKING,
    QUEUE_NON_BLOCKING,
    QUEUE_CAPTURING
} QueueKind;

// A stream. Two with equal fields are the same stream.
typedef struct {
    QueueKind kind;
    int device;
    int slot;  // the variable that holds its handle
    int birth; // the step that created it
} Queue;

typedef enum {
    STEP_SET_DEVICE,
    STEP_CREATE_STREAM,
    STEP_DESTROY_STREAM,
    STEP_RECORD,
    STEP_WAIT_EVENT,
    STEP_SYNC_EVENT,
    STEP_POLL_EVENT, // until it succeeds
    STEP_QUERY_EVENT,
    STEP_SYNC_STREAM,
    STEP_POLL_STREAM,
    STEP_QUERY_STREAM,
    STEP_SYNC_DEVICE,
    STEP_COPY,
    STEP_COPY_ASYNC,
    STEP_COPY_PEER,
    STEP_COPY_PEER_ASYNC,
    STEP_MEMSET,
    STEP_MEMSET_ASYNC,
    STEP_KERNEL,
    STEP_ATOMIC_KERNEL,
    STEP_HOST_ACCESS,
    STEP_HOST_FUNCTION,
    STEP_MALLOC_ASYNC,
    STEP_FREE_ASYNC,
    STEP_FREE, // by the call that suits the buffer
    STEP_BEGIN_CAPTURE,
    STEP_END_CAPTURE,
    STEP_LAUNCH_GRAPH,
    STEP_KIND_COUNT
} StepKind;

typedef struct {
    StepKind kind;
    int device;  // the current one, once the step is done
    Queue queue; // the legacy stream, for a call that takes none
    int event;
    Span read;
    Span written; // or allocated, or freed
} Step;

typedef struct {
    Step steps[MAX_STEPS];
    int count;
} Program;

bool buffer_is_host(Buffer buffer);
int buffer_device(Buffer buffer);

// One line of CUDA, without its newline.
void step_print(const Step *step, GString *text);
