#include "tests/property_program.h"

#include <string.h>

static const char *const buffer_names[BUFFER_COUNT] = {"on0",    "also_on0",   "on1",     "pooled",
                                                       "pinned", "registered", "pageable"};

// In these, $ and a letter stand for a field of the step: see print_field().
static const char *const statements[STEP_KIND_COUNT] = {
    [STEP_SET_DEVICE] = "cudaSetDevice($d);",
    [STEP_CREATE_STREAM] = "cudaStreamCreateWithFlags(&$q, $f);",
    [STEP_DESTROY_STREAM] = "destroy(&$q);",
    [STEP_RECORD] = "cudaEventRecord($e, $q);",
    [STEP_WAIT_EVENT] = "cudaStreamWaitEvent($q, $e, 0);",
    [STEP_SYNC_EVENT] = "cudaEventSynchronize($e);",
    [STEP_POLL_EVENT] = "while (cudaEventQuery($e) == cudaErrorNotReady) {}",
    [STEP_QUERY_EVENT] = "cudaEventQuery($e);",
    [STEP_SYNC_STREAM] = "cudaStreamSynchronize($q);",
    [STEP_POLL_STREAM] = "while (cudaStreamQuery($q) == cudaErrorNotReady) {}",
    [STEP_QUERY_STREAM] = "cudaStreamQuery($q);",
    [STEP_SYNC_DEVICE] = "cudaDeviceSynchronize();",
    [STEP_COPY] = "cudaMemcpy($Wp, $Rp, $Wn, cudaMemcpyDefault);",
    [STEP_COPY_ASYNC] = "cudaMemcpyAsync($Wp, $Rp, $Wn, cudaMemcpyDefault, $q);",
    [STEP_COPY_PEER] = "cudaMemcpyPeer($Wp, $Wd, $Rp, $Rd, $Wn);",
    [STEP_COPY_PEER_ASYNC] = "cudaMemcpyPeerAsync($Wp, $Wd, $Rp, $Rd, $Wn, $q);",
    [STEP_MEMSET] = "cudaMemset($Wp, 1, $Wn);",
    [STEP_MEMSET_ASYNC] = "cudaMemsetAsync($Wp, 1, $Wn, $q);",
    [STEP_KERNEL] = "move<<<1, 32, 0, $q>>>($Wp, $Ws, $Wn, $Rp, $Rs, $Rn);",
    [STEP_ATOMIC_KERNEL] = "count<<<1, 32, 0, $q>>>($Wp, $Wn);",
    [STEP_HOST_ACCESS] = "$h",
    [STEP_HOST_FUNCTION] = "cudaLaunchHostFunc($q, [](void *) { $h }, NULL);",
    [STEP_MALLOC_ASYNC] = "cudaMallocAsync((void **)&$Wb, BUFFER_BYTES, $q);",
    [STEP_FREE_ASYNC] = "cudaFreeAsync($Wb, $q);",
    [STEP_FREE] = "$Wf($Wb);",
    [STEP_BEGIN_CAPTURE] = "begin_capture();",
    [STEP_END_CAPTURE] = "end_capture();",
    [STEP_LAUNCH_GRAPH] = "cudaGraphLaunch(graph, $q);",
};

bool buffer_is_host(Buffer buffer)
{
    return buffer >= BUFFER_PINNED;
}

int buffer_device(Buffer buffer)
{
    return buffer == BUFFER_ON_1;
}

static const char *freeing_call(Buffer buffer)
{
    switch (buffer) {
    case BUFFER_PINNED: return "cudaFreeHost";
    case BUFFER_REGISTERED: return "cudaHostUnregister";
    case BUFFER_PAGEABLE: return "free";
    default: return "cudaFree";
    }
}

static void print_span_field(Span span, char field, GString *text)
{
    switch (field) {
    case 'b': g_string_append(text, buffer_names[span.buffer]); break;
    case 'p': g_string_append_printf(text, "%s + %d", buffer_names[span.buffer], span.start); break;
    case 's': g_string_append_printf(text, "%d", span.stride); break;
    case 'n': g_string_append_printf(text, "%d", span.count); break;
    case 'd': g_string_append_printf(text, "%d", buffer_device(span.buffer)); break;
    case 'f': g_string_append(text, freeing_call(span.buffer)); break;
    default: g_assert_not_reached();
    }
}

static void print_queue(Queue queue, GString *text)
{
    if (queue.kind == QUEUE_LEGACY)
        g_string_append(text, "0");
    else if (queue.kind == QUEUE_PER_THREAD)
        g_string_append(text, "cudaStreamPerThread");
    else
        g_string_append_printf(text, "%s[%d]", queue.kind == QUEUE_CAPTURING ? "branch" : "s", queue.slot);
}

// Host code either reads or writes.
static void print_host_loop(const Step *step, GString *text)
{
    bool writes = step->written.count > 0;
    Span span = writes ? step->written : step->read;
    g_string_append_printf(text, "for (int i = 0, x = 0; i < %d; i++) %s%s[%d + i * %d]%s;", span.count,
                           writes ? "" : "x += ", buffer_names[span.buffer], span.start, span.stride,
                           writes ? " = x" : "");
}

// Returns what follows the field's name.
static const char *print_field(const Step *step, const char *name, GString *text)
{
    switch (*name) {
    case 'R': print_span_field(step->read, name[1], text); return name + 2;
    case 'W': print_span_field(step->written, name[1], text); return name + 2;
    case 'd': g_string_append_printf(text, "%d", step->device); break;
    case 'e': g_string_append_printf(text, "e[%d]", step->event); break;
    case 'q': print_queue(step->queue, text); break;
    case 'h': print_host_loop(step, text); break;
    case 'f':
        g_string_append(text,
                        step->queue.kind == QUEUE_BLOCKING ? "cudaStreamDefault" : "cudaStreamNonBlocking");
        break;
    default: g_assert_not_reached();
    }
    return name + 1;
}

void step_print(const Step *step, GString *text)
{
    const char *rest = statements[step->kind];
    for (const char *mark = strchr(rest, '$'); mark != NULL; mark = strchr(rest, '$')) {
        g_string_append_len(text, rest, mark - rest);
        rest = print_field(step, mark + 1, text);
    }
    g_string_append(text, rest);
}
