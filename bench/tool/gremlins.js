// Lets gremlins.js loose on every page, with changes that help it: most clicks go
// to controls, keys go to fields and are often Enter, it does not log out, it lets a
// navigation finish, and it leaves dead ends.

/**
 * @param {string} start the app's start page
 * @param {number} seed
 */
// oxlint-disable-next-line no-unused-vars -- gremlins.go appends the call
function unleash(start, seed) {
  if (window !== top || !location.protocol.startsWith("http")) return;
  const page = Number(sessionStorage.gremlinsPage ?? 0) + 1;
  sessionStorage.gremlinsPage = page;
  const randomizer = new gremlins.Chance(seed * 1e6 + page);
  const selector = "a[href], button, input, select, textarea, label, summary, [role=button], [role=tab], [role=menuitem], [onclick]";
  const controls = () => [...document.querySelectorAll(selector)].filter((e) => e.checkVisibility());

  function aim() {
    const all = controls();
    if (all.length === 0 || randomizer.bool({ likelihood: 20 })) {
      return [randomizer.natural({ max: innerWidth - 1 }), randomizer.natural({ max: innerHeight - 1 })];
    }
    const control = randomizer.pickone(all);
    control.scrollIntoView({ block: "nearest", behavior: "instant" });
    const box = control.getBoundingClientRect();
    return [box.x + box.width / 2, box.y + box.height / 2];
  }

  /** @param {Element} element */
  function canClick(element) {
    const control = element.closest("a, button, input");
    if (control instanceof HTMLAnchorElement && control.href && control.origin !== location.origin && control.protocol !== "javascript:") return false;
    return !/log ?out/i.test(control?.outerHTML ?? "");
  }

  let leaving = -Infinity;
  addEventListener("beforeunload", () => (leaving = performance.now()));
  // A download starts a navigation that never ends, hence the limit.
  const waiting = () => performance.now() - leaving < 500;
  const polite = (/** @type {any} */ species) => (/** @type {any} */ context) => {
    const attack = species(context);
    return () => {
      try {
        if (!waiting()) attack();
      } catch {
        // A gremlin's own error must not end the horde.
      }
    };
  };

  const enter = 13;
  const keyGenerator = () => (randomizer.bool() ? enter : randomizer.natural({ min: 3, max: 254 }));
  const targetElement = () => randomizer.pickone([document.body, ...controls().filter((e) => e.matches("input, textarea"))]);
  const showAction = () => {};
  const clickTypes = [...Array(8).fill("click"), "dblclick", "mousedown", "mouseup", "mouseover"];
  const species = [
    gremlins.species.clicker({ clickTypes, positionSelector: aim, canClick, showAction }),
    gremlins.species.formFiller({ showAction }),
    gremlins.species.scroller({ showAction }),
    gremlins.species.typer({ keyGenerator, targetElement, showAction }),
  ].map(polite);

  addEventListener("DOMContentLoaded", () => {
    const strategy = gremlins.strategies.distribution({ distribution: [0.5, 0.35, 0.05, 0.1], delay: 10, nb: 1e9 });
    gremlins.createHorde({ species, mogwais: [], strategies: [strategy], randomizer }).unleash();
    let bare = 0;
    setInterval(() => {
      bare = controls().length === 0 ? bare + 1 : 0;
      // An app with scripts may still be drawing itself.
      if (bare === (document.scripts.length > 0 ? 50 : 1)) location.assign(start);
    }, 200);
  });
}
