// Runs first in every page, and tells the server of each probe that it has not
// heard of. The server puts its record, a digit for each probe, into the script tag.
// It uses no timer and no write request, so that no tool mistakes it for the app's work.
(() => {
  const known = Uint8Array.from(document.currentScript?.dataset.known ?? "", Number);
  const send = fetch.bind(window);
  /** @type {number[]} */
  let fresh = [];

  function flush() {
    send(`/__ran?${fresh.join()}`, { keepalive: true, cache: "no-store" }).catch(() => {});
    fresh = [];
  }

  /** @param {number} probe */
  function ran(probe) {
    if (known[probe]) return;
    known[probe] = 1;
    if (fresh.push(probe) === 1) queueMicrotask(flush);
  }

  Object.assign(window, { __ran: ran });
})();
