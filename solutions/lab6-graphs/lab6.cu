// Lab 6: graphs and stream-ordered memory. The reference solution; README.md says why it is right.
#include "lab6.h"

Answer predict(int snippet)
{
    switch (snippet) {
    case 1: return ORDERED;
    case 2: return UNORDERED;
    case 3: return UNORDERED;
    case 4: return ORDERED;
    case 5: return UNORDERED;
    default: return UNANSWERED;
    }
}

void diffuse(const float *h_in, float *h_out, float *d_data, float *d_spare, int n, int rounds,
             cudaStream_t stream)
{
    size_t bytes = n * sizeof(float);
    cudaGraph_t graph = NULL;
    cudaGraphExec_t exec = NULL;

    // The graph holds only what every round repeats.
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    for (int pair = 0; pair < PAIRS_PER_ROUND; pair++) {
        smooth<<<blocks_for(n), THREADS, 0, stream>>>(d_data, d_spare, n);
        smooth<<<blocks_for(n), THREADS, 0, stream>>>(d_spare, d_data, n);
    }
    if (cudaStreamEndCapture(stream, &graph) != cudaSuccess)
        return;
    cudaGraphInstantiate(&exec, graph, 0);

    cudaMemcpyAsync(d_data, h_in, bytes, cudaMemcpyHostToDevice, stream);
    for (int round = 0; round < rounds; round++)
        cudaGraphLaunch(exec, stream);
    cudaMemcpyAsync(h_out, d_data, bytes, cudaMemcpyDeviceToHost, stream);

    // Launches that are already queued still run.
    cudaGraphExecDestroy(exec);
    cudaGraphDestroy(graph);
}

// What a capture of the fork and join needs. None of it ends up in the graph.
typedef struct {
    cudaStream_t origin, left, right;
    cudaEvent_t forked, left_done, right_done;
} Recorder;

static Recorder recorder_create(void)
{
    Recorder recorder;
    cudaStreamCreateWithFlags(&recorder.origin, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&recorder.left, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&recorder.right, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&recorder.forked, cudaEventDisableTiming);
    cudaEventCreateWithFlags(&recorder.left_done, cudaEventDisableTiming);
    cudaEventCreateWithFlags(&recorder.right_done, cudaEventDisableTiming);
    return recorder;
}

static void recorder_destroy(Recorder recorder)
{
    cudaEventDestroy(recorder.forked);
    cudaEventDestroy(recorder.left_done);
    cudaEventDestroy(recorder.right_done);
    cudaStreamDestroy(recorder.origin);
    cudaStreamDestroy(recorder.left);
    cudaStreamDestroy(recorder.right);
}

static cudaGraph_t record_fork_and_join(Recorder with, const float *d_in, float *d_a, float *d_b, float *d_c,
                                        float *d_out, int n, float factor)
{
    cudaStreamBeginCapture(with.origin, cudaStreamCaptureModeGlobal);

    // These waits are what brings the side streams into the capture.
    cudaEventRecord(with.forked, with.origin);
    cudaStreamWaitEvent(with.left, with.forked, 0);
    cudaStreamWaitEvent(with.right, with.forked, 0);

    scale<<<blocks_for(n), THREADS, 0, with.origin>>>(d_in, d_a, n, factor);
    square<<<blocks_for(n), THREADS, 0, with.left>>>(d_in, d_b, n);
    smooth<<<blocks_for(n), THREADS, 0, with.right>>>(d_in, d_c, n);

    cudaEventRecord(with.left_done, with.left);
    cudaEventRecord(with.right_done, with.right);
    cudaStreamWaitEvent(with.origin, with.left_done, 0);
    cudaStreamWaitEvent(with.origin, with.right_done, 0);
    add3<<<blocks_for(n), THREADS, 0, with.origin>>>(d_a, d_b, d_c, d_out, n);

    cudaGraph_t graph = NULL;
    cudaStreamEndCapture(with.origin, &graph);
    return graph;
}

cudaGraphExec_t capture_fork_and_join(const float *d_in, float *d_a, float *d_b, float *d_c, float *d_out,
                                      int n)
{
    Recorder recorder = recorder_create();
    cudaGraph_t graph = record_fork_and_join(recorder, d_in, d_a, d_b, d_c, d_out, n, 0.5f);
    cudaGraphExec_t exec = NULL;
    cudaGraphInstantiate(&exec, graph, 0);
    cudaGraphDestroy(graph);
    recorder_destroy(recorder);
    return exec;
}

void sweep(const float *d_in, float *d_a, float *d_b, float *d_c, float *d_out, int n, const float *factors,
           int rows, cudaStream_t stream)
{
    Recorder recorder = recorder_create();
    cudaGraphExec_t exec = NULL;
    for (int r = 0; r < rows; r++) {
        cudaGraph_t graph = record_fork_and_join(recorder, d_in, d_a, d_b, d_c, d_out + r * n, n, factors[r]);
        cudaGraphExecUpdateResultInfo info;
        if (r == 0)
            cudaGraphInstantiate(&exec, graph, 0);
        else
            cudaGraphExecUpdate(exec, graph, &info); // earlier launches keep their own arguments
        cudaGraphLaunch(exec, stream);
        cudaGraphDestroy(graph);
    }
    cudaGraphExecDestroy(exec);
    recorder_destroy(recorder);
}

// Adds a kernel with a thread for each of n elements, behind `count` other nodes.
static cudaGraphNode_t add_kernel(cudaGraph_t graph, const cudaGraphNode_t *after, size_t count, void *kernel,
                                  void **arguments, int n)
{
    cudaKernelNodeParams launch = {};
    launch.func = kernel;
    launch.gridDim = dim3(blocks_for(n));
    launch.blockDim = dim3(THREADS);
    launch.kernelParams = arguments;
    cudaGraphNode_t node;
    cudaGraphAddKernelNode(&node, graph, after, count, &launch);
    return node;
}

cudaGraphExec_t build_by_hand(const float *h_in, float *h_out, float *h_side, float *d_x, float *d_y,
                              float *d_z, int n)
{
    size_t bytes = n * sizeof(float);
    float factor = 3.0f;
    void *scale_arguments[] = {&d_x, &d_y, &n, &factor};
    void *square_arguments[] = {&d_x, &d_z, &n};
    void *smooth_arguments[] = {&d_y, &d_x, &n};

    cudaGraph_t graph;
    cudaGraphNode_t uploaded, downloaded;
    cudaGraphCreate(&graph, 0);
    cudaGraphAddMemcpyNode1D(&uploaded, graph, NULL, 0, d_x, h_in, bytes, cudaMemcpyHostToDevice);
    cudaGraphNode_t scaled = add_kernel(graph, &uploaded, 1, (void *)scale, scale_arguments, n);
    cudaGraphNode_t squared = add_kernel(graph, &uploaded, 1, (void *)square, square_arguments, n);

    // `smooth` reads what `scale` writes, and overwrites what both read.
    cudaGraphNode_t readers[] = {scaled, squared};
    cudaGraphNode_t smoothed = add_kernel(graph, readers, 2, (void *)smooth, smooth_arguments, n);
    cudaGraphAddMemcpyNode1D(&downloaded, graph, &squared, 1, h_side, d_z, bytes, cudaMemcpyDeviceToHost);
    cudaGraphAddMemcpyNode1D(&downloaded, graph, &smoothed, 1, h_out, d_x, bytes, cudaMemcpyDeviceToHost);

    cudaGraphExec_t exec = NULL;
    cudaGraphInstantiate(&exec, graph, 0);
    cudaGraphDestroy(graph);
    return exec;
}

void share_scratch(const float *d_in, float *d_left, float *d_right, int n, cudaStream_t left,
                   cudaStream_t right)
{
    cudaStream_t cleanup;
    cudaEvent_t filled, left_done, right_done;
    cudaStreamCreateWithFlags(&cleanup, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&filled, cudaEventDisableTiming);
    cudaEventCreateWithFlags(&left_done, cudaEventDisableTiming);
    cudaEventCreateWithFlags(&right_done, cudaEventDisableTiming);

    float *d_scratch;
    cudaMallocAsync(&d_scratch, n * sizeof(float), left);
    scale<<<blocks_for(n), THREADS, 0, left>>>(d_in, d_scratch, n, 3.0f);
    cudaEventRecord(filled, left); // covers the allocation too

    smooth<<<blocks_for(n), THREADS, 0, left>>>(d_scratch, d_left, n);
    cudaEventRecord(left_done, left);
    cudaStreamWaitEvent(right, filled, 0);
    square<<<blocks_for(n), THREADS, 0, right>>>(d_scratch, d_right, n);
    cudaEventRecord(right_done, right);

    // The free waits for both readers. In `left` or `right`, that wait would hold back the caller's download.
    cudaStreamWaitEvent(cleanup, left_done, 0);
    cudaStreamWaitEvent(cleanup, right_done, 0);
    cudaFreeAsync(d_scratch, cleanup);

    cudaEventDestroy(filled);
    cudaEventDestroy(left_done);
    cudaEventDestroy(right_done);
    cudaStreamDestroy(cleanup);
}
