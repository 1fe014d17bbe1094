//! Clicks through a page and listens for analytics events.
