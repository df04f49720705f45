"""Made-up turns of a coding agent: what was asked, then replies and (tool, input, output) calls."""

from typing import NamedTuple


class Fix(NamedTuple):
    turn: list
    again: tuple[str, str]  # the command and its output when the error next comes
    remedy: str


def ran(command, output=""):
    return "Bash", {"command": command}, output


def edited(path):
    return "Edit", {"file_path": path, "old_string": "a", "new_string": "FILE-CONTENT"}, "Updated."


def missing_module(name, test):
    return f"""Exit code 2
==================================== ERRORS ====================================
____________________ ERROR collecting tests/{test}.py _____________________
ImportError while importing test module '/home/ada/shop/tests/{test}.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
tests/{test}.py:3: in <module>
    import {name}
E   ModuleNotFoundError: No module named '{name}'
=========================== short test summary info ============================
ERROR tests/{test}.py
!!!!!!!!!!!!!!!!!!!! Interrupted: 1 error during collection !!!!!!!!!!!!!!!!!!!!
1 error in 0.21s"""


OPENSSL = """Exit code 1
> shop@1.0.0 build
> webpack --mode production

node:internal/crypto/hash:79
  this[kHandle] = new _Hash(algorithm, xofLen);
                  ^

Error: error:0308010C:digital envelope routines::unsupported
    at new Hash (node:internal/crypto/hash:79:19)
    at Object.createHash (node:crypto:139:10) {
  library: 'digital envelope routines',
  code: 'ERR_OSSL_EVP_UNSUPPORTED'
}

Node.js v20.11.0"""
DATABASE = """Exit code 1
Traceback (most recent call last):
  File "/home/ada/shop/.venv/lib/python3.12/site-packages/django/db/backends/base/base.py", line 279
    self.connect()
    raise last_ex.with_traceback(None)
django.db.utils.OperationalError: connection to server at "db", port 5433 failed: Connection refused
\tIs the server running on that host and accepting TCP/IP connections?"""
LINKER = """   Compiling libc v0.2.153
   Compiling pq-sys v0.4.8
error: linking with `cc` failed: exit status: 1
  |
  = note: /usr/bin/ld: cannot find -lpq: No such file or directory
          collect2: error: ld returned 1 exit status

error: could not compile `importer` (bin "importer") due to 1 previous error"""
TYPES = """Exit code 2
src/api/cart.ts({},24): error TS2307: Cannot find module './generated/schema' or its types.
"""
TARGET = "Exit code 2\nmake: *** No rule to make target 'lint'.  Stop."

MODULES = [
    "Run the tests and get them green.",
    "I'll start by running the test suite.",
    ran("pytest -q", missing_module("yaml", "test_config")),
    "The `yaml` module is missing. Let me look at how dependencies are declared.",
    ("Read", {"file_path": "pyproject.toml"}, "FILE-CONTENT"),
    ran("cat .env", "FILE-CONTENT"),
    ran("pip install yaml", "Exit code 1\nERROR: No matching distribution found for yaml"),
    ran("uv sync --extra config", "Installed 1 package"),
    ran("pytest -q", missing_module("shop_native", "test_prices")),
    "Now it's the compiled extension.",
    ran("make native"),
    ran("pytest -q", "41 passed in 2.1s"),
    "All 41 tests pass now. There were two problems:\n\n"
    "1. **PyYAML** is only in the `config` extra, so `yaml` needs `uv sync --extra config`.\n"
    "2. `shop_native` is a C extension that has to be built with `make native`.\n\n"
    "Let me know if you'd like me to add this to the README.",
]
FIXES = [
    Fix(MODULES, ("pytest tests/test_io.py", missing_module("yaml", "test_io")), "--extra config"),
    Fix([], ("pytest -x", missing_module("shop_native", "test_tax")), "make native"),
    Fix(
        [
            "Build the frontend.",
            ran("cd web && npm run build", OPENSSL),
            "This looks like a stale cache.",
            ran("rm -rf web/node_modules/.cache"),
            ran("cd web && npm run build", OPENSSL),
            ran("cd web && NODE_OPTIONS=--openssl-legacy-provider npm run build", "compiled"),
            "The build succeeded. Webpack 4 uses MD4, which OpenSSL 3 no longer offers, so it "
            "needs the legacy provider on Node 17 and later. The bundle is in `web/dist`.",
        ],
        ("npm run dev", OPENSSL),
        "NODE_OPTIONS=--openssl-legacy-provider",
    ),
    Fix(
        [
            "Apply the migrations.",
            ran("python manage.py migrate", DATABASE),
            ran("docker compose ps", "NAME STATUS"),
            ran("POSTGRES_PASSWORD=Xk29fjq7Lm04 docker compose up -d db"),
            ran("python manage.py migrate", "Applying orders.0007... OK"),
            "Done, everything is applied.",
        ],
        ("python manage.py runserver", DATABASE),
        "docker compose up -d db",
    ),
    Fix(
        [
            "Does the importer compile?",
            ran("cargo build 2>&1 | tail -20", LINKER),
            ran("sudo apt-get install -y libpq-dev"),
            ran("cargo build 2>&1 | tail -5", "Finished dev profile"),
            "It does now. The linker could not find libpq, so I installed `libpq-dev`.",
        ],
        ("cargo test 2>&1 | tail -30", LINKER),
        "libpq-dev",
    ),
    Fix(
        [
            "Prüf bitte die Typen.",
            ran("npx tsc --noEmit", TYPES.format(3)),
            edited("codegen.yml"),
            ran("npm run codegen"),
            ran("npx tsc --noEmit"),
            "Alles grün. Die Datei `generated/schema` wird erst von `npm run codegen` erzeugt.",
        ],
        ("npx tsc -p .", TYPES.format(9)),
        "editing codegen.yml, then `npm run codegen`",
    ),
    Fix(
        [
            "Lint it.",
            ran("make lint", TARGET),
            ran("make style"),
            "There is no `lint` target here; it is called `make style`. It found nothing.",
        ],
        ("make lint", TARGET),
        "make style",
    ),
]
NO_FIXES = [
    [
        "Run the unit tests.",
        ran("tox -e test", "Exit code 1\nFAILED tests/test_a.py::test_a - assert 1 == 2"),
        ran("tox -e test tests/test_b.py", "1 passed"),
        "test_b passes, but test_a still fails.",
    ],
    [
        "Run the browser tests.",
        ran("npm run e2e", "Exit code 1\nTimeoutError: page.goto: Timeout 30000ms exceeded."),
        ran("npm run e2e", "3 passed"),
        "They passed on the second try.",
    ],
    [
        "Push it.",
        ran("git push", "Exit code 128\ngit@example.com: Permission denied (publickey)."),
        ran("git status"),
        ran("git commit -m wip"),
        "I could not push: permission was denied for your publickey. I committed locally.",
    ],
]
OTHER_ERRORS = [
    missing_module("requests", "test_config"),
    "Exit code 1\nKeyError: 'customer_id'",
    "Exit code 127\nbash: terraform: command not found",
    "Exit code 1\nFAILED tests/test_cart.py::test_total - AssertionError: assert 41 == 42",
    "Exit code 1\nError: listen EADDRINUSE: address already in use :::3000",
    "Exit code 128\nfatal: not a git repository (or any of the parent directories): .git",
]
