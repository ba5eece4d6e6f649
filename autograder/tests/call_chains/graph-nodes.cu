// Two nodes with no edge between them are added by one helper. Each keeps the call that added it.
// expect: note: the first is reached from line 19 note: the second is reached from line 20 note:
static void add_clear(cudaGraph_t graph, int *data)
{
    cudaGraphNode_t node;
    cudaMemsetParams clear = {.dst = data, .elementSize = sizeof(int), .width = 64, .height = 1};
    cudaGraphAddMemsetNode(&node, graph, NULL, 0, &clear);
}

int main(void)
{
    int *data;
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaMalloc(&data, 64 * sizeof(int));
    cudaStreamCreate(&stream);
    cudaGraphCreate(&graph, 0);
    add_clear(graph, data);
    add_clear(graph, data);
    cudaGraphInstantiate(&exec, graph, 0);
    cudaGraphLaunch(exec, stream);
    cudaDeviceSynchronize();
}
