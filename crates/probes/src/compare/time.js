// What clock.js left in the page's own world. A frame that it did not reach has no time to run ahead.
({ endFrames() {}, runAhead() {}, ...globalThis.__sitegaugeClock });
