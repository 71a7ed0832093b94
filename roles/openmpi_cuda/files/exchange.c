/* Two ranks swap a buffer and run each collective on it, in host memory and then in GPU memory. Each prints one line.
 * On a GPU, rank 0 also prints how long a large sum takes compared with a transfer.
 * The CUDA driver is loaded at run time, so this needs no toolkit, and runs without a GPU too. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Large enough for the protocols that read straight from the sender's memory. */
#define COUNT (1 << 20)
#define BYTES (COUNT * sizeof(int))
#define HALF (COUNT / 2)
#define TIMED_COUNT (8 * COUNT)
#define WORLD MPI_COMM_WORLD
#define CUDA(name, types, ...) ((int(*) types)dlsym(driver, name))(__VA_ARGS__)

static void *driver;
static int rank;
static int values[COUNT], host_sent[COUNT], host_received[COUNT];

/* Returns the driver's error, or -1 without a driver. */
static int allocate_on_gpu(void **sent, void **received) {
    const char *local = getenv("OMPI_COMM_WORLD_LOCAL_RANK");
    int error, count, device;
    void *context;
    if (!local) local = getenv("SLURM_LOCALID");
    if (!(driver = dlopen("libcuda.so.1", RTLD_NOW))) return -1;
    if ((error = CUDA("cuInit", (unsigned), 0))) return error;
    if ((error = CUDA("cuDeviceGetCount", (int *), &count))) return error;
    if ((error = CUDA("cuDeviceGet", (int *, int), &device, local && count ? atoi(local) % count : 0))) return error;
    if ((error = CUDA("cuDevicePrimaryCtxRetain", (void **, int), &context, device))) return error;
    if ((error = CUDA("cuCtxSetCurrent", (void *), context))) return error;
    if ((error = CUDA("cuMemAlloc_v2", (void **, size_t), sent, TIMED_COUNT * sizeof(int)))) return error;
    return CUDA("cuMemAlloc_v2", (void **, size_t), received, TIMED_COUNT * sizeof(int));
}

static void copy(void *to, const void *from, int gpu) {
    if (!gpu)
        memcpy(to, from, BYTES);
    else if (CUDA("cuMemcpy", (void *, const void *, size_t), to, from, BYTES) || CUDA("cuCtxSynchronize", (void), ))
        MPI_Abort(MPI_COMM_WORLD, 1);
}

/* Whether element i of one half of the buffer is factor * (first + i + 1). */
static int half_holds(const void *buffer, int half, int factor, int first, int gpu) {
    int i;
    copy(values, buffer, gpu);
    for (i = 0; i < HALF; i++)
        if (values[half * HALF + i] != factor * (first + i + 1)) return 0;
    return 1;
}

static int holds(const void *buffer, int factor, int gpu) {
    return half_holds(buffer, 0, factor, 0, gpu) && half_holds(buffer, 1, factor, HALF, gpu);
}

/* Every call is made even after a wrong result, because the other rank waits for it. */
static const char *exchange(void *sent, void *received, int gpu) {
    int i, peer = 1 - rank, right;
    for (i = 0; i < COUNT; i++) values[i] = (rank + 1) * (i + 1);
    copy(sent, values, gpu);
    MPI_Sendrecv(sent, COUNT, MPI_INT, peer, 0, received, COUNT, MPI_INT, peer, 0, WORLD, MPI_STATUS_IGNORE);
    right = holds(received, peer + 1, gpu);
    MPI_Allreduce(sent, received, COUNT, MPI_INT, MPI_SUM, WORLD);
    right &= holds(received, 3, gpu);
    MPI_Allreduce(MPI_IN_PLACE, received, COUNT, MPI_INT, MPI_SUM, WORLD);
    right &= holds(received, 6, gpu);
    MPI_Bcast(rank ? received : sent, COUNT, MPI_INT, 0, WORLD);
    right &= holds(rank ? received : sent, 1, gpu);
    MPI_Allgather(sent, HALF, MPI_INT, received, HALF, MPI_INT, WORLD);
    right &= half_holds(received, 0, 1, 0, gpu) && half_holds(received, 1, 2, 0, gpu);
    MPI_Reduce_scatter_block(sent, received, HALF, MPI_INT, MPI_SUM, WORLD);
    right &= half_holds(received, 0, 3, rank * HALF, gpu);
    MPI_Alltoall(sent, HALF, MPI_INT, received, HALF, MPI_INT, WORLD);
    right &= half_holds(received, 0, 1, rank * HALF, gpu) && half_holds(received, 1, 2, rank * HALF, gpu);
    return right ? "ok" : "wrong";
}

/* The best of three, because other programs may be using the GPU. */
static double seconds(void *sent, void *received, int sums) {
    double best = 1e9, started;
    int round, peer = 1 - rank;
    for (round = 0; round < 3; round++) {
        MPI_Barrier(WORLD);
        started = MPI_Wtime();
        if (sums)
            MPI_Allreduce(sent, received, TIMED_COUNT, MPI_INT, MPI_SUM, WORLD);
        else
            MPI_Sendrecv(sent, TIMED_COUNT, MPI_INT, peer, 0, received, TIMED_COUNT, MPI_INT, peer, 0, WORLD,
                         MPI_STATUS_IGNORE);
        if (MPI_Wtime() - started < best) best = MPI_Wtime() - started;
    }
    return best;
}

static const char *loaded_library(void) {
    Dl_info found;
    return dladdr(dlsym(RTLD_DEFAULT, "PMPI_Init"), &found) ? realpath(found.dli_fname, NULL) : "unknown";
}

int main(void) {
    void *sent = NULL, *received = NULL;
    int error = allocate_on_gpu(&sent, &received), ready = !error, both_ready, size;
    const char *host = "skipped";
    char gpu[32] = "peer";
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Allreduce(&ready, &both_ready, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (size == 2) host = exchange(host_sent, host_received, 0);
    if (size == 2 && both_ready) strcpy(gpu, exchange(sent, received, 1));
    if (size == 2 && both_ready) {
        double transfer = seconds(sent, received, 0), sum = seconds(sent, received, 1);
        if (rank == 0) printf("sum over transfer %.1f\n", sum / transfer);
    }
    if (error < 0) strcpy(gpu, "nodriver");
    if (error > 0) sprintf(gpu, "cuda%d", error);
    printf("proof rank=%d size=%d host=%s gpu=%s library=%s\n", rank, size, host, gpu, loaded_library());
    return MPI_Finalize();
}
