// Work that a library queues is out of the kit's sight.
// status: 2
// expect: cannot judge: the program uses cublasCreate_v2, from a library whose work the kit cannot see
extern "C" int cublasCreate_v2(void **handle);

int main(void)
{
    void *handle;
    return cublasCreate_v2(&handle);
}
