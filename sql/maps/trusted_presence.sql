-- One row a core and day, like presence, without the days whose silences say nothing about the hardware.
-- Those days leave socket_days too, so that no later script can draw a finding from them.
CREATE OR REPLACE TEMP VIEW extracted_presence AS
FROM presence ANTI JOIN (FROM silent_positions WHERE withheld) USING (day, socket);

CREATE OR REPLACE TEMP VIEW trusted_presence AS
FROM extracted_presence WHERE getvariable('channel') = 'open';

DELETE FROM socket_days WHERE $channel <> 'open';
DELETE FROM socket_days USING silent_positions AS silences
WHERE withheld AND silences.day = socket_days.day AND silences.socket = socket_days.socket;
