-- Every parameter of the pipeline. To change one, set it again after this file.

.read fleets/marconi100.sql

SET VARIABLE seed = 0;
SET VARIABLE threshold = 0.9::DOUBLE;   -- a clean day has more than this share of its samples on every core
SET VARIABLE on_incomplete = 'error';   -- or 'skip' or 'allow': what to do with a month that the gate refuses
SET VARIABLE draws = 100000;            -- of the curveball null
SET VARIABLE trades = 40;

.read ingest/parameters.sql
.read readings/parameters.sql
.read lots/parameters.sql
.read maps/parameters.sql
.read lifecycle/parameters.sql
.read nulls/parameters.sql
.read study/parameters.sql
.read cluster/parameters.sql
