/* Two ranks time each operation on buffers of each size, and check its result. collectives.py starts this.
 * The arguments are "gpu" or "host", and the sizes in bytes. Rank 0 prints the median of each cell, in seconds.
 * Only Allreduce is timed in place. If CHECK_IN_PLACE is set, the others are checked in place too. */
#include <cuda_runtime.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define MOST 41
enum { SEND, ALLREDUCE, BCAST, ALLGATHER, REDUCE_SCATTER, ALLTOALL, OPERATIONS };
static const char *NAMES[] = {"Send", "Allreduce", "Bcast", "Allgather", "Reduce_scatter_block", "Alltoall"};
static int rank, gpu;
static float *values, *sent, *received;

static float value(int of_rank, int at) { return (float)((of_rank + 1) * (at % 1021 + 1)); }

static void copy(void *to, const void *from, size_t count) {
    if (!gpu) memcpy(to, from, count * sizeof(float));
    else if (cudaMemcpy(to, from, count * sizeof(float), cudaMemcpyDefault) || cudaDeviceSynchronize()) MPI_Abort(WORLD, 1);
}

static void call(int operation, int in_place, int count) {
    void *from = in_place ? MPI_IN_PLACE : sent;
    int half = count / 2;
    if (operation == SEND && rank == 0) MPI_Send(sent, count, MPI_FLOAT, 1, 0, WORLD);
    if (operation == SEND) MPI_Recv(received, count, MPI_FLOAT, !rank, 0, WORLD, MPI_STATUS_IGNORE);
    if (operation == SEND && rank == 1) MPI_Send(sent, count, MPI_FLOAT, 0, 0, WORLD);
    if (operation == ALLREDUCE) MPI_Allreduce(from, received, count, MPI_FLOAT, MPI_SUM, WORLD);
    if (operation == BCAST) MPI_Bcast(received, count, MPI_FLOAT, 0, WORLD);
    if (operation == ALLGATHER) MPI_Allgather(in_place ? from : sent + rank * half, half, MPI_FLOAT, received, half, MPI_FLOAT, WORLD);
    if (operation == REDUCE_SCATTER) MPI_Reduce_scatter_block(from, received, half, MPI_FLOAT, MPI_SUM, WORLD);
    if (operation == ALLTOALL) MPI_Alltoall(from, half, MPI_FLOAT, received, half, MPI_FLOAT, WORLD);
}

static float expected(int operation, int at, int half) {
    if (operation == SEND) return value(!rank, at);
    if (operation == ALLREDUCE) return 3 * value(0, at);
    if (operation == BCAST) return value(0, at);
    if (operation == ALLGATHER) return value(at >= half, at);
    if (operation == REDUCE_SCATTER) return 3 * value(0, rank * half + at);
    return value(at >= half, rank * half + (at >= half ? at - half : at));
}

static void check(int operation, int in_place, int count) {
    int at, filled = operation == REDUCE_SCATTER ? count / 2 : count;
    if (in_place || operation == BCAST) copy(received, sent, count);
    else copy(received, memset(values, 0, count * sizeof(float)), count);
    call(operation, in_place, count);
    copy(values, received, filled);
    for (at = 0; at < filled; at++)
        if (values[at] != expected(operation, at, count / 2)) {
            fprintf(stderr, "%s of %d floats: element %d is wrong\n", NAMES[operation], count, at);
            MPI_Abort(WORLD, 1);
        }
}

static int ascending(const void *one, const void *other) {
    return (*(const double *)one > *(const double *)other) - (*(const double *)one < *(const double *)other);
}

/* A call takes as long as its slower rank. */
static double timed(int operation, int in_place, int count) {
    static int calls;
    double own, slower;
    /* Ranks that share a GPU take turns on it. Without this pause, all calls would meet the same point of a turn. */
    for (own = MPI_Wtime() + gpu * (calls++ * 37 % 300) * 1e-6; MPI_Wtime() < own;) continue;
    MPI_Barrier(WORLD);
    own = -MPI_Wtime();
    call(operation, in_place, count);
    own += MPI_Wtime();
    MPI_Allreduce(&own, &slower, 1, MPI_DOUBLE, MPI_MAX, WORLD);
    return slower;
}

/* A small call takes one turn or two, so the median of single calls would jump between those times. Up to 1 MiB, a
 * sample is therefore the mean of 8 calls. A cell gets at least 3 samples, and more for up to 50 ms. */
static double median(int operation, int in_place, int count) {
    double times[MOST] = {0}, spent = 0;
    int samples, at, batch = count * sizeof(float) <= 1 << 20 ? 8 : 1;
    for (samples = 0; samples < 3 || (samples < MOST && spent < 0.05); spent += batch * times[samples++])
        for (at = 0; at < batch; at++) times[samples] += timed(operation, in_place, count) / batch;
    qsort(times, samples, sizeof(double), ascending);
    return times[samples / 2];
}

int main(int argc, char **argv) {
    size_t most = atol(argv[argc - 1]);
    int size, operation, in_place, at, devices;
    gpu = !strcmp(argv[1], "gpu");
    values = malloc(most);
    if (!gpu) sent = malloc(most), received = malloc(most);
    else if (cudaGetDeviceCount(&devices) || cudaSetDevice(atoi(getenv("OMPI_COMM_WORLD_LOCAL_RANK")) % devices) ||
             cudaMalloc((void **)&sent, most) || cudaMalloc((void **)&received, most)) return 1;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    for (at = 0; at < (int)(most / sizeof(float)); at++) values[at] = value(rank, at);
    copy(sent, values, most / sizeof(float));
    for (size = 2; size < argc; size++)
        for (operation = 0; operation < OPERATIONS; operation++)
            for (in_place = 0; in_place <= (operation != SEND && operation != BCAST); in_place++) {
                int count = atol(argv[size]) / sizeof(float);
                double seconds;
                int is_timed = !in_place || operation == ALLREDUCE;
                /* Before 5.0.11, Open MPI overruns a buffer in this case, with or without UCC. */
                if (in_place && operation == REDUCE_SCATTER && OMPI_MINOR_VERSION == 0 && OMPI_RELEASE_VERSION < 11) continue;
                if (is_timed || getenv("CHECK_IN_PLACE")) check(operation, in_place, count);
                if (!is_timed) continue;
                seconds = median(operation, in_place, count);
                if (rank == 0) printf("cell %s%s %s %g\n", NAMES[operation], in_place ? "/in-place" : "", argv[size], seconds);
            }
    return MPI_Finalize();
}
