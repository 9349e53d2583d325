name: Build and test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  # The commit of the Marconi100 study whose tables the README's figures come from.
  STUDY_COMMIT: 532003d09bcb02fecb01b6a585a2fac8d98b137a

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: "**/*requirements.txt"
      - name: Install the Rust that Cargo.toml names
        run: |
          version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
          rustup toolchain install "$version" --profile minimal --component clippy,rustfmt
          rustup default "$version"
      - uses: Swatinem/rust-cache@v2
      - run: make lint
      - uses: actions/checkout@v4
        with:
          repository: MSKazemi/m100-silicon-binning
          ref: ${{ env.STUDY_COMMIT }}
          path: build/shared/m100
          persist-credentials: false
      # The report's tests use the runner's Chrome. A test that needs other real data says that it is skipped.
      - run: make test
        env:
          HARVEST_SHARED: ${{ github.workspace }}/build/shared

  # A build needs a C library as new as its builder's. This one has glibc 2.28, as RHEL 8 does.
  package:
    runs-on: ubuntu-24.04
    container: almalinux:8
    timeout-minutes: 45
    steps:
      - run: dnf install -y gcc git make python3.11 python3.11-pip
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - id: rust
        run: sed -n 's/^rust-version = "\(.*\)"/version=\1/p' Cargo.toml >> "$GITHUB_OUTPUT"
      - uses: dtolnay/rust-toolchain@master
        with:
          toolchain: ${{ steps.rust.outputs.version }}
      - run: git config --global --add safe.directory "$PWD"
      - run: make wheel repository description PYTHON=python3.11
      - uses: actions/upload-artifact@v4
        with:
          name: harvest-linux_amd64
          path: dist/
          if-no-files-found: error

  # As a user would: only the wheel, on the study's own tables.
  headline:
    needs: package
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          repository: MSKazemi/m100-silicon-binning
          ref: ${{ env.STUDY_COMMIT }}
          path: build/study
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: harvest-linux_amd64
          path: dist
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install auditwheel dist/*-manylinux_2_28_x86_64.whl
      - run: auditwheel show dist/*.whl | grep manylinux_2_28_x86_64\"
      - run: harvest run build/study --out build/out
      - run: python test/ship/headline.py build/out/results.duckdb build/study
