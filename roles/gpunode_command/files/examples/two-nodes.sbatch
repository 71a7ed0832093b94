#!/bin/sh
# Train on two nodes, which must both have this folder: sbatch --gpus-per-node=4 two-nodes.sbatch
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=1
#SBATCH --time=30

# The ranks meet at the first node, where this script runs. Its name may resolve to loopback, so ask Slurm.
MASTER_ADDR=$(scontrol show node "$SLURMD_NODENAME" | sed -n 's/.*NodeAddr=\([^ ]*\).*/\1/p')
export MASTER_ADDR MASTER_PORT=$((20000 + SLURM_JOB_ID % 10000))

# srun starts one torchrun on each node, and that starts one rank for each GPU.
# shellcheck disable=SC2016
exec srun sh -c 'exec torchrun --nnodes=$SLURM_NNODES --node_rank=$SLURM_NODEID --nproc_per_node=$SLURM_GPUS_ON_NODE \
  --master_addr=$MASTER_ADDR --master_port=$MASTER_PORT train.py "$@"' - "$@"
