import { button } from "../support/screens";
import { audit, expect, test } from "../support/test";

test.use({ freshInstall: true });

test("a new user runs an example, reloads during its question, and reads the reply", async ({
  app,
  page,
}) => {
  await expect(page.locator(".card")).toHaveCount(6);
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
