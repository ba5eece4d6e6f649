#include "runtime/state/profile.h"

#include "runtime/state/runtime.h"

#include <cuda_occupancy.h>
#include <stddef.h>
#include <string.h>

typedef struct {
    enum cudaDeviceAttr attribute;
    int value;
    size_t offset; // in cudaDeviceProp
    size_t size;   // 0 if it is not there
} Fact;

#define FIELD(name) offsetof(struct cudaDeviceProp, name), sizeof(((struct cudaDeviceProp *)NULL)->name)
#define NO_FIELD 0, 0
#if CUDART_VERSION >= 13000
#define FIELD_BEFORE_13(name) NO_FIELD
#else
#define FIELD_BEFORE_13(name) FIELD(name)
#endif

static const Fact HARDWARE[] = {
    {cudaDevAttrComputeCapabilityMajor, 9, FIELD(major)},
    {cudaDevAttrComputeCapabilityMinor, 0, FIELD(minor)},
    {cudaDevAttrMultiProcessorCount, 132, FIELD(multiProcessorCount)},
    {cudaDevAttrWarpSize, 32, FIELD(warpSize)},
    {cudaDevAttrMaxThreadsPerBlock, 1024, FIELD(maxThreadsPerBlock)},
    {cudaDevAttrMaxBlockDimX, 1024, FIELD(maxThreadsDim[0])},
    {cudaDevAttrMaxBlockDimY, 1024, FIELD(maxThreadsDim[1])},
    {cudaDevAttrMaxBlockDimZ, 64, FIELD(maxThreadsDim[2])},
    {cudaDevAttrMaxGridDimX, INT32_MAX, FIELD(maxGridSize[0])},
    {cudaDevAttrMaxGridDimY, 65535, FIELD(maxGridSize[1])},
    {cudaDevAttrMaxGridDimZ, 65535, FIELD(maxGridSize[2])},
    {cudaDevAttrMaxThreadsPerMultiProcessor, 2048, FIELD(maxThreadsPerMultiProcessor)},
    {cudaDevAttrMaxBlocksPerMultiprocessor, 32, FIELD(maxBlocksPerMultiProcessor)},
    {cudaDevAttrMaxRegistersPerBlock, 65536, FIELD(regsPerBlock)},
    {cudaDevAttrMaxRegistersPerMultiprocessor, 65536, FIELD(regsPerMultiprocessor)},
    {cudaDevAttrMaxSharedMemoryPerBlock, 48 << 10, FIELD(sharedMemPerBlock)},
    {cudaDevAttrMaxSharedMemoryPerBlockOptin, 227 << 10, FIELD(sharedMemPerBlockOptin)},
    {cudaDevAttrMaxSharedMemoryPerMultiprocessor, 228 << 10, FIELD(sharedMemPerMultiprocessor)},
    {cudaDevAttrReservedSharedMemoryPerBlock, 1 << 10, FIELD(reservedSharedMemPerBlock)},
    {cudaDevAttrTotalConstantMemory, 64 << 10, FIELD(totalConstMem)},
    {cudaDevAttrL2CacheSize, 50 << 20, FIELD(l2CacheSize)},
    {cudaDevAttrGlobalMemoryBusWidth, 5120, FIELD(memoryBusWidth)},
    {cudaDevAttrMaxPitch, INT32_MAX, FIELD(memPitch)},
    {cudaDevAttrTextureAlignment, 512, FIELD(textureAlignment)},
    {cudaDevAttrTexturePitchAlignment, 32, FIELD(texturePitchAlignment)},
    {cudaDevAttrClockRate, 1980000, FIELD_BEFORE_13(clockRate)},
    {cudaDevAttrMemoryClockRate, 2619000, FIELD_BEFORE_13(memoryClockRate)},
    {cudaDevAttrGpuOverlap, 1, FIELD_BEFORE_13(deviceOverlap)},
    {cudaDevAttrKernelExecTimeout, 0, FIELD_BEFORE_13(kernelExecTimeoutEnabled)},
    {cudaDevAttrComputeMode, cudaComputeModeDefault, FIELD_BEFORE_13(computeMode)},
    {cudaDevAttrAsyncEngineCount, 3, FIELD(asyncEngineCount)},
    {cudaDevAttrConcurrentKernels, 1, FIELD(concurrentKernels)},
    {cudaDevAttrEccEnabled, 1, FIELD(ECCEnabled)},
    {cudaDevAttrIntegrated, 0, FIELD(integrated)},
    {cudaDevAttrTccDriver, 0, FIELD(tccDriver)},
    {cudaDevAttrIsMultiGpuBoard, 0, FIELD(isMultiGpuBoard)},
    {cudaDevAttrPciBusId, 0, FIELD(pciBusID)},
    {cudaDevAttrPciDeviceId, 0, FIELD(pciDeviceID)},
    {cudaDevAttrPciDomainId, 0, FIELD(pciDomainID)},
    {cudaDevAttrGlobalL1CacheSupported, 1, FIELD(globalL1CacheSupported)},
    {cudaDevAttrLocalL1CacheSupported, 1, FIELD(localL1CacheSupported)},
    {cudaDevAttrComputePreemptionSupported, 1, FIELD(computePreemptionSupported)},
};

// What the kit itself provides, whatever the card.
static const Fact FEATURES[] = {
    {cudaDevAttrUnifiedAddressing, 1, FIELD(unifiedAddressing)},
    {cudaDevAttrCanMapHostMemory, 1, FIELD(canMapHostMemory)},
    {cudaDevAttrStreamPrioritiesSupported, 1, FIELD(streamPrioritiesSupported)},
    {cudaDevAttrManagedMemory, 1, FIELD(managedMemory)},
    {cudaDevAttrConcurrentManagedAccess, 1, FIELD(concurrentManagedAccess)},
    {cudaDevAttrHostRegisterSupported, 1, FIELD(hostRegisterSupported)},
    {cudaDevAttrCanUseHostPointerForRegisteredMem, 1, FIELD(canUseHostPointerForRegisteredMem)},
    {cudaDevAttrMemoryPoolsSupported, 1, FIELD(memoryPoolsSupported)},
    {cudaDevAttrPageableMemoryAccess, 0, FIELD(pageableMemoryAccess)},
    {cudaDevAttrPageableMemoryAccessUsesHostPageTables, 0, FIELD(pageableMemoryAccessUsesHostPageTables)},
    {cudaDevAttrDirectManagedMemAccessFromHost, 0, FIELD(directManagedMemAccessFromHost)},
    {cudaDevAttrHostNativeAtomicSupported, 0, FIELD(hostNativeAtomicSupported)},
    {cudaDevAttrCooperativeLaunch, 0, FIELD(cooperativeLaunch)},
};

static bool look_up(const Fact *facts, size_t count, enum cudaDeviceAttr attribute, int *value)
{
    for (size_t i = 0; i < count; i++) {
        if (facts[i].attribute == attribute) {
            *value = facts[i].value;
            return true;
        }
    }
    return false;
}

static bool shows_real_card(void)
{
    return !runtime.policy->has_fixed_device && runtime.backend->attribute != NULL;
}

bool profile_find(enum cudaDeviceAttr attribute, int *value)
{
    if (look_up(FEATURES, G_N_ELEMENTS(FEATURES), attribute, value))
        return true;
    if (shows_real_card())
        return runtime.backend->attribute(attribute, value);
    return look_up(HARDWARE, G_N_ELEMENTS(HARDWARE), attribute, value);
}

int profile_get(enum cudaDeviceAttr attribute)
{
    int value = 0;
    profile_find(attribute, &value);
    return value;
}

static void fill_fields(struct cudaDeviceProp *properties, const Fact *facts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        void *field = (char *)properties + facts[i].offset;
        if (facts[i].size == sizeof(int))
            *(int *)field = profile_get(facts[i].attribute);
        else if (facts[i].size == sizeof(size_t))
            *(size_t *)field = (size_t)profile_get(facts[i].attribute);
    }
}

void profile_properties(struct cudaDeviceProp *properties)
{
    memset(properties, 0, sizeof *properties);
    g_strlcpy(properties->name, shows_real_card() ? runtime.backend->name : "streamlab H100 profile",
              sizeof properties->name);
    properties->totalGlobalMem = runtime.policy->memory_bytes;
    fill_fields(properties, HARDWARE, G_N_ELEMENTS(HARDWARE));
    fill_fields(properties, FEATURES, G_N_ELEMENTS(FEATURES));
}

// CUDA's own calculator. It refuses a card that is newer than the toolkit, so it is told the card's sizes and
// an H100's generation, whose units of allocation the later ones share.
int profile_blocks_per_multiprocessor(int threads, int registers, size_t shared_bytes)
{
    cudaOccDeviceProp device = {
        .computeMajor = 9,
        .maxThreadsPerBlock = profile_get(cudaDevAttrMaxThreadsPerBlock),
        .maxThreadsPerMultiprocessor = profile_get(cudaDevAttrMaxThreadsPerMultiProcessor),
        .regsPerBlock = profile_get(cudaDevAttrMaxRegistersPerBlock),
        .regsPerMultiprocessor = profile_get(cudaDevAttrMaxRegistersPerMultiprocessor),
        .warpSize = profile_get(cudaDevAttrWarpSize),
        .sharedMemPerBlock = profile_get(cudaDevAttrMaxSharedMemoryPerBlockOptin),
        .sharedMemPerMultiprocessor = profile_get(cudaDevAttrMaxSharedMemoryPerMultiprocessor),
        .reservedSharedMemPerBlock = profile_get(cudaDevAttrReservedSharedMemoryPerBlock),
        .numSms = 1,
    };
    cudaOccFuncAttributes kernel = {.maxThreadsPerBlock = device.maxThreadsPerBlock,
                                    .numRegs = MAX(registers, 1)};
    cudaOccDeviceState state = {.carveoutConfig = SHAREDMEM_CARVEOUT_DEFAULT};
    cudaOccResult fit;
    if (shared_bytes > device.sharedMemPerBlock ||
        cudaOccMaxActiveBlocksPerMultiprocessor(&fit, &device, &kernel, &state, threads, shared_bytes) !=
            CUDA_OCC_SUCCESS)
        return 0;
    return MIN(fit.activeBlocksPerMultiprocessor, profile_get(cudaDevAttrMaxBlocksPerMultiprocessor));
}
