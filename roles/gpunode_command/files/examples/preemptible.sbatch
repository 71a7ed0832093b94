#!/bin/sh
# Use an idle GPU, and carry on from a checkpoint whenever another job has needed it: sbatch preemptible.sbatch
#SBATCH --partition=preemptible
#SBATCH --gpus=1
#SBATCH --requeue
#SBATCH --open-mode=append

# Slurm signals the program that srun runs, which then saves. A requeued job keeps its id, and so finds its file.
exec srun python3 train.py --checkpoint "checkpoint-$SLURM_JOB_ID.pt" "$@"
