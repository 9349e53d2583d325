-- One row a null and part of its draws, for the parts that fall to $share.
COPY (
    SELECT null_model, _harvest_curveball_draw(plan, tick) AS part
    FROM (FROM _harvest_ticks(_harvest_curveball_parts($draws::UBIGINT)) WHERE tick % $cluster_shares = $share),
        (SELECT null_model, plan FROM read_parquet($plans) WHERE plan IS NOT NULL)
) TO ($parts) (FORMAT parquet);
