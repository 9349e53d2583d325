.print Drawing the curveball null
.read study/curveball/curveball_tests.sql
