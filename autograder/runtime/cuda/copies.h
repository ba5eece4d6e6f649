// Checks copies and memsets, and describes them as Work. Graph nodes share this with the stream calls.
#pragma once

#include "runtime/cuda/call.h"

static inline Rows one_row(const void *pointer, size_t size)
{
    return (Rows){(uintptr_t)pointer, size, size, 1};
}

// Work that touches no bytes comes back as an OP_MARKER.
cudaError_t copy_describe(Rows to, Rows from, enum cudaMemcpyKind kind, Work *work);
cudaError_t copy_describe_3d(const struct cudaMemcpy3DParms *parameters, Work *work);
cudaError_t fill_describe(Rows to, uint32_t value, uint32_t element_bytes, Work *work);

// The current device's copy of part of a __device__ or __constant__ variable.
cudaError_t symbol_rows(const void *symbol, size_t offset, size_t size, Rows *rows);
