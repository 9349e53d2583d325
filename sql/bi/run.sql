.print Building the model for BI tools
.read bi/fleet.sql
