// Parameters that differ between CUDA 12 and 13 under one function name.
#pragma once

#include <cuda_runtime_api.h>
#include <glib.h>

#if CUDART_VERSION >= 13000
typedef struct cudaMemLocation MemoryLocation;
#define PREFETCH_TARGET G_GNUC_UNUSED MemoryLocation location, G_GNUC_UNUSED unsigned flags
#define PREFETCH_TARGET_ARGUMENTS location, flags
#define EDGE_DATA(qualifier) qualifier cudaGraphEdgeData *edge_data,
#define EDGE_DATA_OUT const cudaGraphEdgeData **edge_data,
#define HAS_EDGE_DATA (edge_data != NULL)
#else
typedef int MemoryLocation;
#define PREFETCH_TARGET G_GNUC_UNUSED MemoryLocation location
#define PREFETCH_TARGET_ARGUMENTS location
#define EDGE_DATA(qualifier)
#define EDGE_DATA_OUT
#define HAS_EDGE_DATA false
#endif
