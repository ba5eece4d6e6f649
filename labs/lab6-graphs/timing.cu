// `make lab6 run`: each of your exercises in turn, beside the same work done with plain calls.
#include "timing.cuh"

namespace timing
{

// Graphs save the cost of launching, which shows when kernels are small. Allocating costs more when large.
enum { SMALL = 4096, REPEATS = 256, LARGE = SMALL * REPEATS };

static float *h_in, *h_out, *d_in, *d_a, *d_b, *d_c, *d_out;
static float factors[REPEATS], expected[2 * LARGE], actual[2 * LARGE];
static cudaStream_t stream, other;
static cudaGraphExec_t exec;

static void plain_diffuse(void)
{
    cudaMemcpyAsync(d_a, h_in, SMALL * sizeof(float), cudaMemcpyHostToDevice, stream);
    for (int pair = 0; pair < REPEATS * PAIRS_PER_ROUND; pair++) {
        smooth<<<blocks_for(SMALL), THREADS, 0, stream>>>(d_a, d_b, SMALL);
        smooth<<<blocks_for(SMALL), THREADS, 0, stream>>>(d_b, d_a, SMALL);
    }
    cudaMemcpyAsync(h_out, d_a, SMALL * sizeof(float), cudaMemcpyDeviceToHost, stream);
}

static void your_diffuse(void)
{
    diffuse(h_in, h_out, d_a, d_b, SMALL, REPEATS, stream);
}

static void plain_row(float *d_row, float factor)
{
    scale<<<blocks_for(SMALL), THREADS, 0, stream>>>(d_in, d_a, SMALL, factor);
    square<<<blocks_for(SMALL), THREADS, 0, stream>>>(d_in, d_b, SMALL);
    smooth<<<blocks_for(SMALL), THREADS, 0, stream>>>(d_in, d_c, SMALL);
    add3<<<blocks_for(SMALL), THREADS, 0, stream>>>(d_a, d_b, d_c, d_row, SMALL);
}

static void plain_fork_and_join(void)
{
    for (int i = 0; i < REPEATS; i++)
        plain_row(d_out, 0.5f);
}

static void your_graph(void)
{
    for (int i = 0; i < REPEATS; i++)
        cudaGraphLaunch(exec, stream);
}

static void plain_sweep(void)
{
    for (int r = 0; r < REPEATS; r++)
        plain_row(d_out + r * SMALL, factors[r]);
}

static void your_sweep(void)
{
    sweep(d_in, d_a, d_b, d_c, d_out, SMALL, factors, REPEATS, stream);
}

static void plain_six_steps(void)
{
    size_t bytes = SMALL * sizeof(float);
    for (int i = 0; i < REPEATS; i++) {
        cudaMemcpyAsync(d_a, h_in, bytes, cudaMemcpyHostToDevice, stream);
        scale<<<blocks_for(SMALL), THREADS, 0, stream>>>(d_a, d_b, SMALL, 3.0f);
        square<<<blocks_for(SMALL), THREADS, 0, stream>>>(d_a, d_c, SMALL);
        smooth<<<blocks_for(SMALL), THREADS, 0, stream>>>(d_b, d_a, SMALL);
        cudaMemcpyAsync(h_out + SMALL, d_c, bytes, cudaMemcpyDeviceToHost, stream);
        cudaMemcpyAsync(h_out, d_a, bytes, cudaMemcpyDeviceToHost, stream);
    }
}

static void plain_scratch(void)
{
    for (int i = 0; i < REPEATS; i++) {
        float *d_scratch;
        cudaMalloc(&d_scratch, LARGE * sizeof(float));
        scale<<<blocks_for(LARGE), THREADS, 0, stream>>>(d_in, d_scratch, LARGE, 3.0f);
        smooth<<<blocks_for(LARGE), THREADS, 0, stream>>>(d_scratch, d_out, LARGE);
        square<<<blocks_for(LARGE), THREADS, 0, stream>>>(d_scratch, d_out + LARGE, LARGE);
        cudaStreamSynchronize(stream);
        cudaFree(d_scratch);
    }
}

static void your_scratch(void)
{
    for (int i = 0; i < REPEATS; i++)
        share_scratch(d_in, d_out, d_out + LARGE, LARGE, stream, other);
}

// Times `run`, which leaves `count` floats in `result`, and copies those to `kept`.
static double time_and_keep(const char *label, void (*run)(void), float *result, int count, float *kept)
{
    cudaMemset(result, 0xFF, count * sizeof(float));
    cudaDeviceSynchronize();
    double milliseconds = timing_row(label, run);
    cudaMemcpy(kept, result, count * sizeof(float), cudaMemcpyDefault);
    return milliseconds;
}

static bool is_right(int count)
{
    for (int i = 0; i < count; i++)
        if (!(fabsf(actual[i] - expected[i]) <= 1e-4f * fabsf(expected[i])))
            return false;
    return true;
}

static void compare(const char *title, void (*plain)(void), void (*yours)(void), float *result, int count)
{
    printf("%s\n", title);
    double serial = time_and_keep("plain calls in one stream", plain, result, count, expected);
    double time = time_and_keep("yours", yours, result, count, actual);
    timing_require(is_right(count), title);
    printf("  Yours is %.2f times as fast.\n\n", serial / time);
}

static void compare_graph(const char *title, void (*plain)(void), cudaGraphExec_t yours, float *result,
                          int count)
{
    timing_require(yours != NULL, title);
    exec = yours;
    compare(title, plain, your_graph, result, count);
    cudaGraphExecDestroy(exec);
}

static void set_up(void)
{
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
    cudaMallocHost(&h_in, LARGE * sizeof(float));
    cudaMallocHost(&h_out, 2 * SMALL * sizeof(float));
    cudaMalloc(&d_in, LARGE * sizeof(float));
    cudaMalloc(&d_a, SMALL * sizeof(float));
    cudaMalloc(&d_b, SMALL * sizeof(float));
    cudaMalloc(&d_c, SMALL * sizeof(float));
    cudaMalloc(&d_out, 2 * LARGE * sizeof(float));
    timing_require(true, "allocating");
    for (int i = 0; i < LARGE; i++)
        h_in[i] = 1 + i % 100;
    for (int r = 0; r < REPEATS; r++)
        factors[r] = r;
    cudaMemcpy(d_in, h_in, LARGE * sizeof(float), cudaMemcpyHostToDevice);
}

static void measure(void)
{
    timing_begin("Exercises 2 to 5 on 4,096 floats, and exercise 6 on 4 MiB.");
    set_up();
    compare("Exercise 2, 256 rounds", plain_diffuse, your_diffuse, h_out, SMALL);
    compare_graph("Exercise 3, 256 launches", plain_fork_and_join,
                  capture_fork_and_join(d_in, d_a, d_b, d_c, d_out, SMALL), d_out, SMALL);
    compare("Exercise 4, 256 rows", plain_sweep, your_sweep, d_out, LARGE);
    compare_graph("Exercise 5, 256 launches", plain_six_steps,
                  build_by_hand(h_in, h_out, h_out + SMALL, d_a, d_b, d_c, SMALL), h_out, 2 * SMALL);
    compare("Exercise 6, 256 calls", plain_scratch, your_scratch, d_out, 2 * LARGE);
}

} // namespace timing

int main(void)
{
    timing::measure();
    return 0;
}
