// Sends the ballot without leaving the page, so that a lost connection loses nothing. A retry has the same receipt.
"use strict";

(() => {
  const PATIENCE = 30_000;
  const form = document.querySelector("form.ballot");
  const button = form.querySelector(".send button");
  const failure = form.querySelector(".send [role=alert]");
  const label = button.textContent;
  let sending = false;

  function setSending(now) {
    sending = now;
    button.textContent = now ? button.dataset.sending : label;
    button.setAttribute("aria-disabled", now);
  }

  function showConfirmation(html, address) {
    const page = new DOMParser().parseFromString(html, "text/html");
    document.querySelector("main").replaceWith(page.querySelector("main"));
    document.title = page.title;
    history.replaceState(null, "", address);
    scrollTo(0, 0);
    document.querySelector("h1").focus({ preventScroll: true });
  }

  async function send() {
    // Signing in from another tab replaces the token that this page was given.
    const token = document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1];
    if (token) form.elements.csrfmiddlewaretoken.value = token;
    const body = new URLSearchParams(new FormData(form));
    const response = await fetch(form.action, { method: "POST", body, signal: AbortSignal.timeout?.(PATIENCE) });
    if (response.ok) return showConfirmation(await response.text(), response.redirected ? response.url : location.href);
    if (response.status >= 500) throw new Error(response.statusText);
    // A refusal stored nothing. Posting it plainly brings the page that explains it, with the answers kept.
    form.submit();
  }

  form.addEventListener("submit", (event) => {
    if (event.defaultPrevented) return;
    event.preventDefault();
    if (sending) return;
    failure.hidden = true;
    setSending(true);
    send().catch(() => {
      setSending(false);
      failure.hidden = false;
    });
  });
  addEventListener("pageshow", () => setSending(false));
})();
