import type { Page } from "@playwright/test";

import { Editor } from "../support/editor";
import { App, button, clickTwice, pressEnter } from "../support/screens";
import { auditBothWidths, expect, loseAnswer, test } from "../support/test";

const WELCOME = `name: Welcome
actions:
  - {kind: Question, id: ask, question: Who are you?, variable: Local.name}
  - kind: SendActivity
    id: greet
    activity: Hello
`;
const standing = (page: Page) => page.locator(".standing");
const publish = (page: Page, note: string) => page.request.post("/api/releases", { data: { workflow: "welcome", note } });

test("a workflow is published, changed, published again and rolled back", async ({ app, baton, context }) => {
  test.slow();
  const { page } = app;
  baton.writeFile("welcome.yaml", WELCOME);
  const editor = new Editor(page);
  await editor.open("welcome");
  await expect(standing(page)).toHaveText("Live file");
  await pressEnter(button(page, "Publish"));
  await expect(editor.dialog).toContainText("It has no tests");
  await expect(editor.dialog.getByLabel("Note")).toBeFocused();
  await page.keyboard.type("A first greeting");
  await clickTwice(button(editor.dialog, "Publish"));
  await expect(standing(page)).toHaveText("Same as live release 1");

  const chat = new App(await context.newPage());
  await chat.page.goto("/");
  await chat.run("Welcome", "hi", "waiting");

  await editor.card("greet").click();
  await editor.form.getByRole("textbox", { name: "Message" }).fill("Good day");
  await expect(standing(page)).toHaveText("Draft · release 1 is live");
  await auditBothWidths(page, "draft");
  await button(page, "Publish").click();
  await button(page, "Save with these").click();
  await expect(editor.dialog.locator('[data-action-id="greet"] .change-mark')).toHaveText("changed");
  await auditBothWidths(page, "publish");
  await editor.dialog.getByRole("tab", { name: "Changed lines" }).click();
  await expect(editor.dialog).toContainText("activity: Good day");
  await editor.dialog.getByLabel("Note").fill("More formal");
  await loseAnswer(page, "**/api/releases");
  await page.keyboard.press("Enter");
  await expect(editor.dialog.getByRole("alert")).toBeVisible();
  await page.keyboard.press("Enter");
  await expect(standing(page)).toHaveText("Same as live release 2");
  await expect(editor.dialog).toHaveCount(0);

  await chat.turn().question.getByRole("textbox").fill("Ada");
  await chat.page.keyboard.press("Enter");
  await expect(chat.turn().reply).toContainText("Hello");
  await expect(chat.turn().root).toContainText("Release 1");

  await page.reload();
  await pressEnter(standing(page));
  await expect(editor.dialog.locator(".release-list li")).toHaveText([/Release 2.*More formal.*Live/, /Release 1.*A first greeting/]);
  await auditBothWidths(page, "releases");
  await clickTwice(button(editor.dialog, "Roll back: release 1"));
  await expect(standing(page)).toHaveText("Draft · release 1 is live");
  expect(baton.readFile("welcome.yaml")).toContain("Good day");
  await button(editor.dialog, "Stop using releases").click();
  await button(page, "Run the file").click();
  await expect(standing(page)).toHaveText("Live file");
});

test("a failing test holds a release back, and another tab's rollback shows", async ({ app, baton }) => {
  const { page } = app;
  baton.writeFile("welcome.yaml", WELCOME);
  const editor = new Editor(page);
  await editor.open("welcome");
  await publish(page, "One");
  await publish(page, "Two");
  await expect(standing(page)).toHaveText("Same as live release 2");
  await page.request.put("/api/releases/current", { data: { workflow: "welcome", number: 1 } });
  await expect(standing(page)).toHaveText("Same as live release 1");

  baton.writeFile("welcome.test.yaml", "answers: {ask: [Ada]}\nexpect: {messages: [Goodbye]}");
  await button(page, "Publish").click();
  await expect(editor.dialog).toContainText("0 of 1 test passed");
  await expect(editor.dialog).toContainText("Goodbye");
  await expect(button(editor.dialog, "Publish")).toBeDisabled();
  await auditBothWidths(page, "publish-refused");
});
