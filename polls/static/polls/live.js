// Keeps #live current until the server gives it no version. It is patched in place, not replaced,
// so that open folds, the focus and the scroll stay as the reader left them.
"use strict";
(() => {
  const PAUSE = 1500;
  const live = document.getElementById("live");

  function patch(old, fresh) {
    if (old.nodeType !== Node.ELEMENT_NODE) {
      if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
      return;
    }
    for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
      const value = fresh.getAttribute(name);
      if (name === "open" || value === old.getAttribute(name)) continue;
      if (value === null) old.removeAttribute(name);
      else old.setAttribute(name, value);
    }
    patchChildren(old, fresh);
  }

  // A node is never moved, which would drop its focus: those in its way are removed instead.
  function patchChildren(old, fresh) {
    let next = old.firstChild;
    for (const wanted of [...fresh.childNodes]) {
      const match = counterpart(wanted, next);
      if (!match) {
        old.insertBefore(wanted, next);
        continue;
      }
      removeUpTo(next, match);
      patch(match, wanted);
      next = match.nextSibling;
    }
    removeUpTo(next, null);
  }

  function counterpart(wanted, node) {
    if (!wanted.id) return node && !node.id && node.nodeName === wanted.nodeName ? node : null;
    while (node && node.id !== wanted.id) node = node.nextSibling;
    return node;
  }

  function removeUpTo(node, end) {
    while (node !== end) {
      const following = node.nextSibling;
      node.remove();
      node = following;
    }
  }

  async function refresh() {
    const response = await fetch(location.href, { cache: "no-store", headers: { "If-None-Match": live.dataset.version } });
    if (response.status === 304) return;
    if (response.status === 429 || response.status >= 500) throw new Error(response.statusText);
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("live");
    // Without one, the poll is gone or the reader signed out, and the server's own page says which.
    if (fresh) patch(live, fresh);
    else location.reload();
  }

  async function follow() {
    const started = performance.now();
    const reached = document.hidden || (await refresh().then(() => true, () => false));
    document.body.classList.toggle("offline", !reached);
    // A slow answer means a large poll or a busy server, so ask less often.
    const pause = Math.min(PAUSE + 4 * (performance.now() - started), 30000);
    if (live.dataset.version) setTimeout(follow, pause);
  }

  if (live.dataset.version) setTimeout(follow, PAUSE);
})();
