// Stream capture: work goes into a graph instead of running, and some calls are refused meanwhile.
#pragma once

#include "runtime/cuda/handles.h"

cudaError_t capture_add(Stream *stream, const Work *work);
cudaError_t capture_record(Event *event, Stream *stream);

// A wait where the stream or the event is part of a capture. `recorded`: the event has an ordinary record.
cudaError_t capture_wait(Stream *stream, const Event *event, bool recorded);

bool capture_in_progress(void);

// Each fails the current call, and spoils the capture, if a capture forbids it.
cudaError_t capture_refuse_stream(const Stream *stream); // a use that cannot be captured
cudaError_t capture_refuse_event(const Event *event);    // a query or a host wait
cudaError_t capture_refuse_device(int device);           // a wait for the whole device
cudaError_t capture_refuse_unsafe_call(void);            // cudaMalloc and its kin
