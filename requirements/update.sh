#!/usr/bin/env bash
# Rewrites the lock files from pyproject.toml, keeping the locked versions unless given --upgrade. Needs uv.
set -euo pipefail
cd "$(dirname "$0")/.."

lock() {
    uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate "$@"
}
lock --output-file requirements/app.txt "$@"
for group in test bundle benchmark; do
    lock --output-file "requirements/$group.txt" --group "$group" --constraint requirements/app.txt "$@"
done
