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

const child = spawn(program(), process.argv.slice(2), { stdio: "inherit" });
// A terminal sends Ctrl-C to the program as well, which takes a second one to mean "do not wait for the report".
process.on("SIGINT", () => process.stdin.isTTY || process.stderr.isTTY || child.kill("SIGINT"));
process.on("SIGTERM", () => child.kill("SIGTERM"));
child.on("error", (error) => stop(`sitegauge did not start (${error.message}); on Linux it needs glibc`));
child.on("exit", (code, signal) => process.exit(code ?? 128 + (signal ? constants.signals[signal] : 0)));
