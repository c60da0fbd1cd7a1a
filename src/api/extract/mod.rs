//! Extractors, and e-graphs in the format that other tools read and write.
