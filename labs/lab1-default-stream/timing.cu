// `make lab1 run`: exercises 3, 4 and 6 at full size, each beside the same work done one step at a time.
#include "timing.cuh"

namespace timing
{

enum { N = 64 << 20, HALF = N / 2, HOST_WORK_MS = 15 };

static const size_t BYTES = N * sizeof(float);
static const float FACTOR = 2.0f;

static float *h_x, *h_y, *d_x, *d_y;
static Job jobs[2];
static int host_work_calls;

// Small whole numbers, so that every result is exact.
static float given_x(int i)
{
    return 1 + i % 100;
}

static float given_y(int i)
{
    return 1 + i % 7;
}

static float expected_saxpy(int i)
{
    return FACTOR * given_x(i) + given_y(i);
}

static float expected_polynomial(int i)
{
    return 2 * given_x(i) + 3 * given_x(i) * given_x(i);
}

static void saxpy_in_turn(void)
{
    cudaMemcpy(d_x, h_x, BYTES, cudaMemcpyHostToDevice);
    cudaMemcpy(d_y, h_y, BYTES, cudaMemcpyHostToDevice);
    saxpy<<<blocks_for(N), THREADS>>>(d_x, d_y, N, FACTOR);
    cudaMemcpy(h_y, d_y, BYTES, cudaMemcpyDeviceToHost);
}

static void saxpy_then_host_work(void)
{
    saxpy_in_turn();
    do_host_work();
}

static void jobs_in_turn(void)
{
    for (const Job &job : jobs) {
        cudaMemcpy(job.d_x, job.h_x, BYTES / 2, cudaMemcpyHostToDevice);
        cudaMemset(job.d_y, 0, BYTES / 2);
        saxpy<<<blocks_for(HALF), THREADS>>>(job.d_x, job.d_y, HALF, 2.0f);
        square<<<blocks_for(HALF), THREADS>>>(job.d_x, job.d_x, HALF);
        saxpy<<<blocks_for(HALF), THREADS>>>(job.d_x, job.d_y, HALF, 3.0f);
        cudaMemcpy(job.h_y, job.d_y, BYTES / 2, cudaMemcpyDeviceToHost);
    }
}

static void exercise_3(void)
{
    work_meanwhile(h_x, h_y, d_x, d_y, N, FACTOR);
}

static void exercise_4(void)
{
    queue_two_jobs(jobs[0], jobs[1]);
}

static void exercise_6(void)
{
    saxpy_in_threads(h_x, h_y, d_x, d_y, N, FACTOR);
}

// Each run changes h_y, so the check has a run of its own, from fresh data.
static bool is_right(void (*run)(void), float (*expected)(int i))
{
    for (int i = 0; i < N; i++) {
        h_x[i] = given_x(i);
        h_y[i] = given_y(i);
    }
    cudaMemset(d_x, 0xFF, BYTES);
    cudaMemset(d_y, 0xFF, BYTES);
    cudaDeviceSynchronize();
    run();
    cudaDeviceSynchronize();
    for (int i = 0; i < N; i++)
        if (h_y[i] != expected(i))
            return false;
    return true;
}

static void compare(const char *serial_label, void (*serial)(void), const char *label, void (*yours)(void))
{
    double serial_ms = timing_row(serial_label, serial), your_ms = timing_row(label, yours);
    timing_require(true, label);
    printf("  Yours is %.2f times as fast.\n\n", serial_ms / your_ms);
}

static void allocate(void)
{
    cudaMallocHost(&h_x, BYTES);
    cudaMallocHost(&h_y, BYTES);
    cudaMalloc(&d_x, BYTES);
    cudaMalloc(&d_y, BYTES);
    timing_require(true, "allocating");
    for (int j = 0; j < 2; j++) {
        int first = j * HALF;
        jobs[j] = Job{h_x + first, h_y + first, d_x + first, d_y + first, HALF, NULL};
        cudaStreamCreate(&jobs[j].stream);
    }
}

static void measure(void)
{
    timing_begin("Exercises 3, 4 and 6 on arrays of 256 MiB. The host's work takes 15 ms.");
    allocate();

    timing_require(is_right(exercise_3, expected_saxpy) && host_work_calls > 0, "exercise 3");
    compare("the round trip, then the host's work", saxpy_then_host_work, "your exercise 3", exercise_3);

    timing_require(is_right(exercise_4, expected_polynomial), "exercise 4");
    compare("one job after the other", jobs_in_turn, "your exercise 4", exercise_4);

    timing_require(is_right(exercise_6, expected_saxpy), "exercise 6");
    compare("one thread, in the default stream", saxpy_in_turn, "your exercise 6", exercise_6);
}

} // namespace timing

void do_host_work(void)
{
    timing::host_work_calls++;
    double end = timing_now_ms() + timing::HOST_WORK_MS;
    while (timing_now_ms() < end)
        continue;
}

int main(void)
{
    timing::measure();
    return 0;
}
