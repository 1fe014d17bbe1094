//! Does the page fit the screen and the finger?

family!(overflow, adapts, sticky_cover, touch_target);
