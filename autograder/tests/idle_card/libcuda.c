// A CUDA driver whose card accepts all work and does none. The shadow needs no more to find footprints.
#include "runtime/gpu/driver.h"

#include <stdlib.h>

CUresult cuDriverGetVersion(int *version)
{
    *version = CUDA_VERSION;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = 1;
    return CUDA_SUCCESS;
}

// Every limit is ample.
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice card)
{
    (void)card;
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = 8; break;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE: *value = 32; break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
    case CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK: *value = 0; break;
    default: *value = 1 << 16;
    }
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size)
{
    enum { ALIGNMENT = 512 };
    static CUdeviceptr next = 0x200000000000;
    *address = next;
    next += (size / ALIGNMENT + 1) * ALIGNMENT;
    return CUDA_SUCCESS;
}

CUresult cuMemHostAlloc(void **address, size_t size, unsigned flags)
{
    (void)flags;
    return (*address = malloc(size)) != NULL ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}
