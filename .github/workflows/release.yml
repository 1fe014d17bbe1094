# Builds the program and its npm packages on each platform, tries them, and attaches them to a draft release.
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
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2022]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - name: Build in an old Debian, so that the program runs with glibc 2.31 too
        if: runner.os == 'Linux'
        run: >-
          docker run --rm --user "$(id -u):$(id -g)" --volume "$PWD:/source" --workdir /source rust:1.95-bullseye
          cargo build --release --locked --bin sitegauge
      - name: Build
        if: runner.os != 'Linux'
        run: |
          rustup toolchain install 1.95 --profile minimal
          cargo +1.95 build --release --locked --bin sitegauge
      - run: npm ci
      - run: node npm/pack.mjs "target/release/$PROGRAM" packed
        env:
          PROGRAM: ${{ runner.os == 'Windows' && 'sitegauge.exe' || 'sitegauge' }}
      - name: Install the tarballs in a fresh project
        run: |
          mkdir "$RUNNER_TEMP/project"
          cp packed/*.tgz "$RUNNER_TEMP/project"
          cd "$RUNNER_TEMP/project"
          npm init --yes
          npm install --offline ./*.tgz
          npx sitegauge --version
      - name: Audit the demo site
        # GitHub's Arm runners for Linux have no browser.
        if: matrix.os != 'ubuntu-24.04-arm'
        uses: ./
        with:
          target: examples/demo-site
          args: --offline --fail-on never
          program: ${{ runner.temp }}/project/node_modules/.bin/sitegauge
          sarif: "false"
          artifact: demo-${{ matrix.os }}
      - uses: actions/upload-artifact@v7
        with:
          name: npm-${{ matrix.os }}
          path: packed
  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: npm-*
          path: parts
      # Each platform has packed the same launcher, so one copy of it stays.
      - run: mkdir packed && find parts -name '*.tgz' -exec cp {} packed \;
      - run: gh release create "$GITHUB_REF_NAME" packed/*.tgz --draft --generate-notes --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
