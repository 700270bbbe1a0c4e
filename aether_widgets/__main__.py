import sys

from aether_widgets._cli import main

if __name__ == "__main__":
    sys.exit(main())
