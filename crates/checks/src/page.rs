//! Does the page arrive, draw and run?

family!(load, redirect, blank, script_error, resource, mixed_content);
