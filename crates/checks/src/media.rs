//! Do videos and sounds play?

family!(play);
