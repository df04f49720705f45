#!/bin/sh
# Builds the environment that the speed benchmarks run mem0 in. Needs micromamba on the PATH.
set -eu

venv=${1:-.venv-peer}
"${PYTHON:-python3}" -m venv "$venv"
"$venv/bin/pip" install --quiet --requirement "$(dirname "$0")/requirements.txt"

# spaCy's English model is not on PyPI. It is pure Python and data, so a copy will do.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
micromamba create --quiet --yes --prefix "$scratch/model" --channel conda-forge --no-deps \
    spacy-model-en_core_web_sm=3.8.0
packages=$("$venv/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
find "$scratch/model" -type d -name 'en_core_web_sm*' -prune -exec cp -R {} "$packages" \;
"$venv/bin/python" -c 'import spacy; spacy.load("en_core_web_sm")'

# The pgvector that comes with the embedded PostgreSQL crashes on processors without AVX-512.
micromamba create --quiet --yes --prefix "$(cd "$venv" && pwd)/postgres" --channel conda-forge \
    postgresql=18 pgvector
