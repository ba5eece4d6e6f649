// Each device has its own copy of a variable, also where the devices share a card.
// options: --gpus 2
// status: 0
// expect: 10 21
#include <stdio.h>

__device__ int value = 10;

__global__ void add(int amount)
{
    value += amount;
}

int main(void)
{
    int results[2];
    for (int device = 0; device < 2; device++) {
        cudaSetDevice(device);
        add<<<1, 1>>>(11 * device);
        cudaMemcpyFromSymbol(&results[device], value, sizeof value);
    }
    printf("%d %d\n", results[0], results[1]);
}
