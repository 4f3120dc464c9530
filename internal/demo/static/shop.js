// The shop's script. Each use of `faulty` is one of the planted faults.
(() => {
  const faulty = document.documentElement.hasAttribute("data-faults");

  /** @param {string} selector */
  const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

  /**
   * @param {string} selector
   * @param {(button: HTMLElement) => unknown} handler
   */
  function onClick(selector, handler) {
    for (const button of all(selector)) button.addEventListener("click", () => handler(button));
  }

  /** @param {HTMLElement} tea */
  function starsOf(tea) {
    const rating = JSON.parse(tea.dataset.rating ?? "null");
    return faulty || rating ? rating.stars : 0;
  }

  /** @type {Record<string, (a: HTMLElement, b: HTMLElement) => number>} */
  const orders = {
    name: (a, b) => String(a.dataset.name).localeCompare(String(b.dataset.name)),
    price: (a, b) => Number(a.dataset.cents) - Number(b.dataset.cents),
    rating: (a, b) => starsOf(b) - starsOf(a),
  };

  /** @param {HTMLElement} button */
  function sortTeas(button) {
    all(".teas")[0].append(...all(".teas > li").sort(orders[String(button.dataset.sort)]));
  }

  /** @param {HTMLElement} button */
  async function checkStock(button) {
    const stock = await fetch(`/api/stock/${button.dataset.tea}`)
      .then((response) => response.json())
      .catch(() => null);
    all("#stock")[0].textContent = stock ? `In stock at ${stock.stores.join(", ")}.` : "Please try again later.";
  }

  function showFahrenheit() {
    const heat = all("#heat")[0];
    const degrees = Number(heat.dataset.celsius) * 1.8 + 32;
    heat.textContent = `${degrees.toFixed(faulty ? -1 : 0)} °F`;
  }

  /** @param {HTMLElement} button */
  function toggleSaved(button) {
    const saved = button.ariaPressed === "true";
    if (saved && faulty) console.error("Wishlist is out of step: no entry to remove");
    button.ariaPressed = String(!saved);
    button.textContent = saved ? "Save for later" : "Saved";
  }

  const guide = document.querySelector("dialog");
  onClick("[data-sort]", sortTeas);
  onClick("#check-stock", checkStock);
  onClick("#save", toggleSaved);
  onClick("#fahrenheit", showFahrenheit);
  onClick("#open-guide", () => guide?.showModal());
  onClick("#close-guide", () => guide?.close());
})();
