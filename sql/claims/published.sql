-- One row a figure of the study by Seyedkazemi Ardebili, Bidollahkhani and Bartolini. Nothing else reads
-- this file. figure is a row of computed_figures, and needs lists study_inputs with + between. Where
-- the study is wrong, corrected holds the right value and erratum the reason.
CREATE OR REPLACE TEMP TABLE published AS
FROM read_csv('claims/published.csv', header := true, auto_detect := false, columns := {
    claim: 'VARCHAR', figure: 'VARCHAR', published: 'DOUBLE', tolerance: 'DOUBLE', needs: 'VARCHAR',
    corrected: 'DOUBLE', erratum: 'VARCHAR'
}) WITH ORDINALITY;
