-- One row per detection: which bits flipped, from the lowest as 0. A floating-point word is single precision
-- if its operation says so, or says nothing and it has at most eight digits. Longer words are vectors.
-- Reads: detections
CREATE OR REPLACE TEMP MACRO bit_of(word, bit) AS (('0x0' || reverse(word)[bit // 4 + 1])::INTEGER >> (bit % 4)) & 1;

CREATE OR REPLACE TABLE work.signatures AS
WITH words AS (
    SELECT
        event, operation, greatest(len(expected), len(actual)) AS digits,
        [bit FOR bit IN range(4 * digits) IF bit_of(expected, bit) <> bit_of(actual, bit)] AS bits,
        CASE
            WHEN NOT regexp_matches(operation, $float_operations) THEN NULL
            WHEN regexp_matches(operation, '(?i)64|double|dgemm') THEN {sign: 63, exponent: 52}
            WHEN regexp_matches(operation, '(?i)bf16|bfloat') THEN {sign: 15, exponent: 7}
            WHEN regexp_matches(operation, '(?i)(f|fp|float)16|half') THEN {sign: 15, exponent: 10}
            WHEN regexp_matches(operation, '(?i)32|single|sgemm') OR digits <= 8 THEN {sign: 31, exponent: 23}
            ELSE {sign: 63, exponent: 52}
        END AS layout
    FROM detections
)
SELECT
    event, bits,
    [
        CASE
            WHEN bit % (layout.sign + 1) = layout.sign THEN 'sign'
            WHEN bit % (layout.sign + 1) >= layout.exponent THEN 'exponent'
            ELSE 'mantissa'
        END
        FOR bit IN bits IF layout IS NOT NULL
    ] AS fields,
    operation || ': bit ' || array_to_string(bits, ',') AS signature
FROM words;
