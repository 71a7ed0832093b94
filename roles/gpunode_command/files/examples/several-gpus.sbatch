#!/bin/sh
# Train on several GPUs of one node: sbatch --gpus-per-node=4 several-gpus.sbatch
#SBATCH --nodes=1
#SBATCH --gpus-per-node=2
#SBATCH --time=30

# Each job needs a port of its own.
exec torchrun --master_port=$((20000 + SLURM_JOB_ID % 10000)) --nproc_per_node="$SLURM_GPUS_ON_NODE" train.py "$@"
