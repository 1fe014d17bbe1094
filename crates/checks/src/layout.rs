//! Does the page fit the screen and the finger?

family!(overflow);
