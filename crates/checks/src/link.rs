//! Do links lead anywhere?

family!(status, fragment, scheme, action);
