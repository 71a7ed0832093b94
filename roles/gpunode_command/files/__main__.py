import sys

from gpunode.app.main import main

sys.exit(main(sys.argv[1:]))
