# A tag such as v0.1.0 makes a draft release. Started by hand, it only leaves the packages as an artifact.
name: Release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: '1.95'
  CARGO_INCREMENTAL: '0'

defaults:
  run:
    shell: bash

jobs:
  # Built once, so that every binary serves the same files.
  cockpit:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with: { persist-credentials: false }
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: |
          for manifest in Cargo.toml desktop/Cargo.toml; do
            grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" "$manifest" ||
              { echo "::error file=$manifest::Its version is not that of the tag $GITHUB_REF_NAME."; exit 1; }
          done
      - uses: actions/setup-node@v6
        with: { node-version: 22 }
      - run: npm --prefix web ci --omit=dev --ignore-scripts && npm --prefix web run build
      - uses: actions/upload-artifact@v6
        with: { name: cockpit, path: web/dist, if-no-files-found: error }

  build:
    name: ${{ matrix.target }}
    needs: cockpit
    strategy:
      fail-fast: false
      matrix:
        # A binary needs at most the glibc that it was built with, which in Debian 12 is 2.36.
        include:
          - { target: x86_64-unknown-linux-gnu, system: linux, runner: ubuntu-24.04, container: 'rust:1-bookworm' }
          - { target: aarch64-unknown-linux-gnu, system: linux, runner: ubuntu-24.04-arm, container: 'rust:1-bookworm' }
          - { target: x86_64-apple-darwin, system: macos, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, system: macos, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, system: windows, runner: windows-2025, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 120
    env:
      RELEASE_TARGET: ${{ matrix.target }}
      SYSTEM: ${{ matrix.system }}
      SUFFIX: ${{ matrix.suffix }}
      FLOWSMITH_WEB_BUNDLE: web/dist
      AWS_LC_SYS_PREBUILT_NASM: '1'
      # So that it needs no Visual C++ runtime to be installed.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      # Workflows and prompts are embedded byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
        with: { persist-credentials: false }
      - uses: actions/setup-node@v6
        with: { node-version: 22 }
      - uses: actions/download-artifact@v7
        with: { name: cockpit, path: web/dist }
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - name: Build the binary
        run: |
          cargo build --release --locked --package flowsmith
          "target/release/flowsmith$SUFFIX" --version
          mkdir -p "binaries/$RELEASE_TARGET"
          cp "target/release/flowsmith$SUFFIX" "binaries/$RELEASE_TARGET"
      - uses: actions/upload-artifact@v6
        with: { name: 'binary-${{ matrix.target }}', path: binaries, if-no-files-found: error }
      - name: Install the web view's headers
        if: matrix.system == 'linux'
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends libwebkit2gtk-4.1-dev libayatana-appindicator3-dev libdbus-1-dev
      # From 2.13, Tauri's bundler downloads a media plugin into every .deb. The app has no use for it.
      - name: Build the desktop app
        working-directory: desktop
        run: |
          cargo build --release --locked --features tauri/custom-protocol
          cp "../target/release/flowsmith$SUFFIX" "../target/flowsmith-$RELEASE_TARGET$SUFFIX"
          npx --yes @tauri-apps/cli@2.12.6 bundle --ci --config "../packaging/desktop/$SYSTEM.json"
          mkdir ../installers
          shopt -s nullglob
          cp ../target/desktop/release/bundle/{deb/*.deb,dmg/*.dmg,nsis/*.exe} ../installers
      - uses: actions/upload-artifact@v6
        with: { name: 'desktop-${{ matrix.target }}', path: installers, if-no-files-found: error }

  pack:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with: { persist-credentials: false }
      - uses: actions/setup-node@v6
        with: { node-version: 22 }
      - uses: actions/download-artifact@v7
        with: { pattern: 'binary-*', path: binaries, merge-multiple: true }
      - uses: actions/download-artifact@v7
        with: { pattern: 'desktop-*', path: installers, merge-multiple: true }
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - name: Allow the namespace in which the packages are tried
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: cargo xtask dist --from binaries --desktop installers --check
        env:
          DEBEMAIL: ${{ vars.DEBEMAIL }}
          FLOWSMITH_CHROMIUM: /usr/bin/google-chrome
      - uses: actions/upload-artifact@v6
        with: { name: release, path: target/dist, compression-level: 0, if-no-files-found: error }

  draft:
    if: github.ref_type == 'tag'
    needs: pack
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with: { name: release, path: release }
      - run: gh release create "$GITHUB_REF_NAME" release/* --draft --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
