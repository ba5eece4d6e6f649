// A template of the standard library stands between the user's lines, and is not named.
// expect: note: the first is reached from line 27 note: the second is reached from line 28 note: nothing
#include <algorithm>

__global__ void fill(int *data, int value)
{
    data[threadIdx.x] = value;
}

static void launch(int *data, cudaStream_t stream)
{
    fill<<<1, 64, 0, stream>>>(data, 1);
}

static void launch_in_each(int *data, cudaStream_t *streams, int count)
{
    std::for_each(streams, streams + count, [data](cudaStream_t stream) { launch(data, stream); });
}

int main(void)
{
    int *data;
    cudaStream_t a, b;
    cudaMalloc(&data, 64 * sizeof(int));
    cudaStreamCreate(&a);
    cudaStreamCreate(&b);
    launch_in_each(data, &a, 1);
    launch_in_each(data, &b, 1);
    cudaDeviceSynchronize();
}
