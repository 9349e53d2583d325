-- One row per null model and batch of its draws, for the batches that fall to $share.
-- Reads: nothing
COPY (
    WITH overall AS (FROM read_parquet($exported_maps) WHERE null_model = 'overall'),
    within_lots AS (FROM read_parquet($exported_maps) WHERE null_model = 'within lots')
    SELECT 'overall' AS null_model, *
    FROM curveball_share('overall', $share, $cluster_shares, draws := $draws, trades := $trades, seed := $seed)
    UNION ALL
    SELECT 'within lots', *
    FROM curveball_share(
        'within_lots', $share, $cluster_shares, draws := $draws, trades := $trades, seed := $seed, strata := 'lot'
    )
) TO ($share_file) (FORMAT parquet);
