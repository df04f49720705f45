#!/usr/bin/env python
"""Django's command line. Starts the embedded database for the commands that need one."""

import sys

from memoryhub.cli import main

if __name__ == "__main__":
    main(["manage", *sys.argv[1:]], prog_name="memoryhub")
