// Watches the document change, shadow trees included, and keeps it from leaving the browser.

import { listen, wrap } from "./builtins.js";
import { LOCAL_MS } from "./io.js";
import { enter, holdUntil, nextTask, stir, work } from "./work.js";

export const changes = {
  /** Whether the document changed after the latest observation. */
  dirty: true,
  /** Whether it changed after the latest frame that was waited for. */
  unseen: false,
  /** Whether the app observes sizes or what is in view, which only a frame tells it. */
  observers: false,
  /** Whether another document is about to replace this one. */
  leaving: false,
  /** Whether the app asked to be told what scrolls into view. */
  watchesView: false,
  /** @type {Set<Element>} fields that the browser's own validation turned down */
  invalid: new Set(),
};

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();

/** @param {Element} el */
export function shadowOf(el) {
  return el.shadowRoot ?? closedRoots.get(el);
}

/** @param {any} node */
function awaitLoad(node) {
  const script = node.localName === "script" && node.src && /^(|module|.*javascript)$/.test(node.type) && !node.noModule;
  if (script && document.readyState !== "loading") holdUntil(node, ["load", "error"], LOCAL_MS);
}

const mutations = new MutationObserver((records) => {
  changes.dirty = changes.unseen = true;
  stir();
  for (let i = 0; i < records.length; i++) {
    const { target, addedNodes } = records[i];
    if (target === document.head || target === document.body) for (const node of addedNodes) awaitLoad(node);
  }
});
const startWatching = mutations.observe.bind(mutations);
/** @type {WeakSet<Node>} */
const watched = new WeakSet();

/** @param {Document | ShadowRoot} root */
export function watch(root) {
  if (watched.has(root)) return;
  watched.add(root);
  startWatching(root, { subtree: true, childList: true, attributes: true, characterData: true });
  listen(root, "input", () => changes.invalid.clear());
  if (root !== document) listen(root, "invalid", (event) => changes.invalid.add(event.target));
}

listen(window, "invalid", (event) => changes.invalid.add(event.target));

// The parser's own insertions are of no interest, and are many.
if (document.readyState === "loading") listen(document, "readystatechange", () => watch(document));
else watch(document);

wrap(Element.prototype, "attachShadow", (call, host) => {
  const root = call();
  closedRoots.set(host, root);
  watch(root);
  return root;
});

for (const kind of [IntersectionObserver, ResizeObserver]) {
  wrap(kind.prototype, "observe", (call) => {
    work.needsFrame = changes.observers = true;
    changes.watchesView ||= kind.name === "IntersectionObserver";
    return call();
  });
  // Their callbacks follow the animation loops in a frame, but are not part of them.
  Reflect.set(window, kind.name, new Proxy(kind, {
    construct(target, [callback, options], as) {
      const told = new Proxy(callback, { apply: (fn, self, args) => (enter(0), Reflect.apply(fn, self, args)) });
      return Reflect.construct(target, [told, options], as);
    },
  }));
}

// A view transition takes several frames to show what its callback has done at once.
wrap(Document.prototype, "startViewTransition", (_call, _self, args) => {
  const done = (async () => {
    await undefined;
    await (args[0]?.update ?? args[0])?.();
  })();
  return { updateCallbackDone: done, ready: done, finished: done, types: new Set(), skipTransition() {} };
});

// The event follows its navigation within a task or two.
const HASH_CHANGE_MS = 100;

const navigations = Reflect.get(window, "navigation");
if (navigations) {
  listen(navigations, "navigate", (event) => {
    if (!/^(https?|about|blob|data|javascript):/.test(event.destination.url)) event.preventDefault();
    else if (event.hashChange) holdUntil(window, ["hashchange"], HASH_CHANGE_MS);
    else if (!event.destination.sameDocument) changes.leaving = true;
    stir();
  }, {});
}

// These would block the page or resize it, and neither shows the app anything.
wrap(window, "print", () => {});
wrap(Element.prototype, "requestFullscreen", async () => {});
wrap(Element.prototype, "requestPointerLock", async () => {});

// A move through the history starts in the browser's other process, a little later.
const TRAVERSAL_MS = 300;

for (const name of ["back", "forward", "go"]) {
  wrap(History.prototype, name, (call) => {
    holdUntil(window, ["popstate", "pagehide"], TRAVERSAL_MS);
    return call();
  });
}

// A script that raises this many dialogs without a break will never stop.
const MAX_DIALOGS = 20;
let dialogs = 0;

for (const name of ["alert", "confirm", "prompt"]) {
  wrap(window, name, (call) => {
    if (dialogs === 0) nextTask(() => (dialogs = 0));
    if (++dialogs > MAX_DIALOGS) throw new Error("rummage:page stopped a loop of dialogs");
    return call();
  });
}
