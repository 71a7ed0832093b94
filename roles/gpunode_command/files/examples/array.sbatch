#!/usr/bin/env bash
# Try three learning rates, each in a job of its own and at most two at a time: sbatch array.sbatch
#SBATCH --array=0-2%2
#SBATCH --gpus=1
#SBATCH --time=30

rates=(0.1 0.01 0.001)
echo "Learning rate: ${rates[SLURM_ARRAY_TASK_ID]}"
exec python3 train.py --learning-rate "${rates[SLURM_ARRAY_TASK_ID]}" "$@"
