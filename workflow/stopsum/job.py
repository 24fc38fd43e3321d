"""The command behind each rule: python -m stopsum.job LOG STEP ARGUMENT...

Importing the libraries takes longer than most steps do. So a local run keeps one process that has
imported them, and a job asks it for a fork. Anywhere else, a job runs its step by itself.
"""

import json
import os
import socket
import sys

ADDRESS = "STOPSUM_FORK_SERVER"


def main(arguments: list[str]) -> int:
    with socket.socket(socket.AF_UNIX) as server:
        if (address := os.environ.get(ADDRESS)) and not server.connect_ex(address):
            server.sendall(f"{json.dumps([arguments, dict(os.environ)])}\n".encode())
            # A fork that was killed sends no exit code.
            return int(server.recv(8) or 1)
    from stopsum.steps import run_step

    return run_step(*arguments)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
