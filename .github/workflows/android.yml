name: Real Android

on:
  push:
    branches: [main]
  pull_request:
    paths:
      - runner/flowtap/device/**
      - tests/device/**
      - .github/workflows/android.yml
  workflow_dispatch:

permissions:
  contents: read

jobs:
  emulator:
    runs-on: ubuntu-latest
    timeout-minutes: 40 # the emulator can hang as it shuts down
    strategy:
      fail-fast: false
      matrix:
        api-level: [30, 35]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install -e ".[dev]"
      - name: Free the disk space that the emulator needs
        run: sudo rm -rf /usr/share/dotnet /usr/local/.ghcup /opt/hostedtoolcache/CodeQL
      - name: Let the emulator use KVM
        run: |
          echo 'KERNEL=="kvm", MODE="0666"' | sudo tee /etc/udev/rules.d/99-kvm.rules
          sudo udevadm control --reload-rules
          sudo udevadm trigger --name-match=kvm
      - uses: reactivecircus/android-emulator-runner@v2
        env:
          FLOWTAP_TEST_SERIAL: emulator-5554
        with:
          api-level: ${{ matrix.api-level }}
          target: google_apis
          arch: x86_64
          profile: pixel_6
          ram-size: 4096M
          # One line, because each gets a shell of its own and the emulator stops after the last.
          script: pytest tests/device -k real_android --basetemp=android-out || { adb logcat -d > logcat.txt; exit 1; }
      - uses: actions/upload-artifact@v6
        if: failure()
        with:
          name: android-${{ matrix.api-level }}
          path: |
            android-out
            logcat.txt
