//! Which analytics event does each control fire?
