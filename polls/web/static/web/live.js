// Keeps #live current until the server gives it no version. It is patched in place, not replaced,
// so that open folds, the focus and the scroll stay as the reader left them.
"use strict";
(() => {
  const PERIOD = 1500, LONGEST_PAUSE = 30000;
  const live = document.getElementById("live");
  // The server does not know which folds are open, or which fields the reader has changed.
  const changed = new WeakSet();
  live.addEventListener("input", (event) => changed.add(event.target));
  const callbacks = { beforeNodeMorphed: (node) => !changed.has(node), beforeAttributeUpdated: (name) => name !== "open" };

  async function refresh() {
    const response = await fetch(location.href, { cache: "no-store", headers: { "If-None-Match": live.dataset.version } });
    if (response.status === 304) return;
    if (response.status === 429 || response.status >= 500) throw new Error(response.statusText);
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("live");
    // Without one, the poll is gone or the reader signed out, and the server's own page says which.
    if (fresh) Idiomorph.morph(live, fresh, { callbacks });
    else location.reload();
  }

  async function follow() {
    const started = performance.now();
    const reached = document.hidden || (await refresh().then(() => true, () => false));
    document.body.classList.toggle("offline", !reached);
    // A slow answer means a large poll or a busy server, so ask less often.
    const taken = performance.now() - started;
    const pause = Math.min(Math.max(PERIOD - taken, taken), LONGEST_PAUSE);
    if (live.dataset.version) setTimeout(follow, pause);
  }

  if (live.dataset.version) setTimeout(follow, PERIOD);
})();
