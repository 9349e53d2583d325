-- Read after ../../demo/fleet.sql. Core health sees the whole fleet; the other analyses, its first rack.
SET VARIABLE nodes = range(20);
