//! Do forms answer?

family!(search, submit);
