"""A seeded campaign: fleets of known dies and events, recorded by a faulty collector. `make campaign`."""
