//! Internal to `sitegauge`, with no stability promise of its own.
