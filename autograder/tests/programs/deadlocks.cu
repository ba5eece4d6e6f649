// status: 2
// expect: deadlocks.cu:9: stopped: it is deadlocked
#include <semaphore.h>

static sem_t go;

static void wait_for_host(void *)
{
    sem_wait(&go);
}

int main(void)
{
    sem_init(&go, 0, 0);
    cudaLaunchHostFunc(0, wait_for_host, NULL);
    cudaDeviceSynchronize();
    sem_post(&go);
}
