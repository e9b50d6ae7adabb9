import { AxeBuilder } from "@axe-core/playwright";
import { test as base, expect, type Page, type Route } from "@playwright/test";

import { ScriptedModel } from "./model";
import { App } from "./screens";
import { Baton } from "./server";

interface Fixtures {
  /** The bundled examples and no model, in place of `workflows/` and the scripted one. */
  freshInstall: boolean;
  model: ScriptedModel;
  baton: Baton;
  /** Open at a new chat. A panic, a script error or a breach of the content policy fails the test. */
  app: App;
}

export const test = base.extend<Fixtures>({
  freshInstall: [false, { option: true }],
  model: async ({}, use) => {
    const model = new ScriptedModel();
    await use(model);
    model.stop();
  },
  baton: async ({ freshInstall, model }, use) => {
    const baton = new Baton(freshInstall ? undefined : await model.start());
    await baton.start();
    await use(baton);
    await baton.dispose();
  },
  baseURL: async ({ baton }, use) => use(baton.address),
  app: async ({ browser, context, page }, use) => {
    const faults: string[] = [];
    const note = (fault: string): void => {
      // A test may leave a page, or stop its server, while the page still loads.
      if (!fault.includes("WebAssembly compilation aborted: Network error")) faults.push(fault);
    };
    context.on("weberror", (fault) => note(fault.error().message));
    context.on("console", (message) => {
      // The browser logs every refused request, and tests provoke those.
      const isRequest = message.text().startsWith("Failed to load resource");
      if (message.type() === "error" && !isRequest) note(message.text());
    });
    await page.goto("/");
    // A test that left or restarted the server at once would break off the app's download.
    await expect(page.locator("#splash")).toHaveCount(0);
    await use(new App(page));
    // Other people's pages would go on calling a port that a later test may get.
    for (const other of browser.contexts()) if (other !== context) await other.close();
    expect(faults).toEqual([]);
  },
});

/** Audits the page in both themes. With BATON_SCREENSHOTS set, also saves both to that folder. */
export async function audit(page: Page, name: string) {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await expect(page.locator(".skeleton:visible")).toHaveCount(0);
    const folder = process.env.BATON_SCREENSHOTS;
    if (folder) await page.screenshot({ path: `${folder}/${name}-${colorScheme}.png` });
    const { violations } = await new AxeBuilder({ page }).analyze();
    const found = violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.target} ${node.failureSummary}`),
    );
    expect(found, `${name}, ${colorScheme}`).toEqual([]);
  }
}

/** Audits the page as it is, and at a phone's width, where it must not scroll sideways. */
export async function auditBothWidths(page: Page, name: string): Promise<void> {
  await audit(page, name);
  const size = page.viewportSize()!;
  await page.setViewportSize({ width: 390, height: 780 });
  await audit(page, `${name}-narrow`);
  expect(await page.evaluate((): number => document.documentElement.scrollWidth), name).toBe(390);
  await page.setViewportSize(size);
}

const PROBE = "/is-intercepted";

/**
 * As `page.route`, but surely in force. Chromium misses or strands requests while interception is
 * switched on or off, so a probe shows that it is on, and the probe's own route keeps it so.
 */
export async function intercept(page: Page, ...route: Parameters<Page["route"]>): Promise<void> {
  await page.route(`**${PROBE}`, (probe: Route): Promise<void> => probe.fulfill({ status: 204 }));
  const status = (): Promise<number> => page.evaluate(async (path: string): Promise<number> => (await fetch(path)).status, PROBE);
  await expect.poll(status).toBe(204);
  await page.route(...route);
}

/** The server gets the next such request that is no GET, and the page never hears back. */
export async function loseAnswer(page: Page, pattern: string): Promise<void> {
  let isLost = false;
  await intercept(page, pattern, async (route: Route): Promise<void> => {
    // A list at the same address may be loading again meanwhile.
    if (isLost || route.request().method() === "GET") return route.fallback();
    isLost = true;
    await route.fetch();
    await route.abort();
  });
}

export { expect };
