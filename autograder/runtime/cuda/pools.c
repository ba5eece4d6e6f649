// Stream-ordered allocation, and each device's default pool.
#include "runtime/cuda/allocation.h"
#include "runtime/cuda/handles.h"
#include "runtime/state/memory.h"

typedef struct {
    uint64_t attributes[cudaMemPoolAttrUsedMemHigh + 1];
} Pool;

static Pool pools[MAX_DEVICES] = {
    [0 ... MAX_DEVICES - 1] = {{[cudaMemPoolReuseFollowEventDependencies] = 1,
                                [cudaMemPoolReuseAllowOpportunistic] = 1,
                                [cudaMemPoolReuseAllowInternalDependencies] = 1}}};

// The pool is said to reserve just what is in use.
static void update_usage(int device)
{
    uint64_t *attributes = pools[device].attributes, used = memory_in_pool(device);
    attributes[cudaMemPoolAttrUsedMemCurrent] = attributes[cudaMemPoolAttrReservedMemCurrent] = used;
    attributes[cudaMemPoolAttrUsedMemHigh] = MAX(attributes[cudaMemPoolAttrUsedMemHigh], used);
    attributes[cudaMemPoolAttrReservedMemHigh] = MAX(attributes[cudaMemPoolAttrReservedMemHigh], used);
}

static cudaError_t allocate_in_stream(void **pointer, size_t size, int device, Stream *stream)
{
    REQUIRE_POINTER(pointer);
    if (size == 0)
        RETURN_VALUE(pointer, NULL);
    bool captured = stream->captured.capture != NULL;
    Allocation *allocation;
    TRY(allocation_create((Allocation){.kind = MEMORY_STREAM_ORDERED,
                                       .device = device,
                                       .slot = pointer,
                                       .in_graph = captured,
                                       .freed = captured},
                          size, &allocation));
    update_usage(device);
    *pointer = (void *)allocation->range.start;
    return stream_submit(stream, (Work){OP_ALLOCATE, .allocation = allocation});
}

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t handle)
{
    API_CALL_ON(stream, handle);
    return allocate_in_stream(pointer, size, stream->device, stream);
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t handle)
{
    API_CALL_ON(stream, handle);
    if (pointer == NULL)
        return cudaSuccess;
    Allocation *allocation;
    bool captured = stream->captured.capture != NULL;
    TRY(captured ? allocation_find_in_graph(pointer, &allocation)
                 : allocation_find_to_free(pointer, &allocation));
    TRY(stream_submit(stream, (Work){OP_FREE, .allocation = allocation}));
    if (!captured)
        memory_free(allocation);
    return cudaSuccess;
}

static cudaError_t find_pool(cudaMemPool_t handle, int *device)
{
    *device = 0;
    while (*device < runtime.device_count && handle != (cudaMemPool_t)&pools[*device])
        ++*device;
    REQUIRE(*device < runtime.device_count, cudaErrorInvalidValue, "the handle is not a memory pool");
    return cudaSuccess;
}

cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t size, cudaMemPool_t pool, cudaStream_t handle)
{
    API_CALL_ON(stream, handle);
    int device;
    TRY(find_pool(pool, &device));
    return allocate_in_stream(pointer, size, device, stream);
}

static cudaError_t get_pool(cudaMemPool_t *pool, int device)
{
    REQUIRE_DEVICE(device);
    RETURN_VALUE(pool, (cudaMemPool_t)&pools[device]);
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device)
{
    API_CALL;
    return get_pool(pool, device);
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int device)
{
    API_CALL;
    return get_pool(pool, device);
}

static cudaError_t find_attribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, const void *value,
                                  uint64_t **slot)
{
    int device;
    TRY(find_pool(pool, &device));
    REQUIRE_POINTER(value);
    REQUIRE(attribute >= cudaMemPoolReuseFollowEventDependencies && attribute <= cudaMemPoolAttrUsedMemHigh,
            cudaErrorInvalidValue, "%d is not a pool attribute", attribute);
    update_usage(device);
    *slot = &pools[device].attributes[attribute];
    return cudaSuccess;
}

// The reuse switches are ints, and the rest 64-bit counts.
cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
    API_CALL;
    uint64_t *slot;
    TRY(find_attribute(pool, attribute, value, &slot));
    if (attribute < cudaMemPoolAttrReleaseThreshold)
        RETURN_VALUE((int *)value, (int)*slot);
    RETURN_VALUE((uint64_t *)value, *slot);
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
    API_CALL;
    uint64_t *slot;
    TRY(find_attribute(pool, attribute, value, &slot));
    RETURN_VALUE(slot, attribute < cudaMemPoolAttrReleaseThreshold ? (uint64_t) * (int *)value
                                                                   : *(uint64_t *)value);
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, G_GNUC_UNUSED size_t keep_bytes)
{
    API_CALL;
    int device;
    return find_pool(pool, &device);
}
