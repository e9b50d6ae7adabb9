import type { Page } from "@playwright/test";

import { Editor } from "../support/editor";
import { button, clickTwice, pressEnter } from "../support/screens";
import { audit, expect, intercept, loseAnswer, test } from "../support/test";

const TWICE = `name: Twice
actions:
  - {kind: Question, id: one, question: First?, variable: one, choices: [Left, Right]}
  - {kind: Question, id: two, question: Second?, variable: two, choices: [Left, Right]}
`;
const HASTY = `name: Hasty
actions:
  - {kind: Question, id: ready, question: Ready?, variable: ready, choices: [Go]}
  - {kind: Question, id: ask, question: Which size?, variable: size, default: small, timeoutInMilliseconds: 10000}
  - {kind: SendActivity, id: say, activity: "Size {Local.size}"}
`;

/** The addresses that the page posts to, from now on. */
function posts(page: Page, pattern: RegExp): string[] {
  const seen: string[] = [];
  page.on("request", (request): void => {
    if (request.method() === "POST" && pattern.test(request.url())) seen.push(request.url());
  });
  return seen;
}

test("a double click on a choice answers one question", async ({ app, baton, page }) => {
  baton.writeFile("twice.yaml", TWICE);
  const answers = posts(page, /answer$/);
  await page.goto(`/runs/${await baton.startJob("twice")}`);
  await clickTwice(button(app.runPage.question, "Left"));
  await expect(app.runPage.question).toContainText("Second?");
  expect(answers).toHaveLength(1);
  await button(app.runPage.question, "Left").click();
  await app.runPage.expectStates({ two: "done" });
});

test("a double click on Send does not stop the reply", async ({ app, model, page }) => {
  const stops = posts(page, /cancel$/);
  await app.send("first");
  await app.turn().expectStatus("completed");
  await app.messageBox.fill("HOLD");
  await clickTwice(button(app.composer, "Send"));
  await expect(app.turn(2).reply).toHaveText("You said:");
  model.release();
  await app.turn(2).expectStatus("completed");
  expect(stops).toEqual([]);
});

test("a double click on Cancel starts nothing, and one on Run again starts one job", async ({ app, baton, page }) => {
  const starts = posts(page, /again/);
  await page.goto(`/runs/${await baton.startJob("survey")}`);
  await clickTwice(button(page, "Cancel"));
  await expect(button(page, "Run again")).toBeVisible();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  expect(starts).toHaveLength(0);
  await clickTwice(button(page, "Run again"));
  await expect(page.getByRole("link", { name: "Original run" })).toBeVisible();
  await app.runPage.expectStates({ size: "waiting" });
  expect(starts).toHaveLength(1);
});

test("Run, Rerun and Save as test are sent once, by pointer or by key", async ({ app: _, page }) => {
  const editor = new Editor(page);
  const sent = posts(page, /(test-runs|rerun|test)$/);
  await editor.open("doomed");
  await button(page, "Test run").dblclick();
  await button(editor.dialog, "Run").dblclick();
  await expect(editor.run).toHaveAttribute("data-run-status", "failed");
  await button(editor.run, "Retry").dblclick();
  await button(editor.dialog, "Rerun").dblclick();
  await expect(editor.dialog).toHaveCount(0);
  await page.goto(`/edit/tour`);
  await button(page, "Test run").click();
  await button(editor.dialog, "Run").click();

  await button(editor.run, "Save as test").click();
  let release = (): void => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  await intercept(page, "**/test", (route) => held.then(() => route.continue()));
  await editor.dialog.getByLabel("Name").press("Enter");
  await page.keyboard.press("Enter");
  release();
  await expect(page.getByText("Saved tour.run.test.yaml")).toBeVisible();
  expect(sent.map((address) => address.split("/").at(-1))).toEqual(["test-runs", "rerun", "test-runs", "test"]);
});

test("a double click deletes one step, but zooms twice", async ({ app: _, page }) => {
  const editor = new Editor(page);
  await editor.open("doomed");
  await editor.card("zero").click();
  await clickTwice(button(editor.form, "Delete"));
  await expect(page.locator(".node")).toHaveCount(3);
  await button(page, "Zoom out").dblclick();
  await expect(page.locator(".diagram-scene")).toHaveAttribute("style", /scale\(0\.64/);
});

test("a message whose answer is lost is sent again as the same turn", async ({ app, model, page }) => {
  for (const [place, text] of ["one", "two"].entries()) {
    await loseAnswer(page, "**/messages");
    await app.send(text);
    await expect(page.getByRole("alert")).toContainText("cannot be reached");
    await page.reload();
    await expect(app.messageBox).toHaveValue(text);
    await app.send(text);
    await expect(app.turn(place + 1).reply).toHaveText(`You said: ${text}`);
    await expect(app.messageBox).toHaveValue("");
  }
  await app.send("two");
  await app.turn(3).expectStatus("completed");
  await expect(app.turns).toHaveCount(3);
  await expect(app.sidebar.getByRole("listitem")).toHaveCount(1);
  expect(model.requests).toHaveLength(3);
});

test("a job or a rerun whose answer is lost is not made twice", async ({ app, page }) => {
  const twice = async (pattern: string, action: string): Promise<void> => {
    const dialog = page.getByRole("dialog").last();
    await loseAnswer(page, pattern);
    await button(dialog, action).click();
    await expect(dialog.getByRole("alert")).toContainText("cannot be reached");
    await button(dialog, action).click();
  };
  await app.openLibrary();
  await button(app.entry("Doomed"), "Run as job").click();
  await twice("**/api/runs", "Start job");
  await button(page, "Retry").click();
  await twice("**/rerun", "Rerun");
  await expect(page.getByRole("link", { name: "Original run" })).toBeVisible();
  await page.goto("/runs");
  await expect(app.runRows).toHaveCount(2);
});

test("a Create whose answer is lost makes one file", async ({ app: _, baton, page }) => {
  await page.goto("/edit?copy=relay");
  await loseAnswer(page, "**/api/files");
  await button(page, "Create").click();
  await expect(page.locator(".toast")).toContainText("cannot be reached");
  await button(page, "Create").click();
  await expect(page).toHaveURL("/edit/relay-copy");
  expect(() => baton.readFile("relay-copy-2.yaml")).toThrow();
});

test("each chat keeps what is typed in it, across a switch and a reload", async ({ app, page }) => {
  await app.send("first");
  await app.turn().expectStatus("completed");
  await app.messageBox.fill("for the first");
  await app.newChat.click();
  await expect(app.messageBox).toHaveValue("");
  await app.messageBox.fill("for a new one");
  await page.reload();
  await expect(app.messageBox).toHaveValue("for a new one");
  await app.sidebar.getByRole("link", { name: "first" }).click();
  await expect(app.messageBox).toHaveValue("for the first");
});

test("a reload of the editor keeps the test run, its message and the breakpoints", async ({ app: _, page }) => {
  const editor = new Editor(page);
  await editor.open("tour");
  await editor.card("check").click();
  await editor.field("Stop here in test runs").check();
  await button(page, "Test run").click();
  await editor.dialog.getByLabel("Message").fill("try this");
  await button(editor.dialog, "Run").click();
  await expect(editor.run).toHaveAttribute("data-run-status", "waiting");
  await page.reload();
  await expect(editor.node("check").getByRole("img", { name: "Test runs stop here" })).toBeVisible();
  await button(editor.run, "Continue").click();
  await expect(editor.run).toHaveAttribute("data-run-status", "completed");
  await button(page, "Test run").click();
  await expect(editor.dialog.getByLabel("Message")).toHaveValue("try this");
});

test("a question that times out says so, and a late answer starts no run unasked", async ({ app, baton, page }) => {
  baton.writeFile("hasty.yaml", HASTY);
  await app.run("Hasty", "go", "waiting");
  await button(app.turn().question, "Go").click();
  await app.turn().question.filter({ hasText: "Which size?" }).getByRole("textbox").fill("hu");
  await expect(app.turn().reply).toContainText(/Which size\?\s*Timed out.*Not sent: hu\s*Size small/s, { timeout: 30_000 });
  await app.turn().expectStatus("completed");
  await page.reload();
  await app.send("large");
  await expect(page.getByText("“Which size?” timed out")).toBeVisible();
  await expect(app.messageBox).toHaveValue("large");
  await expect(app.turns).toHaveCount(1);
  await audit(page, "timed-out");
  await app.send("large");
  await app.turn(2).expectStatus("waiting");
});

test("an answer is not given to the next question when another tab was quicker", async ({ app, context, page }) => {
  await app.run("Survey", "go", "waiting");
  await app.messageBox.fill("Large");
  const other = await context.newPage();
  await other.goto(page.url());
  await button(other.getByRole("article"), "Small").click();
  await expect(app.turn().question).toContainText("Which city?");
  await app.messageBox.press("Enter");
  await expect(page.getByText("“Which size?” no longer waits")).toBeVisible();
  await app.turn().expectStatus("waiting");
});

test("a form that has been typed in outlasts a stray click, and an agent's a reload", async ({ app, page }) => {
  await app.openLibrary();
  await button(app.entry("Order"), "Run as job").click();
  await page.getByLabel("product").fill("tea");
  await page.mouse.click(5, 5);
  await expect(page.getByLabel("product")).toHaveValue("tea");
  await page.keyboard.press("Escape");

  const form = page.locator(".agent-form");
  await button(app.entry("Echo"), "Edit").click();
  await form.getByLabel("Instructions").fill("Whisper it.");
  await expect(form.locator("textarea.code")).toHaveValue(/Whisper it/);
  await page.reload();
  await app.openLibrary();
  await button(app.entry("Echo"), "Edit").click();
  await expect(form.getByLabel("Instructions")).toHaveValue("Whisper it.");
});

test("a refused form keeps the focus on its button, so Enter sends it again", async ({ app, page }) => {
  await app.openLibrary();
  await button(app.entry("Tour"), "Run as job").click();
  await expect(page.getByRole("dialog").last().getByLabel("Message")).toBeFocused();
  await intercept(page, "**/api/runs", (route) => route.fulfill({ status: 503, json: { error: "Not now." } }), { times: 1 });
  await pressEnter(button(page, "Start job"));
  await expect(page.getByText("Not now.")).toBeVisible();
  await page.keyboard.press("Enter");
  await app.runPage.expectStates({ report: "done" });
});

test("a message that is sent again does not answer the question that it led to", async ({ app, page }) => {
  await app.send("hello");
  await app.turn().expectStatus("completed");
  await app.choose("Survey");
  await loseAnswer(page, "**/messages");
  await app.send("Large");
  await expect(page.getByRole("alert")).toContainText("cannot be reached");
  await expect(app.turn(2).question).toContainText("Which size?");
  const resent = page.waitForResponse("**/messages");
  await app.messageBox.press("Enter");
  await resent;
  await expect(app.messageBox).toHaveValue("");
  await expect(app.turn(2).question).toContainText("Which size?");
  await expect(app.turns).toHaveCount(2);
});
