#!/usr/bin/env bash
# Rewrites the lock files from pyproject.toml, keeping the locked versions unless given --upgrade. Needs uv.
set -euo pipefail
cd "$(dirname "$0")/.."

lock() {
    uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate "$@"
}
lock pyproject.toml --output-file requirements/app.txt --constraint requirements/limits.txt "$@"
for group in test bundle benchmark; do
    lock pyproject.toml --output-file "requirements/$group.txt" --group "$group" --constraint requirements/app.txt "$@"
done
lock --output-file requirements/windows.txt --group windows --constraint requirements/bundle.txt "$@"
python3 -m requirements.check
