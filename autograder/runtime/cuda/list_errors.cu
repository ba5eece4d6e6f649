// Run by the build: prints the toolkit's error names and texts as a C table. It needs no GPU.
#include <stdio.h>
#include <string.h>

int main(void)
{
    for (int code = 0; code <= cudaErrorUnknown; code++) {
        const char *name = cudaGetErrorName((cudaError_t)code);
        if (strncmp(name, "cuda", 4) != 0)
            continue;
        printf("{%d, \"%s\", \"", code, name);
        for (const char *letter = cudaGetErrorString((cudaError_t)code); *letter != '\0'; letter++)
            printf("\\%03o", (unsigned char)*letter);
        printf("\"},\n");
    }
    return 0;
}
