// The launch has a priority of its own. It stays in `origin`, so there is nothing to fork or join.
// exercise: 5
#include "lab4.h"

void answer_request(float *d_request, int n, cudaStream_t origin)
{
    int least, greatest;
    cudaDeviceGetStreamPriorityRange(&least, &greatest);
    cudaLaunchAttribute urgent = {};
    urgent.id = cudaLaunchAttributePriority;
    urgent.val.priority = greatest;

    cudaLaunchConfig_t launch = {};
    launch.gridDim = blocks_for(n);
    launch.blockDim = THREADS;
    launch.stream = origin;
    launch.attrs = &urgent;
    launch.numAttrs = 1;
    cudaLaunchKernelEx(&launch, slow_step, d_request, n);
}
