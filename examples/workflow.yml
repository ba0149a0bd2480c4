# A GitHub Actions workflow that gates a pull request, with pemsim as a submodule in third_party/pemsim.
name: performance
on: pull_request
jobs:
  check:
    runs-on: ubuntu-latest
    container: debian:12
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - run: apt-get update && apt-get install -y git ca-certificates zstd
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          submodules: true
      - id: pemsim
        run: |
          git config --global --add safe.directory '*'
          third_party/pemsim/tools/setup
          commit="$(git -C third_party/pemsim rev-parse HEAD)"
          echo "commit=$commit" >> "$GITHUB_OUTPUT"
      # pemsim itself is built once for each of its commits, and saved before a case can fail the job.
      - id: installed
        uses: actions/cache/restore@v4
        with:
          path: /opt/pemsim
          key: pemsim-${{ runner.arch }}-${{ steps.pemsim.outputs.commit }}
      - if: steps.installed.outputs.cache-hit != 'true'
        run: third_party/pemsim/tools/install /opt/pemsim
      - if: steps.installed.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: /opt/pemsim
          key: ${{ steps.installed.outputs.cache-primary-key }}
      - uses: actions/cache@v4
        with:
          path: ~/.cache/pemsim
          key: pemsim-results-${{ matrix.shard }}-${{ github.sha }}
          restore-keys: pemsim-results-${{ matrix.shard }}-
      # A result is reused only in the same environment, so env -i drops the variables that name this job.
      - run: >
          env -i HOME="$HOME" PATH="/opt/pemsim/bin:$PATH"
          pemsim check kernels.toml --shard ${{ matrix.shard }}/2
          --base ${{ github.event.pull_request.base.sha }} --markdown summary.md --junit junit.xml
      - if: always()
        run: if [ -f summary.md ]; then cat summary.md >> "$GITHUB_STEP_SUMMARY"; fi
