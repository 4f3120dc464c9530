// Uses a report as a reader does: node check.js BROWSER files REPORT DIFF, BROWSER live URL... or BROWSER walk REPORT.
const { pathToFileURL } = require("node:url");
const { chromium, expect: hasty } = require("@playwright/test");
const axe = require("axe-core");

const expect = hasty.configure({ timeout: 20_000 });
const hostile = "</script><img src=x onerror=alert(1)><!-- ``` @all";

async function accessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => axe.run({ runOnly: ["wcag2a", "wcag2aa"], resultTypes: ["violations"] }));
  expect(violations.map((v) => `${v.id}: ${v.nodes[0].html} ${v.nodes[0].failureSummary}`)).toEqual([]);
  await expect(page.locator("img[src=x]")).toHaveCount(0);
}

async function press(page, target, ...keys) {
  await target.focus();
  for (const key of keys) await page.keyboard.press(key);
}

async function findings(page) {
  const link = page.getByRole("link", { name: "</script>" }).first();
  await press(page, link, "Enter");
  await expect(page.getByRole("heading", { level: 2 })).toHaveText(`Error: ${hostile}`);
  await expect(page.locator(".stack")).toContainText("/tools");
  await expect(page.locator(".frame img")).toHaveCount(3);
  await press(page, page.locator(".frame").first(), "End");
  await expect(page.locator(".stage figcaption")).toContainText("The fault shows");
  await expect(page.locator(".stage img")).not.toHaveJSProperty("naturalWidth", 0);
  for (const [name, text] of [["replay command", "rummage replay old/findings/"], ["Playwright test", "@playwright/test"], ["as ticket", `## \`\`\`\` Error: ${hostile} \`\`\`\`\n`]]) {
    await press(page, page.getByRole("button", { name: `Copy ${name}` }), "Enter");
    await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toContain(text);
  }
  await accessible(page);
  await page.keyboard.press("/");
  await page.keyboard.type("500");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect(page.locator(".pair")).toContainText(/GET \/down.*500/s);
}

async function map(page) {
  await press(page, page.getByRole("link", { name: "Findings", exact: true }), "ArrowRight");
  const canvas = page.locator("canvas[data-drawn]");
  const pixels = () => canvas.evaluate((element) => element.toDataURL());
  const before = await pixels();
  await press(page, canvas, "+", "ArrowLeft");
  await expect.poll(pixels).not.toBe(before);
  await expect(page.locator(".rows a")).toHaveCount(3);
  await page.keyboard.press("/");
  await page.keyboard.type('button "script');
  await expect(page.locator(".rows a")).toHaveCount(1);
  await page.keyboard.press("Enter");
  const pane = page.locator(".pane");
  await expect(pane.getByRole("heading", { level: 2 })).toHaveText(`/tools ${hostile}`);
  await expect(pane.getByRole("heading", { level: 2 })).toBeFocused();
  await expect(pane).toContainText('Click the "Tools" link');
  await expect(pane.locator(".added").first()).toContainText("only here");
  await accessible(page);
  await page.keyboard.press("Escape");
  await expect(pane).toBeHidden();
  // The state that was chosen is in the middle.
  await canvas.click();
  await expect(pane).toContainText("/tools");
}

async function files(page, report, diff) {
  await page.goto(pathToFileURL(report).href);
  await findings(page);
  await page.emulateMedia({ colorScheme: "dark" });
  await map(page);
  await page.setViewportSize({ width: 360, height: 700 });
  for (const [tab, text] of [["Progress", /States\s*3.*Code covered, in lines.*Workers.*Least covered files.*tools\.js/s], ["Not reached", /allow: \["localhost:1"\]/], ["Not reached", /filtered by the config: Wipe/]]) {
    await page.getByRole("link", { name: tab, exact: true }).click();
    await expect(page.getByRole("main")).toContainText(text);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  }
  await accessible(page);
  await page.goto(pathToFileURL(diff).href);
  await expect(page.getByRole("heading", { name: `Error: ${hostile}` })).toBeVisible();
  await expect(page.locator(".sides").last().locator("img")).toHaveCount(2);
  await accessible(page);
}

async function live(page, ...addresses) {
  for (const address of addresses) await follow(page, address);
}

async function follow(page, address) {
  await page.goto(address);
  await expect(page.locator(".live")).toBeVisible();
  const actions = page.locator(".stats b").first();
  await expect(actions).not.toHaveText(await actions.textContent());
  await page.getByRole("link", { name: "Map", exact: true }).click();
  await page.locator(".rows a").first().click();
  await expect(page.locator(".stage img")).toHaveJSProperty("naturalWidth", 1280);
}

async function walk(page, report) {
  await page.goto(pathToFileURL(report).href);
  await press(page, page.getByRole("link", { name: "Findings", exact: true }), "ArrowRight");
  await expect(page.locator(".surface img")).not.toHaveJSProperty("naturalWidth", 0);
  await page.keyboard.press("ArrowRight");
  await expect(page.getByRole("row", { name: "ping" })).toContainText("covered");
  await page.keyboard.press("ArrowRight");
  await expect(page.getByRole("main")).toContainText(/Transitions covered\s*2 of 2.*Actions\s*20/s);
  await accessible(page);
}

async function main(executablePath, check, ...args) {
  const browser = await chromium.launch({ executablePath, args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"] });
  try {
    const page = await browser.newPage({ permissions: ["clipboard-read", "clipboard-write"] });
    const trouble = [];
    page.on("pageerror", (error) => trouble.push(error.stack));
    page.on("dialog", (dialog) => trouble.push(dialog.message()));
    page.on("console", (message) => message.type() === "error" && trouble.push(message.text()));
    page.on("request", (request) => check === "files" && !/^(data:|file:.*\.html$)/.test(request.url()) && trouble.push(request.url()));
    await { files, live, walk }[check](page, ...args);
    expect(trouble).toEqual([]);
  } finally {
    await browser.close();
  }
}

main(...process.argv.slice(2)).catch((error) => {
  console.error(error.stack);
  process.exitCode = 1;
});
