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
        include:
          # The program needs a glibc as new as the one it is built on, so that one is pinned.
          - { os: ubuntu-latest, container: "debian:12" }
          - { os: windows-latest, container: "" }
          - { os: macos-latest, container: "" }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    # The macOS build is untried, so its failure must not hold back the other downloads.
    continue-on-error: ${{ startsWith(matrix.os, 'macos') }}
    defaults:
      run:
        shell: bash
    steps:
      - name: Give the container certificates and git
        if: runner.os == 'Linux'
        run: apt-get update -qq && apt-get install -y -qq ca-certificates git
      - uses: actions/checkout@v6
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: "3.11"
      - name: Check, test, build and smoke-test
        if: runner.os == 'Linux'
        run: bash .ci/run
      - name: Test, build and smoke-test
        if: runner.os != 'Linux'
        run: |
          uv run --frozen pytest -q -n auto --slow
          uv run --frozen python packaging/build.py
          uv run --frozen python packaging/smoke.py
      - name: Build and smoke-test the installer
        if: runner.os == 'Windows'
        run: |
          choco install nsis --yes --no-progress
          uv run --frozen python packaging/installer.py
          uv run --frozen python packaging/smoke_installer.py
      - uses: actions/upload-artifact@v7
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
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" ridgelab-* --draft --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
