import { button, clickTwice, pressEnter } from "../support/screens";
import { audit, auditBothWidths, expect, test } from "../support/test";

const login = `
name: Login
actions:
  - {kind: Question, id: ask, displayName: Ask, question: What is your password?, variable: Local.password}
  - {kind: InvokeAzureAgent, id: greet, displayName: Greet, agent: CORE}
  - {kind: SendActivity, id: echo, displayName: Echo, activity: "Signed in with {Local.password}."}
`;

test("a secret answer is never shown, kept or sent to the model", async ({ app, baton, model, page }) => {
  baton.writeFile("login.yaml", login);
  await app.run("Login", "hello", "waiting");
  const field = app.turn().question.getByRole("textbox");
  await field.fill("hunter2");
  await app.messageBox.fill("hunter");
  for (const box of [field, app.messageBox]) {
    await expect(box).toHaveCSS("-webkit-text-security", "disc");
  }
  expect(await page.evaluate(() => JSON.stringify([sessionStorage, localStorage]))).not.toContain("hunter");
  await audit(page, "secret-question");

  await field.press("Enter");
  await app.turn().expectStatus("completed");
  await expect(app.turn().reply).toContainText("Signed in with ***.");
  await expect(app.messageBox).toHaveValue("");
  await app.canvas().select("ask");
  await expect(app.canvas().panel).toContainText("Local.password");
  expect(await page.content()).not.toContain("hunter");
  expect(JSON.stringify(model.requests)).not.toContain("hunter");
});

test("a rerun names the side effects that it would repeat, and waits for consent", async ({ app, baton, page }) => {
  baton.writeFile(
    "stamp.yaml",
    "actions: [{kind: InvokeFunctionTool, id: stamp, functionName: current_time}]",
  );
  await baton.restartWith({ WORKFLOW_FUNCTION_ACTIONS_ENABLED: "true" });
  const first = await baton.startJob("stamp");
  const original = page.getByRole("link", { name: "Original run" });
  const dialog = page.getByRole("dialog");
  const consent = async (action: string) => {
    await expect(dialog.getByRole("listitem")).toHaveText("the tool current_time in stamp");
    await expect(button(dialog, action)).toBeDisabled();
    await audit(page, `repeats-${action}`);
    await expect(dialog.getByLabel("Make them again")).toBeFocused();
    await page.keyboard.press("Space");
    await page.keyboard.press("Enter");
    await expect(original).toHaveAttribute("href", `/runs/${first}`);
  };

  await page.goto(`/runs/${first}`);
  await app.runPage.select("stamp");
  await button(page, "Rerun from here").click();
  await button(dialog, "Rerun").click();
  await consent("Rerun");

  await original.click();
  await expect(original).toHaveCount(0);
  await page.setViewportSize({ width: 390, height: 800 });
  await button(page, "Run again").click();
  await consent("Run again");
  await page.goto("/runs");
  await expect(app.runRows).toHaveCount(3);
});

test("a reply that is cut off says so, after a reload too", async ({ app, baton, page }) => {
  baton.writeFile("terse.yaml", "instructions: Be terse.\nmodel: {options: {maxOutputTokens: 5}}");
  baton.writeFile("brief.yaml", "name: Brief\nactions: [{kind: InvokeAzureAgent, agent: terse}]");
  await app.run("Brief", "CUT in the mid", "completed");
  await page.setViewportSize({ width: 390, height: 800 });
  await page.reload();
  await expect(app.turn().reply).toContainText("cut off at its limit");
  await audit(page, "cut-reply");
});

test("a reply says when its model read only the end of the chat, after a reload too", async ({ app, page }) => {
  for (const number of [1, 2]) {
    await app.send(`BULKY ${number}`);
    await app.turn(number).expectStatus("completed");
  }
  const note = page.getByText("The model read only the latest part of this chat");
  await expect(note).toHaveCount(1);
  await page.reload();
  await expect(note).toBeVisible();
  await auditBothWidths(page, "shortened-history");
});

test.describe(() => {
  test.use({ timezoneId: "Australia/Sydney" });

  test("a run is in the browser's time zone", async ({ app, baton }) => {
    baton.writeFile(
      "where.yaml",
      "name: Where\nactions: [{kind: SendActivity, activity: =System.Conversation.LocalTimeZone}]",
    );
    await app.run("Where", "go", "completed");
    await expect(app.turn().reply).toHaveText("Australia/Sydney");
  });
});

test("a failed reply in plain chat is asked for again with no word of steps or files", async ({ app, model, page }) => {
  await app.send("CUT");
  await app.turn().expectStatus("failed");
  await pressEnter(button(app.turn().root, "Retry"));
  const dialog = page.getByRole("dialog", { name: "Send this message again" });
  await expect(button(dialog, "Send again")).toBeFocused();
  await expect(dialog).not.toContainText(/step|file|variable/);
  await auditBothWidths(page, "retry-plain-chat");
  model.replies.push("All of it.");
  await clickTwice(button(dialog, "Send again"));
  await expect(app.turns.last()).toContainText("All of it.");
  expect(model.requests).toHaveLength(2);
});
