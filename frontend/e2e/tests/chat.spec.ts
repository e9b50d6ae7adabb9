import { App, button } from "../support/screens";
import { audit, expect, test } from "../support/test";

test("a reply streams, goes on after a reload, and is Markdown", async ({ app, model, page }) => {
  await app.send("HOLD **on**");
  await expect(app.turn().reply).toHaveText("You said:");
  await page.reload();
  await expect(app.turn().reply).toHaveText("You said:");
  model.release();
  await expect(app.turn().reply).toHaveText("You said: HOLD on");
  await expect(app.turn().reply.locator("strong")).toHaveText("on");
  await expect(app.windows).toHaveCount(0);
  expect(model.requests).toHaveLength(1);
  await audit(page, "plain-chat");
});

test("Stop keeps what was written, and the chat goes on", async ({ app, page }) => {
  await app.send("HOLD");
  await expect(app.turn().reply).toHaveText("You said:");
  await button(app.composer, "Stop").click();
  await expect(app.turn().root).toContainText("Stopped");
  await page.reload();
  await expect(app.turn().reply).toContainText("You said:");
  await audit(page, "stopped");
  await app.send("again");
  await expect(app.turn(2).reply).toHaveText("You said: again");
});

test("Enter sends, but not with Shift or while an input method composes", async ({ app }) => {
  await app.messageBox.fill("にほん");
  await app.messageBox.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await app.messageBox.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  await app.messageBox.press("Shift+Enter");
  await app.messageBox.pressSequentially("go");
  await expect(app.messageBox).toHaveValue("にほん\ngo");
  await app.messageBox.press("Enter");
  await expect(app.turn().reply).toHaveText("You said: にほん go");
});

test("chats are listed, renamed and deleted", async ({ app, page }) => {
  await app.send("first");
  await app.turn().expectStatus("completed");
  const address = page.url();
  await app.newChat.click();
  await app.send("second");
  const chats = app.sidebar.getByRole("listitem");
  await expect(chats).toHaveText(["second", "first"]);

  await button(chats.last(), "Rename chat").click();
  await page.getByLabel("Chat name").fill("Budget");
  await page.keyboard.press("Enter");
  await app.sidebar.getByRole("link", { name: "Budget" }).click();
  await expect(app.turn().reply).toHaveText("You said: first");
  await expect(page).toHaveTitle("Budget · Baton");

  await button(chats.filter({ hasText: "Budget" }), "Delete chat").click();
  await audit(page, "confirm");
  await button(page.getByRole("dialog"), "Delete").click();
  await expect(chats).toHaveText(["second"]);
  await page.goto(address);
  await expect(page.getByText("This chat is gone")).toBeVisible();
  await audit(page, "chat-gone");
});

test("a second tab stays in step", async ({ app, context, page }) => {
  await app.run("Survey", "go", "waiting");
  const other = new App(await context.newPage());
  await other.page.goto(page.url());
  await button(other.turn().question, "Large").click();
  await expect(app.turn().question).toContainText("Which city?");
  await app.send("Lima");
  await expect(other.turn().reply).toContainText("Size l goes to Lima.");
  await app.send("once more");
  await other.turn(2).expectStatus("waiting");
});

test("a waiting run outlives the server, and the page finds its way back", async ({
  app,
  baton,
  page,
}) => {
  await app.run("Survey", "go", "waiting");
  await baton.kill();
  await expect(page.getByText("Connection lost")).toBeVisible();
  await button(app.turn().question, "Small").click();
  await expect(page.locator(".toasts").getByText("Baton cannot be reached")).toBeVisible();
  await audit(page, "offline");

  await baton.start();
  await expect(page.getByText("Connection lost")).toBeHidden();
  await button(app.turn().question, "Small").click();
  await expect(app.turn().question).toContainText("Which city?");
});

test("markup stays text everywhere", async ({ app, page }) => {
  const injected = page.locator('body script, img, a[href^="javascript"]');
  await app.run("<script>name()</script>", "<script>message()</script>", "waiting");
  const [turn, canvas] = [app.turn(), app.canvas()];
  for (const text of [
    "name()</script>",
    "message()</script>",
    "onerror=label()>",
    "reply()</script>",
  ]) {
    await expect(turn.root).toContainText(text);
  }
  await expect(turn.question).toContainText("<img src=x onerror=question()>");
  await canvas.select("keep");
  await expect(canvas.panel).toContainText("<script>variable()</script>");
  await canvas.openTab("Variables");
  await expect(canvas.variable("kept")).toHaveText('"<script>variable()</script>"');
  await button(turn.question, "<script>choice()</script>").click();
  await expect(turn.reply).toContainText("<script>choice()</script>");
  await app.openLibrary();
  await expect(app.library).toContainText("<img src=x onerror=description()>");
  await expect(injected).toHaveCount(0);

  await page.goto("/runs");
  await expect(app.runRows).toContainText("<script>message()</script>");
  await expect(injected).toHaveCount(0);
});

test("the chosen theme is remembered", async ({ app, page }) => {
  await button(app.sidebar, "Theme: system").click();
  await button(app.sidebar, "Theme: light").click();
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});

test("on a phone the canvas waits to be asked for", async ({ app, page }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await button(page, "Menu").click();
  await app.run("Survey", "go", "waiting");
  await expect(app.windows).toHaveCount(0);
  await expect(app.turn().question).toBeInViewport({ ratio: 1 });
  await audit(page, "phone");
  await button(app.turn().root, "Diagram").click();
  await expect(app.canvas().root).toBeInViewport({ ratio: 1 });
  await audit(page, "phone-canvas");
  await page.goto("/runs");
  await expect(button(app.runRows, "Answer")).toBeInViewport({ ratio: 1 });
  await audit(page, "phone-runs");
});
