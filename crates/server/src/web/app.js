// Follows running scans: on a scan's own page, and in the list on the first page.

const POLL_MILLISECONDS = 500;

/** @typedef {{step: string, done: number, total: number, end: unknown}} ScanState */

/**
 * Shows each state of a scan, and returns when it has ended or the server no longer knows it.
 * @param {string} address
 * @param {Element} step
 * @param {(state: ScanState) => void} [show]
 */
async function follow(address, step, show) {
  for (;;) {
    try {
      const answer = await fetch(`${address}/state`);
      if (!answer.ok) return;
      /** @type {ScanState} */
      const state = await answer.json();
      if (state.end) return;
      step.textContent = state.step;
      show?.(state);
    } catch {
      step.textContent = "The connection to sitegauge was lost.";
    }
    await new Promise((resume) => setTimeout(resume, POLL_MILLISECONDS));
  }
}

async function followScan() {
  const bar = document.querySelector("progress");
  const pages = document.getElementById("pages");
  const step = document.getElementById("step");
  if (!bar || !pages || !step) return;
  await follow(location.pathname, step, (state) => {
    if (state.total <= 1) return;
    Object.assign(bar, { max: state.total, value: state.done });
    const progress = `${state.done} of ${state.total} pages`;
    if (pages.textContent !== progress) pages.textContent = progress;
  });
  // Once a scan has ended, its own address leads to the result.
  location.replace(location.pathname);
}

/** Scans run in turn, so only the first can change. The lists are replaced alone, to keep what is being typed. */
async function followList() {
  for (;;) {
    const step = document.querySelector("[data-scan] .step");
    if (!step) return;
    await follow(`/scans/${step.closest("li")?.dataset.scan}`, step);
    const home = new DOMParser().parseFromString(await (await fetch("/")).text(), "text/html");
    document.getElementById("lists")?.replaceWith(home.getElementById("lists") ?? "");
  }
}

followScan();
followList();
