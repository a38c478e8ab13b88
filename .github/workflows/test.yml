# This workflow has been checked with actionlint, and has never been run.
# It tests the base install. .ci/run tests every extra, on Debian.
name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.12", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - run: pip install --editable ".[test]" ruff
      - run: ruff check && ruff format --check
      # Where CI is set, a skipped test fails. Here those that need an extra must skip.
      - run: CI='' pytest -n auto --dist loadfile
