# A CUDA image with the RDMA libraries, a CUDA-aware Open MPI, mpi4py and ChainerMN. In the root of a clone:
#   docker build --file examples/Dockerfile --tag mpi .
#   docker run --rm --gpus all --device /dev/infiniband --ulimit memlock=-1 mpi \
#     mpiexec -n 2 python /opt/gpunode/pkg/chainermn/current/examples/train.py
ARG BASE=nvidia/cuda:13.0.2-devel-ubuntu24.04
FROM ${BASE}

# Options for ansible-playbook, such as "-e ofed_source=doca_ofed", or "-e gpunode_features=mpi" to leave ChainerMN out.
ARG OPTIONS=
ARG PREFIX=/opt/gpunode

COPY . /tmp/gpunode
RUN apt-get update && \
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends python3 ca-certificates && \
    PIP_NO_CACHE_DIR=1 /tmp/gpunode/bin/setup container -e gpunode_prefix=${PREFIX} ${OPTIONS} && \
    apt-get clean && \
    rm -rf /tmp/gpunode /var/lib/apt/lists/* ${PREFIX}/var/cache

ENV PATH=${PREFIX}/envs/chainermn/bin:${PREFIX}/pkg/openmpi-cuda/current/bin:${PATH} \
    OMPI_ALLOW_RUN_AS_ROOT=1 \
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
