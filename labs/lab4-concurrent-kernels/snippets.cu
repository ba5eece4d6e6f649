// The snippets of exercise 1, whose right answers the grader reads off the model, and exercise 5's bulk job.
#include "stay_busy.cuh"

__global__ void busy(void)
{
    stay_busy();
}

extern "C" void run_snippet(int snippet, const cudaStream_t *s, cudaStream_t urgent)
{
    switch (snippet) {
    case 1:
        for (int i = 0; i < 40; i++)
            busy<<<1, 1024, 0, s[i]>>>();
        break;
    case 2:
        for (int i = 0; i < 300; i++)
            busy<<<1, 32, 0, s[i]>>>();
        break;
    case 3:
        for (int i = 0; i < 7; i++)
            busy<<<132, 1024, 0, s[i]>>>();
        break;
    case 4:
        for (int i = 0; i < 40; i++) {
            busy<<<1, 32, 0, s[i]>>>();
            busy<<<1, 32, 0, s[i]>>>();
        }
        break;
    default:
        busy<<<792, 1024, 0, s[0]>>>();
        busy<<<1, 32, 0, urgent>>>();
        break;
    }
}

// Three waves on the fixed device.
extern "C" void start_bulk_job(cudaStream_t stream)
{
    busy<<<792, 1024, 0, stream>>>();
}
