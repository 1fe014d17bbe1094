#!/usr/bin/env node
// Runs the sitegauge program from the package that npm has chosen for this platform.
const { spawn } = require("node:child_process");
const { constants } = require("node:os");

const platform = `${process.platform}-${process.arch}`;
const CANNOT_RUN = 2;

/** @param {string} message @returns {never} */
function stop(message) {
  console.error(`error: ${message}`);
  process.exit(CANNOT_RUN);
}

/** @returns {string} */
function program() {
  try {
    return require.resolve(`@sitegauge/${platform}/bin/sitegauge${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return stop(
      `the package @sitegauge/${platform} is not installed. Install again without --omit=optional, and on this ` +
        "platform. If there is no such package, build sitegauge with cargo.",
    );
  }
}

// A terminal sends Ctrl-C to the program as well, which takes a second one to mean "do not wait for the report".
process.on("SIGINT", () => process.stdin.isTTY || process.stderr.isTTY || child.kill("SIGINT"));
for (const signal of /** @type {const} */ (["SIGTERM", "SIGHUP"])) process.on(signal, () => child.kill(signal));
// It starts last, so that no signal can end the launcher and leave the program running.
const child = spawn(program(), process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => stop(`sitegauge did not start (${error.message}); on Linux it needs glibc`));
child.on("exit", (code, signal) => process.exit(code ?? 128 + (signal ? constants.signals[signal] : 0)));
