// Allocation, for the calls that share it with graphs and cudaDeviceReset.
#pragma once

#include "runtime/cuda/call.h"

cudaError_t allocation_create(Allocation shape, size_t size, Allocation **allocation);

// The live allocation that starts at `pointer`, if cudaFree may take it.
cudaError_t allocation_find_to_free(const void *pointer, Allocation **allocation);

// The same for a graph's free node, which takes only what a graph allocates.
cudaError_t allocation_find_in_graph(const void *pointer, Allocation **allocation);

void allocation_free_now(Allocation *allocation, AccessMode mode);
