.print Choosing the sockets and the month to study
.read study/sockets/mapped_sockets.sql
.read study/sockets/audit_period.sql
.read study/sockets/month_sockets.sql
