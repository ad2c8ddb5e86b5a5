name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: "3.11"
      - name: Check, build and smoke-test
        if: runner.os == 'Linux'
        run: bash .ci/run
      - name: Build and smoke-test
        if: runner.os != 'Linux'
        shell: bash
        run: |
          uv run --frozen python packaging/build.py
          uv run --frozen python packaging/smoke.py
      - uses: actions/upload-artifact@v4
        with:
          name: ridgelab-${{ runner.os }}
          path: dist/ridgelab-*

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" ridgelab-* --draft --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
