// Lab 6: graphs and stream-ordered memory. The handout is README.md, in this folder. Grade your work with
// `make lab6 grade`.
#include "lab6.h"

// Exercise 1. In each snippet of the handout, does CUDA promise that kernel A finishes before B starts?
Answer predict(int snippet)
{
    // TODO: Replace each UNANSWERED with ORDERED or UNORDERED.
    switch (snippet) {
    case 1: return UNANSWERED;
    case 2: return UNANSWERED;
    case 3: return UNANSWERED;
    case 4: return UNANSWERED;
    case 5: return UNANSWERED;
    default: return UNANSWERED;
    }
}

// Exercise 2. Uploads h_in, smooths it for `rounds` rounds, each going on from the last, and downloads it to
// h_out. The caller synchronises `stream` before it reads h_out.
void diffuse(const float *h_in, float *h_out, float *d_data, float *d_spare, int n, int rounds,
             cudaStream_t stream)
{
    // TODO: This has two mistakes. Repair both. Each round must stay one launch of the same graph, and the
    // host must not wait.
    size_t bytes = n * sizeof(float);
    cudaGraph_t graph = NULL;
    cudaGraphExec_t exec = NULL;

    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaMemcpyAsync(d_data, h_in, bytes, cudaMemcpyHostToDevice, stream);
    for (int pair = 0; pair < PAIRS_PER_ROUND; pair++) {
        smooth<<<blocks_for(n), THREADS, 0, stream>>>(d_data, d_spare, n);
        smooth<<<blocks_for(n), THREADS, 0, stream>>>(d_spare, d_data, n);
    }
    cudaStreamSynchronize(stream);
    if (cudaStreamEndCapture(stream, &graph) != cudaSuccess)
        return;
    cudaGraphInstantiate(&exec, graph, 0);

    for (int round = 0; round < rounds; round++)
        cudaGraphLaunch(exec, stream);
    cudaMemcpyAsync(h_out, d_data, bytes, cudaMemcpyDeviceToHost, stream);

    cudaGraphExecDestroy(exec);
    cudaGraphDestroy(graph);
}

// Exercise 3. The caller fills d_in, launches the graph that you return, and destroys it in the end.
cudaGraphExec_t capture_fork_and_join(const float *d_in, float *d_a, float *d_b, float *d_c, float *d_out,
                                      int n)
{
    // TODO: Capture d_a = scale(d_in, 0.5), d_b = square(d_in) and d_c = smooth(d_in), all three free to
    // overlap, and then d_out = add3(d_a, d_b, d_c). Nothing may run yet.
    return NULL;
}

// Exercise 4. d_out holds `rows` rows of n floats. The caller has queued the upload of d_in in `stream`.
// After the return it queues the download of d_out there.
void sweep(const float *d_in, float *d_a, float *d_b, float *d_c, float *d_out, int n, const float *factors,
           int rows, cudaStream_t stream)
{
    // TODO: Fill row r, at d_out + r * n, as exercise 3 does but with factors[r] in place of 0.5. Instantiate
    // one graph, and launch it once for each row. The host must not wait.
}

// Exercise 5. The caller fills h_in, launches the graph that you return, and destroys it in the end.
cudaGraphExec_t build_by_hand(const float *h_in, float *h_out, float *h_side, float *d_x, float *d_y,
                              float *d_z, int n)
{
    // TODO: Build the handout's six steps into a graph, node by node, with no capture. Steps that need no
    // order must be free to overlap. Nothing may run yet.
    return NULL;
}

// Exercise 6. The caller has queued the upload of d_in in `left`. After the return it queues the download
// of d_left in `left`, and that of d_right in `right`.
void share_scratch(const float *d_in, float *d_left, float *d_right, int n, cudaStream_t left,
                   cudaStream_t right)
{
    // TODO: Make d_scratch stream-ordered memory, so that the host never waits. `smooth` and `square` must
    // stay free to overlap, and neither download may wait for the other stream's result.
    float *d_scratch;
    cudaMalloc(&d_scratch, n * sizeof(float));
    scale<<<blocks_for(n), THREADS, 0, left>>>(d_in, d_scratch, n, 3.0f);
    cudaStreamSynchronize(left);

    smooth<<<blocks_for(n), THREADS, 0, left>>>(d_scratch, d_left, n);
    square<<<blocks_for(n), THREADS, 0, right>>>(d_scratch, d_right, n);
    cudaDeviceSynchronize();
    cudaFree(d_scratch);
}
