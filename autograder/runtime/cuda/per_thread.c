// Under --default-stream per-thread, the toolkit's header renames each call that takes a stream.
// The suffix is how we learn that stream 0 means the thread's own.
#include "runtime/cuda/call.h"
#include "runtime/cuda/versions.h"

#define RENAMED(suffix, name, parameters, arguments)                                                         \
    cudaError_t name##suffix parameters                                                                      \
    {                                                                                                        \
        api.per_thread_caller = __builtin_return_address(0);                                                 \
        return name arguments;                                                                               \
    }

typedef enum cudaMemcpyKind Kind;
typedef cudaStream_t Stream;

cudaError_t __cudaLaunchKernel(const void *handle, dim3 grid, dim3 block, void **arguments,
                               size_t shared_bytes, Stream stream);
cudaError_t cudaStreamGetDevice(Stream stream, int *device); // new in CUDA 12.8

// clang-format off
RENAMED(_ptds, cudaMemcpy, (void *a, const void *b, size_t c, Kind d), (a, b, c, d))
RENAMED(_ptds, cudaMemcpy2D, (void *a, size_t b, const void *c, size_t d, size_t e, size_t f, Kind g), (a, b, c, d, e, f, g))
RENAMED(_ptds, cudaMemcpyToSymbol, (const void *a, const void *b, size_t c, size_t d, Kind e), (a, b, c, d, e))
RENAMED(_ptds, cudaMemcpyFromSymbol, (void *a, const void *b, size_t c, size_t d, Kind e), (a, b, c, d, e))
RENAMED(_ptds, cudaMemset, (void *a, int b, size_t c), (a, b, c))
RENAMED(_ptds, cudaMemset2D, (void *a, size_t b, int c, size_t d, size_t e), (a, b, c, d, e))
RENAMED(_ptsz, cudaMemcpyAsync, (void *a, const void *b, size_t c, Kind d, Stream s), (a, b, c, d, s))
RENAMED(_ptsz, cudaMemcpy2DAsync, (void *a, size_t b, const void *c, size_t d, size_t e, size_t f, Kind g, Stream s), (a, b, c, d, e, f, g, s))
RENAMED(_ptsz, cudaMemcpyToSymbolAsync, (const void *a, const void *b, size_t c, size_t d, Kind e, Stream s), (a, b, c, d, e, s))
RENAMED(_ptsz, cudaMemcpyFromSymbolAsync, (void *a, const void *b, size_t c, size_t d, Kind e, Stream s), (a, b, c, d, e, s))
RENAMED(_ptsz, cudaMemsetAsync, (void *a, int b, size_t c, Stream s), (a, b, c, s))
RENAMED(_ptsz, cudaMemset2DAsync, (void *a, size_t b, int c, size_t d, size_t e, Stream s), (a, b, c, d, e, s))
RENAMED(_ptsz, cudaMemPrefetchAsync, (const void *a, size_t b, PREFETCH_TARGET, Stream s), (a, b, PREFETCH_TARGET_ARGUMENTS, s))
RENAMED(_ptsz, cudaMallocAsync, (void **a, size_t b, Stream s), (a, b, s))
RENAMED(_ptsz, cudaMallocFromPoolAsync, (void **a, size_t b, cudaMemPool_t c, Stream s), (a, b, c, s))
RENAMED(_ptsz, cudaFreeAsync, (void *a, Stream s), (a, s))
RENAMED(_ptsz, cudaLaunchKernel, (const void *a, dim3 b, dim3 c, void **d, size_t e, Stream s), (a, b, c, d, e, s))
RENAMED(_ptsz, __cudaLaunchKernel, (const void *a, dim3 b, dim3 c, void **d, size_t e, Stream s), (a, b, c, d, e, s))
RENAMED(_ptsz, cudaLaunchKernelExC, (const cudaLaunchConfig_t *a, const void *b, void **c), (a, b, c))
RENAMED(_ptsz, cudaLaunchHostFunc, (Stream s, cudaHostFn_t a, void *b), (s, a, b))
RENAMED(_ptsz, cudaEventRecord, (cudaEvent_t a, Stream s), (a, s))
RENAMED(_ptsz, cudaEventRecordWithFlags, (cudaEvent_t a, Stream s, unsigned b), (a, s, b))
RENAMED(_ptsz, cudaStreamWaitEvent, (Stream s, cudaEvent_t a, unsigned b), (s, a, b))
RENAMED(_ptsz, cudaStreamAddCallback, (Stream s, cudaStreamCallback_t a, void *b, unsigned c), (s, a, b, c))
RENAMED(_ptsz, cudaStreamAttachMemAsync, (Stream s, void *a, size_t b, unsigned c), (s, a, b, c))
RENAMED(_ptsz, cudaStreamSynchronize, (Stream s), (s))
RENAMED(_ptsz, cudaStreamQuery, (Stream s), (s))
RENAMED(_ptsz, cudaStreamGetDevice, (Stream s, int *a), (s, a))
RENAMED(_ptsz, cudaStreamGetFlags, (Stream s, unsigned *a), (s, a))
RENAMED(_ptsz, cudaStreamGetId, (Stream s, unsigned long long *a), (s, a))
RENAMED(_ptsz, cudaStreamGetPriority, (Stream s, int *a), (s, a))
RENAMED(_ptsz, cudaStreamBeginCapture, (Stream s, enum cudaStreamCaptureMode a), (s, a))
RENAMED(_ptsz, cudaStreamEndCapture, (Stream s, cudaGraph_t *a), (s, a))
RENAMED(_ptsz, cudaStreamIsCapturing, (Stream s, enum cudaStreamCaptureStatus *a), (s, a))
RENAMED(_ptsz, cudaGraphUpload, (cudaGraphExec_t a, Stream s), (a, s))
RENAMED(_ptsz, cudaGraphLaunch, (cudaGraphExec_t a, Stream s), (a, s))
// clang-format on
