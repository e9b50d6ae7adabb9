import { Editor } from "../support/editor";
import { Canvas, button } from "../support/screens";
import { audit, expect, intercept, test } from "../support/test";

const OUTER = `name: Outer
actions:
  - {kind: SetVariable, id: own, displayName: Outer step, variable: whose, value: outer}
  - kind: Foreach
    id: each
    displayName: Each part
    mode: Parallel
    source: [1, 2]
    actions:
      - {kind: InvokeWorkflow, id: call, displayName: Call, workflow: inner, inputs: {n: =Local.item}}
`;
const INNER = `actions:
  - {kind: SetVariable, id: keep, displayName: Keep, variable: share, value: =inputs.n * 100}
  - {kind: Question, id: ask, displayName: Ask, question: Go on?, variable: answer, choices: [Go]}
  - {kind: SetVariable, id: divide, displayName: Divide, variable: x, value: =1 / (2 - inputs.n)}
`;

test.beforeEach(({ baton }) => {
  baton.writeFile("outer.yaml", OUTER);
  baton.writeFile("inner.yaml", INNER);
});

test("each pause says where it is, and shows the variables of its own branch", async ({ app, baton, page }) => {
  await page.goto(`/runs/${await baton.startJob("outer")}`);
  const canvas = app.runPage;
  await expect(canvas.question).toHaveText([/pass 1 › inner/, /pass 2 › inner/]);
  await canvas.openTab("Variables");
  await expect(canvas.variable("share")).toHaveText("100");
  await page.getByLabel("As seen by").selectOption("Ask (pass 2 › inner)");
  await expect(canvas.variable("share")).toHaveText("200");
  await audit(page, "pauses");
  await page.getByLabel("As seen by").selectOption("The workflow itself");
  await expect(canvas.variable("whose")).toHaveText('"outer"');
});

test("an invoked workflow's canvas shows only that invocation", async ({ app, baton, page }) => {
  await page.goto(`/runs/${await baton.startJob("outer")}`);
  const canvas = app.runPage;
  for (const pass of ["pass 1", "pass 2"]) await button(canvas.question.filter({ hasText: pass }), "Go").click();
  await canvas.expectStates({ each: "failed" });
  await canvas.openTab("Timeline");
  await audit(page, "timeline-nested");
  await canvas.panel.getByRole("button", { name: "Keep #1" }).click();
  await expect(canvas.variable("Local.share")).toHaveText("100");

  const inside = new Canvas(page.getByRole("dialog"));
  await button(page, "Open its run").click();
  await inside.expectStates({ divide: "done" });
  await expect(inside.root.getByRole("alert")).toHaveCount(0);
  await inside.openTab("Variables");
  await expect(inside.variable("share")).toHaveText("100");
  await inside.openTab("Timeline");
  await expect(inside.panel.getByRole("button")).toHaveText([/^Keep/, /^Ask/, /^Divide/]);
  await page.keyboard.press("Escape");

  await button(page, "Latest").click();
  await canvas.select("call");
  await button(page, "Open its run").click();
  await expect(inside.panel.getByRole("alert")).toHaveText(/^(?!.*inner).*zero/is);
  await expect(button(inside.root, "Save as test")).toHaveCount(0);
  await audit(page, "invoked-failed");
  await inside.select("divide");
  await inside.root.getByRole("link", { name: "Fix in the editor" }).click();
  await expect(page).toHaveURL(/edit\/inner\?step=divide(?!.*run=)/);
  await expect(new Editor(page).field("Value")).toBeFocused();
});

test("a failed step of an invoked file is found again after an edit, though it has no id", async ({ app, baton, page }) => {
  const failing = "  - {kind: SetVariable, variable: x, value: =1 / 0}\n";
  baton.writeFile("inner.yaml", `actions:\n${failing}`);
  baton.writeFile("outer.yaml", "actions: [{kind: InvokeWorkflow, id: call, workflow: inner}]");
  await page.goto(`/runs/${await baton.startJob("outer")}`);
  await app.runPage.expectStates({ call: "failed" });
  baton.writeFile("inner.yaml", `actions:\n  - {kind: SetVariable, variable: added, value: =1 + 1}\n${failing}`);
  await app.runPage.select("call");
  await button(page, "Open its run").click();
  await new Canvas(page.getByRole("dialog")).openTab("Step log");
  await page.getByRole("dialog").getByRole("link", { name: "Fix in the editor" }).click();
  await expect(new Editor(page).field("Value")).toHaveText("=1 / 0");
});

test("a log or variables that do not come are not stood in for by another step's", async ({ app, page }) => {
  await app.run("Tour", "go", "completed");
  const canvas = app.canvas();
  await canvas.select("check");
  await expect(canvas.panel).toContainText("→ false");
  await canvas.openTab("Variables");
  await expect(canvas.variable("total")).toHaveText("60");
  await intercept(page, /steps\/|variables/, (route) => route.fulfill({ status: 500, json: { error: "The disk is full." } }));
  await canvas.select("add");
  await expect(canvas.panel).toContainText("The disk is full.");
  await expect(canvas.panel).not.toContainText("→ false");
  await canvas.openTab("Variables");
  await canvas.slider.fill("5");
  await expect(canvas.panel).toContainText("The disk is full.");
  await expect(canvas.variable("total")).toBeHidden();
  await page.unroute(/steps\/|variables/);
  await button(canvas.panel, "Try again").click();
  await expect(canvas.variable("total")).toHaveText("30");
});

test("the editor goes back to a step with its diagram and its form, and returns", async ({ app: _, page }) => {
  const editor = new Editor(page);
  const run = new Canvas(editor.run);
  await editor.open("tour");
  await button(page, "Test run").click();
  await button(editor.dialog, "Run").click();
  await expect(editor.run).toHaveAttribute("data-run-status", "completed");
  await run.openTab("Timeline");
  await run.panel.getByRole("button", { name: "Add it up #2" }).click();
  await expect(editor.node("report")).toHaveAttribute("data-state", "pending");
  await expect(editor.form.locator(".field-preview")).toContainText("30");
  await run.openTab("Variables");
  await expect(run.variable("total")).toHaveText("30");
  await audit(page, "editor-past");
  await button(editor.run, "Latest").click();
  await expect(run.variable("total")).toHaveText("60");
  await expect(editor.node("report")).toHaveAttribute("data-state", "done");
});

test("the test runs of a new workflow go with it when it is created", async ({ app, baton, page }) => {
  const editor = new Editor(page);
  await page.goto("/edit?copy=relay");
  for (const message of ["one", "two"]) {
    await button(page, "Test run").click();
    await editor.dialog.getByLabel("Message").fill(message);
    await button(editor.dialog, "Run").click();
    await expect(editor.run).toContainText("You said: " + message);
  }
  await expect(editor.run).toHaveAttribute("data-run-status", "completed");
  await button(editor.run, "Close the test run").focus();
  await editor.save();
  await expect(page.locator(".diagram :focus")).toHaveCount(1);
  await button(editor.run, "Save as test").click();
  await button(editor.dialog, "Save").click();
  await expect(page.getByText("Saved relay-copy.run.test.yaml. It passes.")).toBeVisible();
  expect(baton.readFile("relay-copy.run.test.yaml")).toContain("two");
  await button(page, "Run the tests").click();
  await expect(editor.dialog).toContainText("1 of 1 passed");
  await page.keyboard.press("Escape");

  await button(page, "Test run").click();
  const earlier = editor.dialog.getByRole("option", { name: /completed · one/ });
  await page.goto(`/runs/${await earlier.getAttribute("value")}`);
  await button(page, "Run again").click();
  await expect(page.getByRole("link", { name: "Original run" })).toBeVisible();
  await expect(app.runPage.panel).toContainText("You said: one");
});
