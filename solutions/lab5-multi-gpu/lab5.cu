// Lab 5: several GPUs. The reference solution; README.md says why it is right.
#include "lab5.h"

Answer predict(int snippet)
{
    switch (snippet) {
    case 1: return UNORDERED;
    case 2: return ORDERED;
    case 3: return ORDERED;
    case 4: return UNORDERED;
    case 5: return ORDERED;
    default: return UNANSWERED;
    }
}

// Share d runs from here to the start of share d + 1. Sizes differ by at most one.
static int share_start(int n, int devices, int d)
{
    return (long long)n * d / devices;
}

void split(const float *h_in, float *h_out, int n, int devices, float *d_share[])
{
    cudaStream_t streams[MOST_DEVICES];
    for (int d = 0; d < devices; d++) {
        cudaSetDevice(d);
        cudaStreamCreateWithFlags(&streams[d], cudaStreamNonBlocking);
    }

    for (int d = 0; d < devices; d++) {
        int first = share_start(n, devices, d), count = share_start(n, devices, d + 1) - first;
        size_t bytes = count * sizeof(float);
        if (count == 0)
            continue;
        cudaSetDevice(d);
        cudaMemcpyAsync(d_share[d], h_in + first, bytes, cudaMemcpyHostToDevice, streams[d]);
        square<<<blocks_for(count), THREADS, 0, streams[d]>>>(d_share[d], d_share[d], count);
        cudaMemcpyAsync(h_out + first, d_share[d], bytes, cudaMemcpyDeviceToHost, streams[d]);
    }

    // A created stream knows its device, so this loop needs no cudaSetDevice.
    for (int d = 0; d < devices; d++) {
        cudaStreamSynchronize(streams[d]);
        cudaStreamDestroy(streams[d]);
    }
}

// Holds back `waiter` until all that `stream`, on `device`, has been given is done. Makes `device` current.
static void wait_for_stream(cudaStream_t waiter, cudaStream_t stream, int device)
{
    cudaEvent_t reached;
    cudaSetDevice(device);
    cudaEventCreateWithFlags(&reached, cudaEventDisableTiming);
    cudaEventRecord(reached, stream);
    cudaStreamWaitEvent(waiter, reached, 0);
    cudaEventDestroy(reached);
}

// Lets the kernels of `device` use the memory of `peer`, if they can. Makes `device` current.
static bool try_peer_access(int device, int peer)
{
    int can = 0;
    cudaSetDevice(device);
    cudaDeviceCanAccessPeer(&can, device, peer);
    if (can && cudaDeviceEnablePeerAccess(peer, 0) == cudaErrorPeerAccessAlreadyEnabled)
        cudaGetLastError(); // an earlier call has done it: clear the error
    return can;
}

void sum_parts(float *d_part[], float *d_inbox, float *d_sum, int n, int devices, cudaStream_t streams[])
{
    add_part<<<blocks_for(n), THREADS, 0, streams[0]>>>(d_part[0], d_sum, n);
    for (int d = 1; d < devices; d++) {
        wait_for_stream(streams[0], streams[d], d); // read after write: d_part[d]
        const float *part = d_part[d];
        if (!try_peer_access(0, d)) {
            cudaMemcpyPeerAsync(d_inbox, 0, d_part[d], d, n * sizeof(float), streams[0]);
            part = d_inbox;
        }
        add_part<<<blocks_for(n), THREADS, 0, streams[0]>>>(part, d_sum, n);
        wait_for_stream(streams[d], streams[0], 0); // write after read: d_part[d]
    }
}

// A slab's interior runs in the caller's stream. Its edge rows, and their copies, run in `edges`.
typedef struct {
    cudaStream_t edges;
    cudaEvent_t interior_done, edges_sent;
} Lane;

static Lane open_lane(const Slab *slab)
{
    Lane lane;
    cudaSetDevice(slab->device);
    cudaStreamCreateWithFlags(&lane.edges, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&lane.interior_done, cudaEventDisableTiming);
    cudaEventCreateWithFlags(&lane.edges_sent, cudaEventDisableTiming);
    return lane;
}

static void close_lane(const Slab *slab, const Lane *lane)
{
    cudaStreamWaitEvent(slab->stream, lane->edges_sent, 0); // the download needs the last edges
    cudaEventDestroy(lane->interior_done);
    cudaEventDestroy(lane->edges_sent);
    cudaStreamDestroy(lane->edges);
}

// Before step 0, interior_done covers the caller's upload, and edges_sent is empty.
static void wait_for_last_step(const Slab slabs[], const Lane lanes[], int count, int k)
{
    cudaSetDevice(slabs[k].device);
    cudaEventRecord(lanes[k].interior_done, slabs[k].stream);
    cudaStreamWaitEvent(lanes[k].edges, lanes[k].interior_done, 0);
    cudaStreamWaitEvent(slabs[k].stream, lanes[k].edges_sent, 0);
    if (k > 0)
        cudaStreamWaitEvent(lanes[k].edges, lanes[k - 1].edges_sent, 0);
    if (k + 1 < count)
        cudaStreamWaitEvent(lanes[k].edges, lanes[k + 1].edges_sent, 0);
}

static void relax(const Slab *slab, int width, int step, int first, int rows, cudaStream_t stream)
{
    const float *in = slab->d_grid[step % 2];
    float *out = slab->d_grid[(step + 1) % 2];
    relax_rows<<<blocks_for(rows * width), THREADS, 0, stream>>>(in, out, width, first, rows);
}

static void send_row(const Slab *from, int row, const Slab *to, int halo, int width, int step,
                     cudaStream_t stream)
{
    const float *source = from->d_grid[(step + 1) % 2] + row * width;
    float *target = to->d_grid[(step + 1) % 2] + halo * width;
    cudaMemcpyPeerAsync(target, to->device, source, from->device, width * sizeof(float), stream);
}

static void issue_step(const Slab slabs[], const Lane lanes[], int count, int k, int width, int step)
{
    const Slab *slab = &slabs[k];
    cudaStream_t edges = lanes[k].edges;
    cudaSetDevice(slab->device);
    relax(slab, width, step, 1, 1, edges);
    if (slab->rows > 1)
        relax(slab, width, step, slab->rows, 1, edges);
    if (k > 0)
        send_row(slab, 1, &slabs[k - 1], slabs[k - 1].rows + 1, width, step, edges);
    if (k + 1 < count)
        send_row(slab, slab->rows, &slabs[k + 1], 0, width, step, edges);
    cudaEventRecord(lanes[k].edges_sent, edges);
    if (slab->rows > 2)
        relax(slab, width, step, 2, slab->rows - 2, slab->stream);
}

void spread_heat(const Slab slabs[], int count, int width, int steps)
{
    Lane lanes[MOST_SLABS];
    for (int k = 0; k < count; k++)
        lanes[k] = open_lane(&slabs[k]);
    for (int step = 0; step < steps; step++) {
        // All the waits come first, while every edges_sent still stands for the last step.
        for (int k = 0; k < count; k++)
            wait_for_last_step(slabs, lanes, count, k);
        for (int k = 0; k < count; k++)
            issue_step(slabs, lanes, count, k, width, step);
    }
    for (int k = 0; k < count; k++)
        close_lane(&slabs[k], &lanes[k]);
}

static void square_on_current_device(const float *in, float *out, int n)
{
    float *d_data;
    cudaMalloc(&d_data, n * sizeof(float));
    cudaMemcpy(d_data, in, n * sizeof(float), cudaMemcpyHostToDevice);
    square<<<blocks_for(n), THREADS>>>(d_data, d_data, n);
    cudaMemcpy(out, d_data, n * sizeof(float), cudaMemcpyDeviceToHost);
    cudaFree(d_data);
}

typedef struct {
    const float *in;
    float *out;
    int count, device;
} Job;

static void *run_job(void *argument)
{
    const Job *job = (const Job *)argument;
    cudaSetDevice(job->device); // a new thread starts on device 0
    if (job->count > 0)
        square_on_current_device(job->in, job->out, job->count);
    return NULL;
}

void split_with_threads(const float *in, float *out, int n, int devices)
{
    pthread_t threads[MOST_DEVICES];
    Job jobs[MOST_DEVICES];
    for (int d = 0; d < devices; d++) {
        int first = share_start(n, devices, d);
        jobs[d] = {in + first, out + first, share_start(n, devices, d + 1) - first, d};
        pthread_create(&threads[d], NULL, run_job, &jobs[d]);
    }
    for (int d = 0; d < devices; d++)
        pthread_join(threads[d], NULL);
}
