//! Which design system does a page use?
