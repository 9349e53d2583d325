//! Kernels for running a fleet: the tripwire and the detectors of the operations scripts.
