// The second record replaces the first before anything has waited for it.
// exercise: 4
// score: 13
// expect: `add3` may read d_b before `square` has written it
// expect: but that was recorded in stream `right`
#include "lab3.h"

void fork_and_join(const float *d_in, float *d_a, float *d_b, float *d_c, float *d_out, int n,
                   cudaStream_t origin)
{
    cudaStream_t left, right;
    cudaEvent_t forked, left_done, right_done;
    cudaStreamCreateWithFlags(&left, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&right, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&forked, cudaEventDisableTiming);
    cudaEventCreateWithFlags(&left_done, cudaEventDisableTiming);
    cudaEventCreateWithFlags(&right_done, cudaEventDisableTiming);

    cudaEventRecord(forked, origin);
    cudaStreamWaitEvent(left, forked, 0);
    cudaStreamWaitEvent(right, forked, 0);

    scale<<<blocks_for(n), THREADS, 0, origin>>>(d_in, d_a, n, 0.5f);
    square<<<blocks_for(n), THREADS, 0, left>>>(d_in, d_b, n);
    smooth<<<blocks_for(n), THREADS, 0, right>>>(d_in, d_c, n);

    cudaEventRecord(left_done, left);
    cudaEventRecord(left_done, right);
    cudaStreamWaitEvent(origin, left_done, 0);
    add3<<<blocks_for(n), THREADS, 0, origin>>>(d_a, d_b, d_c, d_out, n);

    cudaEventDestroy(forked);
    cudaEventDestroy(left_done);
    cudaEventDestroy(right_done);
    cudaStreamDestroy(left);
    cudaStreamDestroy(right);
}
