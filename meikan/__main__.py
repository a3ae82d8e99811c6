"""`python -m meikan`."""

from meikan.cli import main

if __name__ == "__main__":
    main(prog_name="meikan")
