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
        # A Linux build runs on systems at least as new as the one that it was built on.
        system: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"

      - name: Install Qt's libraries
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          xargs sudo apt-get install -y xvfb < packaging/linux/libraries.txt
      - name: Install NSIS
        if: runner.os == 'Windows'
        run: choco install nsis --no-progress -y

      - name: Build
        run: python packaging/build.py

      - name: Install, self-test and remove on Linux
        if: runner.os == 'Linux'
        run: |
          sudo apt-get install -y ./dist/*.deb
          xvfb-run foveate self-test
          sudo apt-get remove -y foveate
      - name: Install, self-test and remove on Windows
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          Start-Process (Get-Item dist\*-setup.exe).FullName -ArgumentList /S -Wait
          $folder = "$env:LOCALAPPDATA\Programs\Foveate"
          & "$folder\foveate-cli.exe" self-test
          if ($LASTEXITCODE) { exit $LASTEXITCODE }
          $windowed = Start-Process "$folder\Foveate.exe" -ArgumentList self-test -Wait -PassThru
          if ($windowed.ExitCode) { exit $windowed.ExitCode }
          Start-Process "$folder\Uninstall.exe" -ArgumentList /S -Wait
      - name: Self-test from the disk image on macOS
        if: runner.os == 'macOS'
        run: |
          hdiutil attach dist/*.dmg -readonly -mountpoint /Volumes/Foveate
          /Volumes/Foveate/Foveate.app/Contents/MacOS/foveate self-test
          hdiutil detach /Volumes/Foveate

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          if-no-files-found: error
          path: |
            dist/*.deb
            dist/*.tar.gz
            dist/*-setup.exe
            dist/*.dmg

  publish:
    if: startsWith(github.ref, 'refs/tags/')
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: installers
          merge-multiple: true
      - name: Build the wheel
        run: pipx run build --wheel --outdir installers
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" installers/* --draft --notes-file CHANGELOG.md
