import { readFileSync } from "node:fs";
import { join } from "node:path";

import { Editor } from "../support/editor";
import { box, button } from "../support/screens";
import { audit, expect, test } from "../support/test";

test.use({ freshInstall: true });

test("a new user runs an example, reloads during its question, and reads the reply", async ({
  app,
  page,
}) => {
  await expect(page.locator(".card")).toHaveCount(9);
  await audit(page, "welcome");
  await page.getByRole("button", { name: /support triage/i }).click();
  await app.send("I was charged twice for my March invoice.");

  const [turn, canvas] = [app.turn(), app.canvas()];
  await turn.expectStatus("waiting");
  await expect(turn.root).toContainText("Offline stand-in");
  await expect(canvas.root.locator('[data-state="done"]').first()).toBeVisible();
  await expect(canvas.root.locator('[data-state="waiting"]')).toHaveCount(1);
  await audit(page, "example-question");
  const asked = await turn.question.innerText();

  await page.reload();
  await expect(turn.question).toHaveText(asked, { useInnerText: true });
  await turn.question.getByRole("button").first().click();
  await turn.expectStatus("completed");
  await expect(app.turns).toHaveCount(1);
  await expect(turn.reply.locator(".answered ~ .prose").last()).not.toBeEmpty();
  await expect(canvas.root.locator('[data-state="pending"]')).toHaveCount(0);
  await audit(page, "example-done");
});

test("the manual's first file does what it says", async ({ app, page }) => {
  const manual = readFileSync(join(import.meta.dirname, "../../../docs/workflows.md"), "utf8");
  const editor = new Editor(page);
  await app.openLibrary();
  await button(app.library, "Create").click();
  await page.getByText("New Workflow").click();
  await page.getByText("Blank").click();
  const axis = async (what: string) => {
    const { x, width } = await box(page.locator(what).first());
    return x + width / 2;
  };
  const before = await axis(".terminal");
  await editor.yaml.click();
  await page.keyboard.press("Control+a");
  await page.keyboard.insertText(/```yaml\n(name: Invitation[^`]*)/.exec(manual)?.[1] ?? "");
  expect(await axis(".node")).toBeCloseTo(before, -1);

  await button(page, "Test run").click();
  await page.keyboard.type("Lunch on Friday\n");
  await editor.run.getByRole("textbox", { name: "Your answer" }).fill("Ada");
  await page.keyboard.press("Enter");
  await expect(editor.run).toContainText("That is the invitation for Ada.");
  await expect(editor.run).toContainText("Invite Ada to this: Lunch on Friday");
  await expect(editor.run).toContainText("Offline stand-in");
  await audit(page, "first-workflow");
});

test("plain chat without a model says how to connect one, and keeps the message", async ({
  app,
  page,
}) => {
  await app.send("Hello?");
  await expect(page.getByRole("alert")).toContainText("OPENAI_");
  await expect(app.messageBox).toHaveValue("Hello?");
  await expect(app.sidebar.getByRole("listitem")).toHaveCount(0);
  await expect(button(app.composer, "Send")).toBeEnabled();
  await audit(page, "no-model");
});
