// status: 1
// expect: error[out-of-bounds]: cudaMemcpy is out of bounds: it runs past the end of results, which has 2048 bytes
// expect: cudaMemcpy is out of bounds: it runs past the end of a local variable
// expect: streamlab: 2 errors;
static int results[512];

int main(void)
{
    int *d, local[512];
    cudaMalloc(&d, 4096);
    cudaMemcpy(results, d, sizeof results, cudaMemcpyDeviceToHost);
    cudaMemcpy(local, d, sizeof local, cudaMemcpyDeviceToHost);
    cudaMemcpy(results, d, 4096, cudaMemcpyDeviceToHost);
    cudaMemcpy(local, d, 4096, cudaMemcpyDeviceToHost);
}
