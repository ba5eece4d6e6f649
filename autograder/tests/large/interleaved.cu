// 16M elements through 20 launches: one stream counts up the even ones, and another the odd ones.
// With -DMISTAKE the last launch takes the other stream's.
#include <stdio.h>
#include <vector>

enum { N = 16 << 20, LAUNCHES = 20, THREADS = 256 };

__global__ void count(int *cells, int parity)
{
    cells[2 * (blockIdx.x * blockDim.x + threadIdx.x) + parity]++;
}

int main(void)
{
    int *d_cells;
    cudaStream_t streams[2];
    cudaMalloc(&d_cells, N * sizeof(int));
    cudaMemset(d_cells, 0, N * sizeof(int));
    for (int s = 0; s < 2; s++)
        cudaStreamCreate(&streams[s]);
    for (int launch = 0; launch < LAUNCHES; launch++) {
        int parity = launch % 2;
#ifdef MISTAKE
        parity -= launch == LAUNCHES - 1;
#endif
        count<<<N / 2 / THREADS, THREADS, 0, streams[launch % 2]>>>(d_cells, parity);
    }
    std::vector<int> cells(N);
    cudaMemcpy(cells.data(), d_cells, N * sizeof(int), cudaMemcpyDeviceToHost);

    int wrong = 0;
    for (int i = 0; i < N; i++)
        wrong += cells[i] != LAUNCHES / 2;
    printf("%d wrong\n", wrong);
    return wrong != 0;
}
