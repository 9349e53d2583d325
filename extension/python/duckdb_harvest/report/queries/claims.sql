-- One row a published figure.
SELECT claim, published, computed, tolerance, status, note FROM claims;
