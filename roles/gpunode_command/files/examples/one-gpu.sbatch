#!/bin/sh
# Train on one GPU: sbatch one-gpu.sbatch
#SBATCH --gpus=1
#SBATCH --time=30

exec python3 train.py "$@"
