#!/bin/sh
# Train inside an image that has PyTorch: sbatch container.sbatch pytorch.sif
# To get one: apptainer pull pytorch.sif docker://pytorch/pytorch
#SBATCH --gpus=1
#SBATCH --time=30

image=${1:?Name the image file.}
shift
# --nv brings the driver's libraries. The container has the job's own GPUs and limits, and sees this folder.
exec apptainer exec --nv "$image" python3 train.py "$@"
