import { button } from "../support/screens";
import { audit, expect, test } from "../support/test";

test("the active agent and the chat's workflow are separate choices, both remembered", async ({
  app,
  model,
  page,
}) => {
  await app.openLibrary();
  await expect(app.entry("Echo")).toContainText("Prompt");
  await expect(app.entry("Tour")).toContainText("Workflow");
  await button(app.entry("Echo"), "Activate").click();
  await expect(button(app.library, "Active")).toHaveCount(1);
  await button(app.entry("Tour"), "Run in chat").click();
  await page.reload();
  await expect(button(app.composer, "Tour")).toBeVisible();
  await app.send("go");
  await app.turn().expectStatus("completed");

  await page.reload();
  await button(app.composer, "Tour").click();
  await expect(button(app.entry("Echo"), "Active")).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(button(app.composer, "Tour")).toBeFocused();
  await button(app.composer, "Back to the agent").click();
  await expect(button(app.composer, "Echo")).toBeVisible();
  await app.send("hello");
  await expect(app.turn(2).reply).toHaveText("You said: hello");
  expect(model.requests[0]?.messages[0]?.content).toContain("Repeat the message.");
});

test("a workflow with a blocking problem cannot be run, and says why", async ({ app, page }) => {
  await app.openLibrary();
  await expect(app.entry("Broken")).toContainText(/Line 4:.*SetVarible/);
  await expect(button(app.entry("Broken"), "Run in chat")).toBeDisabled();
  await expect(button(app.entry("Broken"), "Run as job")).toBeDisabled();
  await audit(page, "library");
});

test("the list can be searched", async ({ app, page }) => {
  await app.openLibrary();
  await page.keyboard.type("a LOOP");
  await expect(app.library.getByRole("listitem")).toHaveText([/Tour/]);
  await page.keyboard.type("hole");
  await expect(app.library).toContainText("Nothing matches");
});

test("changes on disk show up without a restart", async ({ app, baton, page }) => {
  await app.openLibrary();
  baton.writeFile("late.yaml", "name: Late\nactions: [{kind: SendActivity, activity: Here.}]");
  await button(app.entry("Late"), "Run in chat").click();
  await app.messageBox.fill("go");
  baton.writeFile("late.yaml", "name: Late\nactions: [{kind: Nonsense}]");
  await expect(page.getByText("Late cannot run")).toBeVisible();
  await expect(button(app.composer, "Send")).toBeDisabled();
  baton.removeFile("late.yaml");
  await expect(page.getByText("no longer in the agents folder")).toBeVisible();
});
