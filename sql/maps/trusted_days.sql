-- Unless the channel is open, no day says anything about positions, and no later script may draw a finding from one.
DELETE FROM socket_days WHERE $channel <> 'open';
