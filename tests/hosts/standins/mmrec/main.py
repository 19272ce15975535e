import sys

from utils.quick_start import quick_start

if __name__ == "__main__":
    options = dict(zip(sys.argv[1::2], sys.argv[2::2]))
    quick_start(options["-m"], options["-d"], {})
