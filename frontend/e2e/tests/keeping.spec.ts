// What was chosen stays chosen, and what was asked for happens once.
import { Editor } from "../support/editor";
import { button } from "../support/screens";
import { audit, expect, intercept, loseAnswer, test } from "../support/test";

const NO_IDS = `name: No ids
actions:
  - {kind: Question, question: Go on?, variable: go}
  - {kind: SendActivity, activity: First}
  - {kind: SendActivity, activity: Second}
`;

test("the next test run has the options of the last, after a reload too", async ({ app: _, page }) => {
  const editor = new Editor(page);
  await editor.open("tour");
  await button(page, "Test run").click();
  await editor.dialog.getByLabel("offline stand-in").check();
  await button(editor.dialog, "Run").click();
  await expect(editor.run).toHaveAttribute("data-run-status", "completed");
  await button(page, "Test run").click();
  await editor.dialog.getByLabel("Reuse replies from").selectOption("The run shown below");
  await editor.dialog.getByLabel("one step at a time").check();
  await button(editor.dialog, "Run").click();
  await expect(editor.run).toHaveAttribute("data-run-status", "waiting");
  await page.reload();
  await button(page, "Test run").click();
  await expect(editor.dialog.getByLabel("offline stand-in")).toBeChecked();
  await expect(editor.dialog.getByLabel("one step at a time")).toBeChecked();
  await expect(editor.dialog.getByLabel("Reuse replies from")).toHaveValue(/./);
});

test("a breakpoint stays on a step with no id, and reaches a run that refused it", async ({ app: _, baton, page }) => {
  baton.writeFile("no-ids.yaml", NO_IDS);
  const editor = new Editor(page);
  const second = page.locator(".node").filter({ hasText: "Second" });
  await editor.open("no-ids");
  await button(page, "Test run").click();
  await button(editor.dialog, "Run").click();
  await expect(editor.run).toContainText("Go on?");
  await intercept(page, "**/breakpoints", (route) => route.abort(), { times: 1 });
  const sent = page.waitForResponse("**/breakpoints");
  await second.locator(".node-card").click();
  await editor.field("Stop here in test runs").check();
  await editor.yaml.fill(NO_IDS.replace("actions:", "actions:\n  - {kind: SendActivity, activity: New}"));
  await sent;
  await expect(second.getByRole("img", { name: "Test runs stop here" })).toBeVisible();
  await editor.run.getByRole("textbox").fill("yes");
  await page.keyboard.press("Enter");
  await expect(button(editor.run, "Continue")).toBeVisible();
  await expect(editor.run).toContainText("First");
  const expectMarks = async () => {
    for (const [text, state] of [["New", null], ["Go on?", "done"], ["First", "done"], ["Second", "waiting"]]) {
      const node = page.locator(".node").filter({ hasText: text! });
      await expect.poll(() => node.getAttribute("data-state")).toBe(state);
    }
  };
  await expectMarks();
  await page.reload();
  await expect(second.getByRole("img", { name: "Test runs stop here" })).toBeVisible();
  await expectMarks();
  await audit(page, "edited-during-run");

  const log = editor.run.getByRole("tabpanel", { name: "Step log" });
  await editor.run.getByRole("tab", { name: "Step log" }).click();
  await page.locator(".node-card").filter({ hasText: "First" }).click();
  await expect(log).toContainText("First");
  await page.locator(".node-card").filter({ hasText: "New" }).click();
  await expect(log).toHaveText(/^Not reached\s+The run has not come to this step\.$/, { useInnerText: true });
  await editor.run.getByRole("tab", { name: "Timeline" }).click();
  await editor.run.getByRole("list", { name: "Timeline" }).getByRole("button").first().click();
  await expect(page.locator(".node-card[aria-pressed='true']")).toContainText("Go on?");
});

test("a failure is shown on its step, though the file has changed since", async ({ app: _, baton, page, request }) => {
  const text = "name: Shifted\nactions:\n  - {kind: SetVariable, variable: Local.n, value: 0}\n  - {kind: SetVariable, variable: Local.share, value: =1 / Local.n}\n";
  baton.writeFile("shifted.yaml", text);
  const started = await request.post("/api/runs", { data: { workflow: "shifted" } });
  await page.goto(`/runs/${(await started.json()).id}`);
  await page.getByRole("tab", { name: "Step log" }).click();
  const link = page.getByRole("link", { name: "Fix in the editor" });
  await expect(link).toBeVisible();
  baton.writeFile("shifted.yaml", text.replace("actions:", "actions:\n  - {kind: SetVariable, variable: Local.added, value: 1}"));
  await link.click();
  await expect(page.locator(".node[data-state='failed']")).toContainText("share");
  await expect(page.locator(".node-card[aria-pressed='true']")).toContainText("share");
  await expect(new Editor(page).form).toContainText("This step failed");
});

test("a reload keeps the composer's choices and a job's inputs", async ({ app, page }) => {
  const openJob = async () => {
    await app.openLibrary();
    await button(app.entry("Order"), "Run as job").click();
  };
  await page.getByLabel("Verbosity").selectOption("Brief");
  await openJob();
  await page.getByLabel("product").fill("tea");
  await page.getByLabel("speed").selectOption("express");
  await page.reload();
  await expect(page.getByLabel("Verbosity")).toHaveValue("low");
  await openJob();
  await expect(page.getByLabel("product")).toHaveValue("tea");
  await expect(page.getByLabel("speed")).toHaveValue("express");
});

test("a new agent is saved once, and not with two fields of one name", async ({ app, page }) => {
  await app.openLibrary();
  await button(app.library, "Create").click();
  await button(app.library, "New Agent").click();
  const form = page.getByRole("dialog", { name: "New agent" });
  for (const place of [0, 1]) {
    await button(form, "Add a field").click();
    await form.getByLabel("Field name").nth(place).fill("amount");
  }
  await page.setViewportSize({ width: 390, height: 700 });
  await button(form, "Save").click();
  await expect(form.getByText("Not saved. Two fields are named “amount”")).toBeInViewport({ ratio: 1 });
  await audit(page, "repeated-field");
  await form.getByLabel("Field name").last().fill("reason");
  await expect(form.locator("textarea.code")).toHaveValue(/amount.*reason/s);
  await loseAnswer(page, "**/api/files");
  await button(form, "Save").click();
  await expect(form).toContainText("cannot be reached");
  await button(form, "Save").click();
  await expect(form).toBeHidden();
  await expect(app.entry("New agent")).toHaveCount(1);

  await button(app.entry("New agent"), "Delete").click();
  await button(page.getByRole("dialog", { name: "Delete this agent?" }), "Delete").click();
  await expect(page.locator(".library-list")).toBeFocused();
});

test("each duplicate of a workflow gets a name of its own", async ({ app, baton, page }) => {
  baton.writeFile("tour-copy.yaml", "name: Order copy\nactions: [{kind: EndWorkflow}]");
  await app.openLibrary();
  await expect(app.entry("Order copy")).toBeVisible();
  await button(app.entry("Order"), "Duplicate").click();
  await expect(new Editor(page).yaml).toContainText("name: Order copy 2");
});

test("a model whose save was never answered is saved once", async ({ app, page }) => {
  await button(app.sidebar, "Settings").click();
  await button(page, "Add a model").click();
  const form = page.getByRole("dialog", { name: "Add a model" });
  await form.getByLabel("Address").fill("not an address");
  await form.getByLabel("Model", { exact: true }).fill("small");
  await button(form, "Test connection").click();
  await expect(form).toContainText("needs an address");
  await form.getByLabel("Address").fill("https://models.example/v1");
  await expect(form).not.toContainText("needs an address");
  let isLost = false;
  await intercept(page, "**/api/models", async (route) => {
    if (route.request().method() === "GET" || isLost) return route.fallback();
    isLost = true;
    await route.fetch();
    await route.abort();
  });
  await button(form, "Save").click();
  await expect(form).toContainText("cannot be reached");
  await button(form, "Save").click();
  await expect(form).toBeHidden();
  await expect(page.getByText("small at https://models.example/v1")).toHaveCount(1);
});
