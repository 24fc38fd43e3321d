name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  # Downloads the real data. This target skips nothing: missing data fails it.
  reproduce:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - run: ./run snakemake --cores all reproduce
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: reports
          path: reports/
