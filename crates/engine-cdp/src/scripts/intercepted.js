// Runs first in pages and service workers. Chromium lets two kinds of a service worker's requests go round
// interception: navigation preload, and a static route that races the network. Without them, its own `fetch` is used.
(() => {
  const scope = /** @type {any} */ (globalThis);
  const ignore = async () => {};
  const close = () => {
    if (scope.NavigationPreloadManager) scope.NavigationPreloadManager.prototype.enable = ignore;
    if (scope.InstallEvent?.prototype.addRoutes) scope.InstallEvent.prototype.addRoutes = ignore;
  };
  close();
  // A worker gets its secure-context features only after this has run, and can use them only from these events on.
  if (!scope.document) for (const event of ["install", "activate"]) scope.addEventListener(event, close);
})();
