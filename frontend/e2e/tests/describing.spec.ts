import { Editor } from "../support/editor";
import { button, clickTwice } from "../support/screens";
import { audit, expect, intercept, test } from "../support/test";

const OLD = `# Pays a customer back.
name: Payout
actions:
  - kind: SendActivity
    id: greet
    activity: Hello
  # Finance wants these exact words.
  - kind: SendActivity
    id: pay
    activity: We have paid you.
  - kind: SendActivity
    id: advert
    displayName: Advert
    activity: Buy more!
`;

const CHANGED = `name: Payout
description: Pays once approved.
actions:
  - {kind: SendActivity, id: greet, activity: Good day}
  - {kind: Question, id: approve, question: "Pay?", variable: Local.approval, choices: [Approve, Reject], allowFreeText: false}
  - kind: If
    id: is_approved
    condition: =Local.approval = "Approve"
    then: [{kind: SendActivity, id: pay, activity: We have paid you.}]
`;

test("a change is described, looked over, accepted and undone in one step", async ({ app, baton, model, page }) => {
  baton.writeFile("payout.yaml", OLD);
  const editor = new Editor(app.page);
  const { dialog } = editor;
  await page.goto("/edit/payout");
  await button(page, "Describe").click();
  await expect(dialog.getByLabel("What should change?")).toBeFocused();
  await page.keyboard.type("Ask me before paying, and drop the advert.");
  await audit(page, "describe");
  await intercept(page, "**/api/drafts", (route) => route.fulfill({ status: 502, json: { error: "The model is away." } }), { times: 1 });
  await page.keyboard.press("Enter");
  await expect(dialog).toContainText("The model is away.");

  model.replies.push(CHANGED.replace("Question", "Qestion"), CHANGED);
  await clickTwice(button(dialog, "Draft"));
  await expect(dialog.locator(".change-mark")).toHaveText(["changed", "new", "new", "moved"]);
  expect(model.requests).toHaveLength(2);
  await expect(dialog).toContainText("It removes “Advert”. It changes the workflow's description.");
  await expect(editor.status).toHaveText("Saved");
  await audit(page, "describe-diagram");

  await page.reload();
  await button(page, "Describe").click();
  await dialog.getByRole("tab", { name: "Changed lines" }).click();
  await expect(dialog.locator(".added").first()).toContainText("description: Pays once approved.");
  await audit(page, "describe-lines");
  await page.setViewportSize({ width: 390, height: 800 });
  await dialog.getByRole("tab", { name: "Diagram" }).click();
  await audit(page, "describe-phone");
  await button(dialog, "Accept").click();
  await audit(page, "describe-accepted-phone");
  await page.setViewportSize({ width: 1440, height: 900 });
  await expect(editor.node("approve")).toBeVisible();
  await expect(editor.status).toHaveText("Unsaved changes");
  expect(baton.readFile("payout.yaml")).toBe(OLD);

  await button(page, "Undo").click();
  await expect(editor.status).toHaveText("Saved");
  await button(page, "Redo").click();
  await editor.save();
  expect(baton.readFile("payout.yaml")).toMatch(/^# Pays a customer back\.\n.* {6}# Finance wants these exact words\.\n {6}- kind/s);
});

test("a new workflow starts from words, and a draft that stays wrong says so", async ({ app, model, page }) => {
  const { dialog, status } = new Editor(app.page);
  await page.goto("/edit");
  await dialog.getByRole("button", { name: /From a description/ }).click();
  await dialog.getByLabel("What should it do?").fill("Have the lawyer read it.");
  model.replies.push(...Array<string>(4).fill("actions: [{kind: InvokeAzureAgent, agent: Lawyer}]"));
  await button(dialog, "Draft").click();
  await expect(dialog).toContainText(/The draft has 1 error\..*Lawyer/s);
  expect(model.requests).toHaveLength(3);
  await audit(page, "describe-error");
  await button(dialog, "Cancel").click();
  await expect(page.locator(".node")).toHaveCount(0);
  await expect(status).toHaveText("Not created yet");
});

test("a draft is not offered once the text has changed under it", async ({ app, baton, model, page }) => {
  baton.writeFile("payout.yaml", OLD);
  const { dialog } = new Editor(app.page);
  await page.goto("/edit/payout");
  await button(page, "Describe").click();
  await dialog.getByRole("textbox").fill("Ask first.");
  model.replies.push(CHANGED);
  await button(dialog, "Draft").click();
  await expect(button(dialog, "Accept")).toBeEnabled();
  baton.writeFile("payout.yaml", OLD.replace("Hello", "Hi there"));
  await expect(dialog).toContainText("The workflow has changed since the last draft");
  await expect(button(dialog, "Accept")).toBeDisabled();
});

test("closing the dialog stops the model, and another tab has words of its own", async ({ app, baton, context, model, page }) => {
  baton.writeFile("payout.yaml", OLD);
  const { dialog } = new Editor(app.page);
  await page.goto("/edit/payout");
  await button(page, "Describe").click();
  await dialog.getByRole("textbox").fill("HOLD on.");
  await button(dialog, "Draft").click();
  await expect.poll(() => model.open).toBe(1);

  const other = new Editor(await context.newPage());
  await other.open("payout");
  await button(other.page, "Describe").click();
  await expect(other.dialog.getByRole("textbox")).toHaveValue("");
  await other.dialog.getByRole("textbox").fill("Ask first.");
  model.replies.push(CHANGED);
  await button(other.dialog, "Draft").click();
  await button(other.dialog, "Accept").click();
  await expect(other.node("approve")).toBeVisible();
  await expect(dialog).toContainText("Drafting and checking");

  await page.keyboard.press("Escape");
  await expect.poll(() => model.open).toBe(0);
  await button(page, "Describe").click();
  await expect(dialog.getByRole("textbox")).toHaveValue("HOLD on.");
  await expect(button(dialog, "Accept")).toBeDisabled();
  await expect(page.getByText("cannot be reached")).toHaveCount(0);
  expect(model.requests).toHaveLength(2);
});

test.describe("with no model", () => {
  test.use({ freshInstall: true });

  test("the control says what is needed", async ({ app, page }) => {
    await page.goto("/edit/greeting");
    await button(page, "Describe").click();
    await expect(new Editor(app.page).dialog).toContainText("Add one under Settings");
    await audit(page, "describe-no-model");
  });
});
