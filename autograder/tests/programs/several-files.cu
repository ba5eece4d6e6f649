// options: autograder/tests/programs/parts/total.c -I autograder/tests/programs/parts/include
// status: 1
// expect: parts/total.c:8: error[race]: the host may read h before the copy has written it
// expect: | sum += values[i];
// expect: before line 8 of total.c, make the host wait
#include "total.h"

int main(void)
{
    int *d, *h;
    cudaMalloc(&d, 8 * sizeof *d);
    cudaMallocHost(&h, 8 * sizeof *h);
    cudaMemcpyAsync(h, d, 8 * sizeof *d, cudaMemcpyDeviceToHost);
    return total(h, 8);
}
