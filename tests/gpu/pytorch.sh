#!/usr/bin/env bash
# pytorch.sh LIBRARY: runs the PyTorch example. Exit status 77: no PyTorch that sees a GPU.
set -euo pipefail
python3 -c 'import sys, torch; sys.exit(not torch.cuda.is_available())' 2>/dev/null || {
  echo "skipped: no PyTorch with a GPU"
  exit 77
}
exec python3 "$(dirname "$0")/../../examples/pytorch_training.py" "$1"
