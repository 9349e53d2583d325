# The entry for DuckDB's community repository. `make description` fills in each placeholder.
extension:
  name: harvest
  description: Recovers which cores of a processor die are disabled from temperature telemetry, and tests the maps for structure
  version: $version
  language: Rust
  build: cargo
  license: MIT
  requires_toolchains: "rust;python3"
  excluded_platforms: "wasm_mvp;wasm_eh;wasm_threads;windows_amd64;windows_arm64;windows_amd64_mingw;windows_amd64_rtools;linux_amd64_musl;linux_arm64_musl;osx_amd64;osx_arm64"
  maintainers: $maintainers

repo:
  github: $github
  ref: $ref

docs:
  hello_world: |
    -- One socket with eight positions, of which the sensors of 2 and 3 stay silent.
    CREATE TABLE counts AS SELECT 1 AS node, 0 AS socket, unnest([0, 1, 4, 5, 6, 7]) AS core, 4320 AS n;
    SELECT disabled_cores, harvest_draw(pattern) AS die FROM disable_map('counts', rule := 'any', cores := 8);
  extended_description: |
    A processor sold with 16 cores can be a 24-core die with eight switched off. Where its management
    controller keeps a temperature sensor for each position, the sensors that stay silent spell out the
    die's disable map.

    `harvest_presence` counts the samples of a Parquet archive in place, `disable_map` turns counts into
    maps, `curveball_pvalue` tests maps against a null with fixed margins, and `residual_corr` measures
    thermal coupling between cores. Defaults describe Marconi100, and each is a named argument.
