# Replays the flows on an Android emulator for every pull request, with no model and no key.
# Make the "verdict" job a required check.
name: flowtap

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: flowtap-${{ github.ref }}
  cancel-in-progress: true

env:
  # Where pip finds flowtap: a git URL with a tag or a commit, or a path in this repository.
  FLOWTAP_SOURCE: git+https://YOUR-GIT-HOST/flowtap.git@TAG
  FLOWS: flows

jobs:
  validate:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install "$FLOWTAP_SOURCE"
      - run: flowtap validate --locks "$FLOWS"

  replay:
    needs: validate
    runs-on: ubuntu-latest
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        shard: [1] # 1 to N, for N emulators side by side; never more than there are flows
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install "$FLOWTAP_SOURCE"
      # Build or download the APK here. `beforeAll` in flowtap.yaml installs it.
      - name: Free the disk space that the emulator needs
        run: sudo rm -rf /usr/share/dotnet /usr/local/.ghcup /opt/hostedtoolcache/CodeQL
      - name: Let the emulator use KVM
        run: |
          echo 'KERNEL=="kvm", MODE="0666"' | sudo tee /etc/udev/rules.d/99-kvm.rules
          sudo udevadm control --reload-rules
          sudo udevadm trigger --name-match=kvm
      - uses: reactivecircus/android-emulator-runner@v2
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
          # Add the variables that the flows use, such as SHOP_PASSWORD from the repository's secrets.
        with:
          api-level: 35
          target: google_apis
          arch: x86_64
          profile: pixel_6
          ram-size: 4096M
          script: flowtap run "$FLOWS" --device all --mode replay --shard "$SHARD"
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: flowtap-shard-${{ matrix.shard }}
          path: flowtap-out
          overwrite: true

  verdict:
    needs: replay
    if: always() # a required check that is skipped counts as passed
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install "$FLOWTAP_SOURCE"
      - uses: actions/download-artifact@v7
        with:
          pattern: flowtap-shard-*
          path: shards
      - run: flowtap report shards --out flowtap-out
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: flowtap-report
          path: flowtap-out
          overwrite: true
      - name: Every shard's job has passed
        if: needs.replay.result != 'success'
        run: exit 1
