// Nothing waits but cudaHostUnregister, which does not promise to.
// exercise: 2
// score: 12
// expect: unpromised-wait
#include "lab2.h"

void round_trip(const int *in, int *out, int *d_data, int n, const int *d_table, cudaStream_t stream)
{
    size_t bytes = n * sizeof(int);
    cudaHostRegister((void *)in, bytes, cudaHostRegisterDefault);
    cudaHostRegister(out, bytes, cudaHostRegisterDefault);
    cudaMemcpyAsync(d_data, in, bytes, cudaMemcpyHostToDevice, stream);
    recode<<<blocks_for(n), THREADS, 0, stream>>>(d_data, n, d_table);
    cudaMemcpyAsync(out, d_data, bytes, cudaMemcpyDeviceToHost, stream);
    do_host_work();
    cudaHostUnregister((void *)in);
    cudaHostUnregister(out);
}
