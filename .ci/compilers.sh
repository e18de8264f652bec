#!/usr/bin/env bash
# Installs kotlinc and a JDK outside the checkout, for the tests that compile marked code.
# Usage: eval "$(.ci/compilers.sh)"
set -euo pipefail

prefix=${ECHOLOT_COMPILERS:-${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/echolot-ci/compilers}

if [[ ! -x $prefix/bin/kotlinc || ! -x $prefix/bin/javac ]]; then
    if ! command -v micromamba >/dev/null; then
        echo "micromamba is missing, so the tests that compile marked code will be skipped" >&2
        exit 0
    fi
    # An install that was cut off leaves a directory that micromamba refuses.
    [[ -n ${ECHOLOT_COMPILERS-} ]] || rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
        kotlin openjdk >&2
fi

# With this set, those tests fail rather than skip if a compiler does not start.
printf 'export ECHOLOT_COMPILERS=%q\n' "$prefix"
