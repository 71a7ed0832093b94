import gc
import sys
from importlib import import_module

# Every job waits for this program to start and end. Looking for garbage then would take a tenth of its time.
gc.set_threshold(100000)
status = import_module("gpunode.app.main").main(sys.argv[1:])
gc.freeze()
sys.exit(status)
