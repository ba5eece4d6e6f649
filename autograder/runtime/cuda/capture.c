#include "runtime/cuda/capture.h"

#include "runtime/cuda/graphs.h"
#include "runtime/cuda/versions.h"

struct Capture {
    WorkGraph *graph;
    GPtrArray *streams; // the first began it
    enum cudaStreamCaptureMode mode;
    const HostThread *thread;
    bool spoiled;
    bool ended;
};

static GList *captures; // those in progress
static _Thread_local enum cudaStreamCaptureMode thread_mode = cudaStreamCaptureModeGlobal;

static cudaError_t spoil(Capture *capture, cudaError_t error, const char *reason)
{
    bool first = !capture->spoiled;
    capture->spoiled = !capture->ended;
    return first ? api_fail(FAILURE_API, error, "%s", reason) : api_decline(error);
}

// What fails after the first mistake is only its consequence.
static cudaError_t check_unspoiled(const Capture *capture)
{
    return capture->spoiled ? api_decline(cudaErrorStreamCaptureInvalidated) : cudaSuccess;
}

static Capture *capture_on_device(int device, bool blocking_only)
{
    for (GList *link = captures; link != NULL; link = link->next) {
        Capture *capture = link->data;
        FOR_EACH_POINTER (const Stream, stream, capture->streams)
            if (stream->device == device && !(blocking_only && stream->type == STREAM_NON_BLOCKING))
                return capture;
    }
    return NULL;
}

bool capture_in_progress(void)
{
    return captures != NULL;
}

cudaError_t capture_refuse_stream(const Stream *stream)
{
    if (stream->captured.capture != NULL)
        return spoil(stream->captured.capture, cudaErrorStreamCaptureUnsupported,
                     "the call is not allowed on a stream that is being captured");
    Capture *capture = stream->type == STREAM_LEGACY ? capture_on_device(stream->device, true) : NULL;
    return capture == NULL
               ? cudaSuccess
               : spoil(capture, cudaErrorStreamCaptureImplicit,
                       "the default stream cannot be used while a blocking stream is being captured");
}

cudaError_t capture_refuse_event(const Event *event)
{
    Capture *capture = event->captured.capture;
    if (capture == NULL)
        return cudaSuccess;
    return spoil(capture, capture->ended ? cudaErrorInvalidValue : cudaErrorCapturedEvent,
                 "the event was last recorded in a capture, so it never really happens");
}

cudaError_t capture_refuse_device(int device)
{
    Capture *capture = capture_on_device(device, false);
    return capture == NULL ? cudaSuccess
                           : spoil(capture, cudaErrorStreamCaptureUnsupported,
                                   "the device cannot be waited for during a capture");
}

cudaError_t capture_refuse_unsafe_call(void)
{
    for (GList *link = captures; link != NULL && thread_mode != cudaStreamCaptureModeRelaxed;
         link = link->next) {
        Capture *capture = link->data;
        bool own = capture->thread == host_self && capture->mode != cudaStreamCaptureModeRelaxed;
        if (own ||
            (capture->mode == cudaStreamCaptureModeGlobal && thread_mode == cudaStreamCaptureModeGlobal))
            return spoil(capture, cudaErrorStreamCaptureUnsupported,
                         "the call is not allowed during a capture");
    }
    return cudaSuccess;
}

static void add_tails(CapturePoint *point, const GPtrArray *tails)
{
    FOR_EACH_POINTER (WorkNode, tail, tails)
        if (!g_ptr_array_find(point->tails, tail, NULL))
            g_ptr_array_add(point->tails, tail);
}

static void enter_capture(CapturePoint *point, Capture *capture)
{
    point->capture = capture;
    point->tails = point->tails != NULL ? point->tails : g_ptr_array_new();
    g_ptr_array_set_size(point->tails, 0);
}

cudaError_t capture_add(Stream *stream, const Work *work)
{
    CapturePoint *point = &stream->captured;
    TRY(check_unspoiled(point->capture));
    WorkNode *node =
        workgraph_add(point->capture->graph, work, (WorkNode **)point->tails->pdata, point->tails->len);
    g_ptr_array_set_size(point->tails, 0);
    g_ptr_array_add(point->tails, node);
    return cudaSuccess;
}

cudaError_t capture_record(Event *event, Stream *stream)
{
    TRY(check_unspoiled(stream->captured.capture));
    enter_capture(&event->captured, stream->captured.capture);
    add_tails(&event->captured, stream->captured.tails);
    return cudaSuccess;
}

cudaError_t capture_wait(Stream *stream, const Event *event, bool recorded)
{
    Capture *own = stream->captured.capture, *other = event->captured.capture;
    if (other == NULL)
        return recorded ? spoil(own, cudaErrorStreamCaptureIsolation,
                                "a captured stream cannot wait for an event recorded outside the capture; if "
                                "this joins another stream, fork that one first, with an event recorded "
                                "after the capture began")
                        : cudaSuccess;
    if (other->ended)
        return capture_refuse_event(event);
    TRY(check_unspoiled(other));
    if (stream->type == STREAM_LEGACY)
        return spoil(other, cudaErrorStreamCaptureImplicit, "the default stream cannot join a capture");
    if (own != NULL && own != other)
        return spoil(own, cudaErrorStreamCaptureMerge, "the event belongs to another capture");
    if (own == NULL) {
        enter_capture(&stream->captured, other);
        g_ptr_array_add(other->streams, stream);
    }
    add_tails(&stream->captured, event->captured.tails);
    return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, enum cudaStreamCaptureMode mode)
{
    API_CALL_ON(stream, handle);
    REQUIRE(stream->type != STREAM_LEGACY, cudaErrorStreamCaptureUnsupported,
            "the default stream cannot be captured");
    REQUIRE(stream->captured.capture == NULL, cudaErrorIllegalState, "the stream is being captured already");
    Capture *capture = g_new(Capture, 1);
    *capture = (Capture){workgraph_new(), g_ptr_array_new(), mode, .thread = host_self};
    g_ptr_array_add(capture->streams, stream);
    enter_capture(&stream->captured, capture);
    captures = g_list_prepend(captures, capture);
    return cudaSuccess;
}

// Has every captured node been joined back into the first stream? Nodes follow their dependencies in the
// list.
static bool is_joined(const Capture *capture, const GPtrArray *tails)
{
    g_autoptr(GHashTable) joined = g_hash_table_new(NULL, NULL);
    FOR_EACH_POINTER (WorkNode, tail, tails)
        g_hash_table_add(joined, tail);
    for (guint i = capture->graph->nodes->len; i-- > 0;) {
        const WorkNode *node = capture->graph->nodes->pdata[i];
        if (!g_hash_table_contains(joined, node))
            return false;
        FOR_EACH_POINTER (WorkNode, before, node->after)
            g_hash_table_add(joined, before);
    }
    return true;
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t *graph)
{
    API_CALL_ON(stream, handle);
    Capture *capture = stream->captured.capture;
    REQUIRE(capture != NULL, cudaErrorIllegalState, "the stream is not being captured");
    REQUIRE_POINTER(graph);
    *graph = NULL;
    if (capture->streams->pdata[0] != stream)
        return spoil(capture, cudaErrorStreamCaptureUnmatched,
                     "a capture must end in the stream where it began");
    cudaError_t error = check_unspoiled(capture);
    if (error == cudaSuccess && capture->mode != cudaStreamCaptureModeRelaxed && capture->thread != host_self)
        error = spoil(capture, cudaErrorStreamCaptureWrongThread,
                      "a capture must end in the thread where it began");
    if (error == cudaSuccess && !is_joined(capture, stream->captured.tails))
        error = spoil(capture, cudaErrorStreamCaptureUnjoined,
                      "work forked to another stream was not joined back");
    FOR_EACH_POINTER (Stream, member, capture->streams)
        member->captured.capture = NULL;
    capture->ended = true;
    captures = g_list_remove(captures, capture);
    handle_excuse_missing_graphs(error != cudaSuccess);
    TRY(error);
    RETURN_VALUE(graph, (cudaGraph_t)capture->graph);
}

static cudaError_t capture_status(const Stream *stream, enum cudaStreamCaptureStatus *status)
{
    const Capture *capture = stream->captured.capture;
    if (stream->type == STREAM_LEGACY && capture_on_device(stream->device, true) != NULL)
        return api_decline(cudaErrorStreamCaptureImplicit);
    RETURN_VALUE(status, capture == NULL    ? cudaStreamCaptureStatusNone
                         : capture->spoiled ? cudaStreamCaptureStatusInvalidated
                                            : cudaStreamCaptureStatusActive);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t handle, enum cudaStreamCaptureStatus *status)
{
    API_CALL_ON(stream, handle);
    return capture_status(stream, status);
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t handle, enum cudaStreamCaptureStatus *status,
                                     unsigned long long *id, cudaGraph_t *graph,
                                     const cudaGraphNode_t **tails, EDGE_DATA_OUT size_t *count)
{
    API_CALL_ON(stream, handle);
    if (HAS_EDGE_DATA)
        api_unsupported("data on graph edges");
    const CapturePoint *point = &stream->captured;
    if (point->capture != NULL && id != NULL)
        *id = (uintptr_t)point->capture;
    if (point->capture != NULL && graph != NULL)
        *graph = (cudaGraph_t)point->capture->graph;
    if (point->capture != NULL && tails != NULL)
        *tails = (const cudaGraphNode_t *)point->tails->pdata;
    if (count != NULL)
        *count = point->capture != NULL ? point->tails->len : 0;
    return capture_status(stream, status);
}

cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode)
{
    API_CALL;
    REQUIRE_POINTER(mode);
    enum cudaStreamCaptureMode previous = thread_mode;
    thread_mode = *mode;
    RETURN_VALUE(mode, previous);
}
