//! The choices in a saturated e-graph, laid out for a reader.
