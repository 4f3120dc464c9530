/**
 * Follows the app in a browser context, and records what goes wrong in it.
 * @param {import("@playwright/test").Page} first
 * @param {string} target
 */
export async function watch(first, target) {
  const context = first.context();
  const { cookies } = await context.storageState();
  /** @type {Set<import("@playwright/test").Request>} */
  const pending = new Set();
  const app = {
    /** The page in use: a link may open another. */
    page: first,
    /** @type {string[]} Uncaught exceptions and rejections. */
    errors: [],
    /** @type {string[]} */
    consoleErrors: [],
    /** @type {string[]} */
    dialogs: [],
    /** @type {string[]} Each as "500 POST /path", with 0 where no answer came. */
    failedRequests: [],
    /** @type {import("@playwright/test").Response[]} */
    responses: [],
    /** The requests of the latest step that are still open. */
    pending,
    /** @type {string | boolean} The answer to the next confirm or prompt. */
    answer: true,

    /** Runs one step, then waits until the app's requests have ended. */
    async step(/** @type {() => Promise<unknown>} */ action) {
      pending.clear();
      await action();
      for (let calm = 0, looks = 0; calm < 2 && looks < 40; looks++) {
        await new Promise((resolve) => setTimeout(resolve, 50));
        calm = pending.size ? 0 : calm + 1;
      }
      app.answer = true;
    },

    /** Opens the app's start as a new visitor. */
    async restart() {
      await context.clearCookies();
      await context.addCookies(cookies);
      if (app.page.url() !== "about:blank") await app.page.evaluate("localStorage.clear(); sessionStorage.clear()");
      await app.page.goto("about:blank");
      await app.page.goto(target);
    },

    /** Opens a location in the first page. A dialog or menu would outlast a change of the hash alone. */
    async open(/** @type {string} */ location) {
      for (const page of context.pages().toReversed()) if (page !== first) await page.close();
      app.page = first;
      const loaded = await first.goto(new URL(location, target).href);
      if (!loaded && (await first.getByRole("dialog").or(first.getByRole("menu")).count())) await first.reload();
    },

    /** Hovers over what is around a control that shows only then. */
    async reveal(/** @type {import("@playwright/test").Locator} */ control) {
      await control.waitFor({ state: "attached" });
      await control.locator("xpath=ancestor::*").filter({ visible: true }).last().hover();
      return control;
    },

    /** Gives a fault that comes late the time to come. */
    linger: () => new Promise((resolve) => setTimeout(resolve, 1000)),
  };
  /** @param {number} status @param {import("@playwright/test").Request} request */
  const failed = (status, request) => {
    const url = new URL(request.url());
    app.failedRequests.push(`${status} ${request.method()} ${url.pathname}${url.search}`);
  };
  context.on("page", (page) => {
    const opener = app.page;
    app.page = page;
    page.on("close", () => (app.page = opener));
  });
  context.on("dialog", (dialog) =>
    app.answer === false ? dialog.dismiss() : dialog.accept(app.answer === true ? undefined : app.answer),
  );
  context.on("dialog", (dialog) => app.dialogs.push(dialog.message()));
  context.on("weberror", (e) => app.errors.push(String(e.error())));
  context.on("console", (message) => message.type() === "error" && app.consoleErrors.push(message.text()));
  context.on("request", (request) => pending.add(request));
  context.on("requestfinished", (request) => pending.delete(request));
  context.on("requestfailed", (request) => {
    pending.delete(request);
    if (/EMPTY_RESPONSE|TOO_MANY_REDIRECTS/.test(request.failure()?.errorText ?? "")) failed(0, request);
  });
  context.on("response", (response) => {
    app.responses.push(response);
    if (response.status() >= 400) failed(response.status(), response.request());
  });
  return app;
}
