"""Benchmarks: `make bench`, or `make bench ARGS='null.real --repeats 5'`.

Every function `case_NAME() -> Case` in a module of this package is the case `MODULE.NAME`.
"""
