import { App, box, button } from "../support/screens";
import type { Baton } from "../support/server";
import { audit, expect, intercept, test } from "../support/test";

async function post(baton: Baton, path: string, body: object) {
  const headers = { "content-type": "application/json" };
  const response = await fetch(baton.address + path, { method: "POST", headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Gives the address of a chat whose messages are "Message 1" and so on. */
async function longChat(baton: Baton, turns: number): Promise<string> {
  baton.writeFile("noted.yaml", "name: Noted\nactions: [{kind: SendActivity, activity: Noted.}]");
  const chat = await post(baton, "/api/chats", { workflow: "noted" });
  for (let number = 1; number <= turns; number++) {
    const turn = await post(baton, `/api/chats/${chat.id}/messages`, { text: `Message ${number}` });
    await (await fetch(`${baton.address}/api/runs/${turn.info.id}/events`)).text();
  }
  return `/chats/${chat.id}`;
}

test("older turns load on scrolling, and what is being read stays put", async ({ app, baton, context, page }) => {
  const address = await longChat(baton, 45);
  await page.goto(address);
  await expect(app.turns).toHaveCount(20);
  await expect(page.getByText("Message 45", { exact: true })).toBeInViewport();

  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  await intercept(page, /before=/, (route) => held.then(() => route.continue()));
  await button(page, "Show earlier (25 turns)").scrollIntoViewIfNeeded();
  await audit(page, "earlier-turns");
  const read = app.turns.filter({ hasText: "Message 26" });
  const before = await box(read);
  release();
  await expect(app.turns).toHaveCount(40);
  await expect.poll(async () => (await box(read)).y).toBeCloseTo(before.y, -1);

  await button(read, "Diagram").click();
  await expect(app.canvas(26).root).toBeVisible();

  const other = new App(await context.newPage());
  await other.page.goto(address);
  await other.send("Message 46");
  await expect(other.canvas(46).root).toBeVisible();
  await page.bringToFront();
  await expect(app.turns).toHaveCount(41);
  await app.turn(41).expectStatus("completed");
  await expect(read).toBeInViewport();
});

test("older turns load by keyboard, after a refusal too", async ({ app, baton, page }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await page.goto(await longChat(baton, 22));
  await intercept(page, /before=/, (route) => route.fulfill({ status: 503, json: { error: "Not now." } }));
  const earlier = button(page, "Show earlier (2 turns)");
  await earlier.focus();
  await expect(page.getByText("Not now.")).toBeVisible();
  await audit(page, "earlier-turns-refused");
  await page.unroute(/before=/);
  await earlier.press("Enter");
  await expect(app.turns).toHaveCount(22);
  await expect(app.turn(3).root).toBeFocused();
  await expect(earlier).toBeHidden();
});

test("the sidebar lists the latest chats, and older ones when asked", async ({ app, baton, page }) => {
  for (let made = 0; made < 52; made++) await post(baton, "/api/chats", {});
  const rows = app.sidebar.getByRole("listitem");
  await expect(rows).toHaveCount(50);
  const older = button(app.sidebar, "Show older chats");
  await older.focus();
  await audit(page, "older-chats");
  await older.press("Enter");
  await expect(rows).toHaveCount(52);
  await expect(rows.nth(49).getByRole("link")).toBeFocused();
  await expect(older).toBeHidden();
});

test("of many questions a few are drawn, and the next takes an answered one's place", async ({ app, baton, page }) => {
  const ask = { kind: "Question", question: "Item {Local.item}?", variable: "Local.answer" };
  const each = { kind: "Foreach", items: "=Sequence(300)", value: "Local.item", mode: "Parallel", maxParallelism: 300, actions: [ask] };
  baton.writeFile("many.yaml", JSON.stringify({ name: "Many", actions: [each] }));
  await baton.startJob("many");
  await page.goto("/runs");
  await button(page, "Answer").click();
  const forms = page.locator(".question:visible");
  await expect(forms).toHaveText([/Item 1\?/, /Item 2\?/, /Item 3\?/]);
  await forms.first().getByRole("textbox").fill("yes");
  await page.keyboard.press("Enter");
  await expect(forms).toHaveText([/Item 2\?/, /Item 3\?/, /Item 4\?/]);
  await expect(page.getByText("296 more questions")).toBeVisible();
  await audit(page, "many-questions-listed");

  await page.getByRole("link", { name: "Open the run" }).click();
  await expect(app.runPage.question).toHaveCount(10);
  await button(page, "Show more").click();
  await expect(app.runPage.question).toHaveCount(20);
  await expect(page.getByText("279 more questions")).toBeVisible();
  await button(page, "Show more").scrollIntoViewIfNeeded();
  await audit(page, "many-questions");
});
