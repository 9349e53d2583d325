//! Reads the sensor listings and counter files of other fleets.
