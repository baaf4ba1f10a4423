name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    # Debian has Chromium as a package, and the Codex tests need to make a network namespace.
    container:
      image: node:20-bookworm
      options: --privileged
    steps:
      - uses: actions/checkout@v4
        # The upgrade tests build the first release from the history.
        with:
          fetch-depth: 0
      - run: apt-get update -q && apt-get install -qy openjdk-17-jdk-headless maven
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
