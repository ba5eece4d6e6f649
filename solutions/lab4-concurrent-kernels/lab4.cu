// Lab 4: concurrent kernels. The reference solution; README.md says why it is right.
#include "lab4.h"

int predict(int snippet)
{
    switch (snippet) {
    case 1: return 1;
    case 2: return 3;
    case 3: return 4;
    case 4: return 6;
    case 5: return 2;
    default: return UNANSWERED;
    }
}

static int round_up(int value, int unit)
{
    return (value + unit - 1) / unit * unit;
}

int blocks_that_fit(Gpu gpu, Kernel kernel)
{
    int warps = round_up(kernel.threads, WARP) / WARP;
    int by_threads = gpu.threads_per_sm / WARP / warps;

    int warp_registers = round_up(kernel.registers * WARP, REGISTER_UNIT);
    int warps_in_a_quarter = SM_REGISTERS / REGISTER_QUARTERS / warp_registers;
    int by_registers = warps_in_a_quarter * REGISTER_QUARTERS / warps;

    int block_shared = round_up(kernel.shared + gpu.shared_reserved, gpu.shared_unit);
    int by_shared = block_shared == 0 ? gpu.blocks_per_sm : gpu.shared_per_sm / block_shared;

    return min(min(gpu.blocks_per_sm, by_threads), min(by_registers, by_shared));
}

int kernels_that_fit(Gpu gpu, Kernel kernel)
{
    return min(gpu.resident_grids, blocks_that_fit(gpu, kernel) * gpu.sms / kernel.blocks);
}

void launch_spread(const float *d_in, float *d_out, int n, cudaStream_t stream)
{
    cudaFuncAttributes attributes;
    cudaFuncGetAttributes(&attributes, spread);
    int threads = attributes.maxThreadsPerBlock;
    spread<<<(n + threads - 1) / threads, threads, 0, stream>>>(d_in, d_out, n);
}

void run_chains(float *d_data, int n, int chains, int steps, const cudaStream_t *streams)
{
    // Step by step across the chains, so that no queue holds a kernel that is ready behind one that is not.
    for (int step = 0; step < steps; step++)
        for (int c = 0; c < chains; c++)
            slow_step<<<blocks_for(n), THREADS, 0, streams[c]>>>(d_data + c * n, n);
}

void answer_request(float *d_request, int n, cudaStream_t origin)
{
    int least, greatest;
    cudaDeviceGetStreamPriorityRange(&least, &greatest);
    cudaStream_t urgent;
    cudaEvent_t uploaded, answered;
    cudaStreamCreateWithPriority(&urgent, cudaStreamNonBlocking, greatest);
    cudaEventCreateWithFlags(&uploaded, cudaEventDisableTiming);
    cudaEventCreateWithFlags(&answered, cudaEventDisableTiming);

    // A priority orders nothing, so both edges are needed.
    cudaEventRecord(uploaded, origin);
    cudaStreamWaitEvent(urgent, uploaded, 0);
    slow_step<<<blocks_for(n), THREADS, 0, urgent>>>(d_request, n);
    cudaEventRecord(answered, urgent);
    cudaStreamWaitEvent(origin, answered, 0);

    cudaEventDestroy(uploaded);
    cudaEventDestroy(answered);
    cudaStreamDestroy(urgent);
}

void sum_jobs(const float *d_in, const Job *jobs, int count, float *d_scratch, float *d_sums, float *d_total,
              cudaStream_t origin)
{
    cudaStream_t streams[MAX_JOBS];
    cudaEvent_t forked, summed;
    for (int j = 0; j < count; j++)
        cudaStreamCreateWithFlags(&streams[j], cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&forked, cudaEventDisableTiming);
    cudaEventCreateWithFlags(&summed, cudaEventDisableTiming);

    // Every slow kernel is issued before anything that waits for one.
    cudaEventRecord(forked, origin);
    for (int j = 0; j < count; j++) {
        float *d_partial = d_scratch + j * MAX_JOB_BLOCKS;
        int n = jobs[j].n;
        cudaStreamWaitEvent(streams[j], forked, 0);
        sum_squares<<<blocks_for(n), THREADS, 0, streams[j]>>>(d_in + jobs[j].first, d_partial, n);
    }
    for (int j = 0; j < count; j++) {
        const float *d_partial = d_scratch + j * MAX_JOB_BLOCKS;
        add_up<<<1, THREADS, 0, streams[j]>>>(d_partial, d_sums + j, blocks_for(jobs[j].n));
        cudaEventRecord(summed, streams[j]);
        cudaStreamWaitEvent(origin, summed, 0); // binds now, so the event can be recorded again
    }
    add_up<<<1, THREADS, 0, origin>>>(d_sums, d_total, count);

    cudaEventDestroy(forked);
    cudaEventDestroy(summed);
    for (int j = 0; j < count; j++)
        cudaStreamDestroy(streams[j]);
}
