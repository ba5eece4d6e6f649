// A kernel counts into a managed variable.
#include <stdio.h>
#include <stdlib.h>

#define N 1024
#define BYTES (N * sizeof(int))

__managed__ int counter;

__global__ void count() {
    atomicAdd(&counter, 1);
}

int main() {
    counter = 0;
    count<<<1, 64>>>(); // HERE
    int n = counter;    // HERE
    cudaDeviceSynchronize();
    return n != 64;
}
