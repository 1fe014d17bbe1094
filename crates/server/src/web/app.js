// Follows a running scan. Once it has ended, its own address leads to the result.

function followScan() {
  const [bar, pages, step] = [
    document.querySelector("progress"),
    document.getElementById("pages"),
    document.getElementById("step"),
  ];
  if (!bar || !pages || !step) return;
  const events = new EventSource(`${location.pathname}/events`);
  events.addEventListener("message", (event) => {
    /** @type {{step: string, done: number, total: number, end: unknown}} */
    const state = JSON.parse(event.data);
    step.textContent = state.step;
    if (state.total > 1) {
      Object.assign(bar, { max: state.total, value: state.done });
      const progress = `${state.done} of ${state.total} pages`;
      if (pages.textContent !== progress) pages.textContent = progress;
    }
    if (state.end) {
      events.close();
      location.replace(location.pathname);
    }
  });
  events.addEventListener("error", () => (step.textContent = "The connection to sitegauge was lost."));
}

followScan();
