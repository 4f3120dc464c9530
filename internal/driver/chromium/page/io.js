// Holds a step open while the app waits for a server, a worker or a database.

import { listen, realNow, wrap } from "./builtins.js";
import { clock } from "./clock.js";
import { BACKGROUND, enter, hold, holdUntil, release, stir, work } from "./work.js";

// A read that takes three seconds with nothing to show for it is taken for a long poll.
const READ_MS = 3000;
// Ten seconds is where people give up.
export const WRITE_MS = 10000;
// Work inside the browser, such as a transaction or the rest of a body.
export const LOCAL_MS = 1000;
// A message need not have an answer, so the wait for one is short.
const REPLY_MS = 250;
// A request made for the third time in a step, each after the last, is a poll.
const POLL_AFTER = 2;

export const requests = {
  /** @type {Map<string, number>} how often each address has answered in this step */
  answered: new Map(),
  /** @type {Set<string>} the kinds that were answered in good time */
  prompt: new Set(),
};

/**
 * Holds for a request, and returns the function that ends the hold.
 * @param {unknown} method
 * @param {unknown} address
 */
function beginRequest(method, address) {
  const verb = String(method ?? "GET").toUpperCase();
  const url = URL.parse(String(address), document.baseURI);
  const path = verb + " " + url?.pathname;
  const kind = (path + url?.search).replace(/=[^&]*[^a-z&][^&]*/g, "=").replace(/[\w-]*\d[\w-]*/g, "0");
  const repeat = path + url?.search.replace(/\d{5,}/g, "");
  const timer = clock.running;
  const polls = verb === "GET" && (requests.answered.get(repeat) ?? 0) >= POLL_AFTER;
  const held = hold(verb === "GET" ? READ_MS : WRITE_MS, { request: kind, depth: polls ? BACKGROUND : work.depth });
  if (timer?.repeats) {
    timer.polls = true;
    if (polls) timer.depth = BACKGROUND;
  }
  const began = realNow();
  work.openRequests++;
  return () => {
    work.openRequests--;
    if (held.depth !== BACKGROUND) {
      requests.answered.set(repeat, (requests.answered.get(repeat) ?? 0) + 1);
    }
    if (realNow() - began < LOCAL_MS) requests.prompt.add(kind);
    release(held);
  };
}

/**
 * Passes a promise's result on, so that a rejection is still the app's to handle.
 * @param {Promise<unknown>} promise
 * @param {() => void} end
 */
async function endWith(promise, end) {
  try {
    return await promise;
  } finally {
    end();
  }
}

wrap(window, "fetch", (call, _, args) =>
  endWith(call(), beginRequest(args[1]?.method ?? args[0]?.method, args[0]?.url ?? args[0])));

/** @type {WeakMap<XMLHttpRequest, any[]>} */
const opened = new WeakMap();
wrap(XMLHttpRequest.prototype, "open", (call, xhr, args) => {
  opened.set(xhr, args);
  return call();
});
wrap(XMLHttpRequest.prototype, "send", (call, xhr) => {
  const result = call();
  const args = opened.get(xhr);
  if (args && xhr.readyState !== xhr.DONE) {
    const depth = work.depth;
    if (depth === BACKGROUND) listen(xhr, "readystatechange", () => enter(depth));
    listen(xhr, "loadend", beginRequest(args[0], args[1]), { once: true });
  }
  return result;
});

/** @type {[any, string][]} */
const promised = [
  [Response.prototype, "json text blob arrayBuffer formData bytes"],
  [ReadableStreamDefaultReader.prototype, "read"],
  [Blob.prototype, "text arrayBuffer"],
  [window.SubtleCrypto?.prototype, "digest encrypt decrypt sign verify deriveKey deriveBits importKey generateKey"],
  [window.CacheStorage?.prototype, "open match"],
  [window.Cache?.prototype, "match put"],
  [Reflect.get(window, "scheduler"), "postTask yield"],
];
for (const [owner, names] of promised) {
  for (const name of names.split(" ")) {
    wrap(owner, name, (call) => {
      const promise = call();
      const held = hold(name === "read" ? REPLY_MS : LOCAL_MS);
      return endWith(promise, () => release(held));
    });
  }
}

/** @type {[any, string, string[]][]} */
const evented = [
  [IDBFactory.prototype, "open", ["success", "error", "blocked"]],
  [IDBDatabase.prototype, "transaction", ["complete", "abort"]],
  [FileReader.prototype, "readAsText readAsDataURL readAsArrayBuffer", ["loadend"]],
];
for (const [owner, names, ends] of evented) {
  for (const name of names.split(" ")) {
    wrap(owner, name, (call, self) => {
      const result = call();
      holdUntil(result ?? self, ends, LOCAL_MS);
      return result;
    });
  }
}

/** @type {WeakMap<EventTarget, {silences: number, held: import("./work.js").Hold | null}>} */
const peers = new WeakMap();

/**
 * Waits for the next message from a socket or worker, unless it seldom answers.
 * @param {EventTarget} target
 * @param {number} patience
 */
function awaitReply(target, patience) {
  const peer = peers.get(target) ?? { silences: 0, held: null };
  if (!peers.has(target)) {
    peers.set(target, peer);
    const answer = () => {
      if (peer.held && work.holds.has(peer.held)) {
        peer.silences = 0;
        release(peer.held);
      }
    };
    for (const type of ["message", "error", "close"]) listen(target, type, answer);
  }
  if (peer.held && work.holds.has(peer.held)) return;
  peer.held = hold(patience / 4 ** peer.silences, { expire: () => peer.silences++ });
}

wrap(WebSocket.prototype, "send", (call, socket) => {
  awaitReply(socket, REPLY_MS);
  return call();
});
wrap(Worker.prototype, "postMessage", (call, worker) => {
  awaitReply(worker, LOCAL_MS);
  return call();
});
wrap(MessagePort.prototype, "postMessage", (call) => {
  stir();
  return call();
});

for (const name of ["WebSocket", "EventSource"]) {
  Reflect.set(window, name, new Proxy(Reflect.get(window, name), {
    construct(target, args, kind) {
      /** @type {EventTarget} */
      const stream = Reflect.construct(target, args, kind);
      holdUntil(stream, ["open", "error"], LOCAL_MS);
      // A server that greets does so at once.
      listen(stream, "open", () => holdUntil(stream, ["message"], REPLY_MS / 10), { once: true });
      return stream;
    },
  }));
}
