//! Finds and decodes the files of an M100 ExaData archive, in trees and in tars.
