import { readFileSync } from "node:fs";

import { Editor } from "../support/editor";
import { Canvas, box, button } from "../support/screens";
import { audit, expect, test } from "../support/test";

const shares = readFileSync(new URL("../workflows/shares.yaml", import.meta.url), "utf8");

test("a step that failed in iteration 3 is fixed and rerun, with no call made twice", async ({
  app,
  baton,
  model,
  page,
}) => {
  await app.run("Shares", "go", "failed");
  baton.writeFile("shares.yaml", shares.replace("id: divide", "id: renamed"));
  await button(app.turn().root, "Retry").click();
  const dialog = page.getByRole("dialog", { name: "Rerun from here" });
  await button(dialog, "Change a variable").click();
  await dialog.getByLabel("Variable", { exact: true }).fill("Local.bonus");
  await dialog.getByLabel("New value").fill("100");
  await button(dialog, "Rerun").click();
  await expect(dialog.getByRole("alert")).toContainText("no longer has the step divide");
  await audit(page, "rerun");

  baton.writeFile("shares.yaml", shares.replace("(3 - Local.item)", "Local.item"));
  await button(dialog, "Rerun").click();
  await app.turn(2).expectStatus("completed");
  await expect(app.turn(2).reply).toHaveText(/Share 6\s*Share 12\s*Share 104\s*Share 103/);
  await app.turn(1).expectStatus("failed");
  const asked = model.requests.map((request) => request.messages.at(-1)?.content);
  expect(asked).toEqual(["group 1", "group 2", "group 3", "group 4"]);
});

test("any iteration of a job can be rerun, and a run saved as a test", async ({ app, baton, model, page }) => {
  const first = await baton.startJob("shares");
  await page.goto(`/runs/${first}`);
  await app.runPage.expectStates({ divide: "failed" });
  await button(page, "Save as test").click();
  await page.getByLabel("Name", { exact: true }).fill("by zero");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Saved shares.by-zero.test.yaml. It passes.")).toBeVisible();

  await app.runPage.select("consult");
  await button(page, "Previous iteration").click();
  await button(page, "Rerun from here").click();
  await button(page.getByRole("dialog"), "Rerun").click();
  await expect(page.getByRole("link", { name: "Original run" })).toHaveAttribute("href", `/runs/${first}`);
  await expect.poll(() => model.requests.length).toBe(5);
});

test("parallel branches stream apart, wait together, and show on the timeline", async ({ app, baton, model, page }) => {
  await page.goto(`/runs/${await baton.startJob("together")}`);
  const canvas = app.runPage;
  await canvas.expectStates({ left: "running", right: "running" });
  await expect(canvas.panel.getByText("You said:", { exact: true })).toHaveCount(2);
  model.release();
  await expect(canvas.question).toHaveCount(2);
  await audit(page, "parallel-questions");
  await baton.kill();
  await baton.start();
  await page.reload();
  for (const [question, answer] of [["size", "small"], ["colour", "red"]] as const) {
    await canvas.question.filter({ hasText: question }).getByRole("textbox").fill(answer);
    await page.keyboard.press("Enter");
  }
  await expect(canvas.panel).toContainText(/HOLD AAA.*HOLD BBB.*A small red parcel\./s);

  await canvas.openTab("Timeline");
  const bar = (label: string) => box(canvas.panel.getByRole("button", { name: label }).locator(".bar"));
  const [left, right] = [await bar("Ask left"), await bar("Ask right")];
  expect(left.x < right.x + right.width && right.x < left.x + left.width).toBe(true);
  await expect(canvas.panel.getByRole("button", { name: "Ask left" })).toContainText("42 tokens");
  await audit(page, "timeline");

  await canvas.select("wrap");
  await button(page, "Open its run").click();
  const inside = new Canvas(page.getByRole("dialog", { name: "wrapping" }));
  await inside.expectStates({ tie: "done" });
  await expect(inside.panel).not.toContainText("AAA");
  await audit(page, "invoked");
});

test("a failed job is mended in the editor, retried with the draft, and its test run there", async ({
  app,
  baton,
  model,
  page,
}) => {
  const editor = new Editor(page);
  await page.goto(`/runs/${await baton.startJob("shares")}`);
  await app.runPage.expectStates({ divide: "failed" });
  await button(page, "Save as test").click();
  await button(page.getByRole("dialog"), "Save").click();
  await expect(page.getByText("It passes.")).toBeVisible();
  await app.runPage.select("divide");
  await page.getByRole("link", { name: "Fix in the editor" }).click();
  await expect(editor.node("divide")).toHaveAttribute("data-state", "failed");
  await button(page, "Run the tests").click();
  await expect(editor.dialog).toContainText("1 of 1 passed");
  await page.keyboard.press("Escape");

  await editor.field("Message").fill("Share {12 / Local.item}");
  await button(page, "Retry").click();
  await audit(page, "editor-retry");
  await button(editor.dialog, "Rerun").click();
  await expect(editor.run).toHaveAttribute("data-run-status", "completed");
  await expect(editor.run).toContainText(/Share 4\s*Share 3/);
  expect(model.requests).toHaveLength(4);
  expect(baton.readFile("shares.yaml")).toBe(shares);

  await button(page, "Run the tests").click();
  await expect(editor.dialog).toContainText("0 of 1 passed");
  await audit(page, "editor-tests");
});

test("a test run reuses the replies of a past job, one step at a time", async ({ app, baton, model, page }) => {
  const editor = new Editor(page);
  const past = await baton.startJob("shares");
  await page.goto(`/runs/${past}`);
  await app.runPage.expectStates({ divide: "failed" });
  await editor.open("shares");
  await button(page, "Test run").click();
  await editor.dialog.getByLabel("Reuse replies from").selectOption(past);
  await editor.dialog.getByLabel("Go one step at a time").check();
  await audit(page, "editor-pin");
  await button(editor.dialog, "Run").click();
  await expect(editor.run).toHaveAttribute("data-run-status", "waiting");
  await button(editor.run, "Continue").click();
  await expect(editor.run).toHaveAttribute("data-run-status", "failed");
  expect(model.requests).toHaveLength(3);
});

const counting = `name: Counting
actions:
  - {kind: SetVariable, id: count, variable: Global.n, value: =Global.n + 1}
  - {kind: Question, id: ask, question: Go on?, variable: Local.go}
  - {kind: SendActivity, id: tell, activity: "Turn {Global.n} of this chat is over, and we thank you for your patience with us."}
`;

test("a rerun of the last turn takes its place, and one of an earlier turn leaves the chat alone", async ({
  app,
  baton,
  page,
}) => {
  baton.writeFile("counting.yaml", counting.replace(/.*id: ask.*\n/, ""));
  await app.run("Counting", "one", "completed");
  await app.send("two");
  await app.turn(2).expectStatus("completed");
  const chat = page.url();
  const rerun = async (turn: number) => {
    await button(app.turn(turn).root, "Diagram").click();
    await app.canvas(turn).select("count");
    await button(app.canvas(turn).root, "Rerun from here").click();
    await expect(page.getByText("it takes the old reply's place")).toBeVisible();
    await button(page.getByRole("dialog", { name: "Rerun from here" }), "Rerun").click();
  };
  await rerun(2);
  await expect(app.turn(3).reply).toContainText("Turn 2");
  await expect(page.locator(".bubble")).toHaveText(["one", "two"]);
  await page.reload();
  await audit(page, "rerun-turn");
  await rerun(1);
  await expect(page.getByRole("link", { name: "Original run" })).toBeVisible();
  await page.goto(chat);
  await app.send("three");
  await expect(app.turn(4).reply).toContainText("Turn 3");
});

test("a breakpoint counts at once, a test run is listed apart, and a failed test marks the words", async ({
  app,
  baton,
  page,
}) => {
  baton.writeFile("counting.yaml", counting);
  const editor = new Editor(page);
  await editor.open("counting");
  await button(page, "Test run").click();
  await button(editor.dialog, "Run").click();
  await expect(editor.run).toContainText("Go on?");
  await editor.card("tell").click();
  const sent = page.waitForResponse("**/breakpoints");
  await editor.form.getByLabel("Stop here in test runs").check();
  await sent;
  await editor.run.getByRole("textbox").fill("yes");
  await page.keyboard.press("Enter");
  await button(editor.run, "Continue").click();
  await expect(editor.run).toHaveAttribute("data-run-status", "completed");

  await button(page, "Save as test").click();
  await button(editor.dialog, "Save").click();
  await expect(page.getByText("It passes.")).toBeVisible();
  await editor.field("Message").fill("Turn {Global.n} of this chat is done, and we thank you for your patience with us.");
  await button(page, "Run the tests").click();
  await expect(editor.dialog).toContainText("message 1, from tell");
  await expect(editor.dialog.locator("del, ins")).toHaveText(["over", "done"]);
  await audit(page, "marked-words");

  await page.goto("/runs");
  await expect(page.getByText("No runs yet")).toBeVisible();
  await page.getByLabel("Test runs").check();
  await expect(app.runRows).toHaveText([/Counting\s*Test run/]);
  await audit(page, "test-runs");
});

test("a run that hit its limit of steps is retried once the limit is raised", async ({ app, baton, page }) => {
  const limited = (steps: number) => `maxTurns: ${steps}\n${counting.replace(/.*id: ask.*\n/, "")}`;
  baton.writeFile("counting.yaml", limited(1));
  await app.run("Counting", "go", "failed");
  await button(app.turn().root, "Retry").click();
  const dialog = page.getByRole("dialog", { name: "Rerun from here" });
  await button(dialog, "Rerun").click();
  await expect(dialog.getByRole("alert")).toContainText("raise maxTurns");
  baton.writeFile("counting.yaml", limited(2));
  await button(dialog, "Rerun").click();
  await expect(app.turn(2).reply).toContainText("Turn 1");
});

test("where a reused reply does not fit, the test run asks before it calls", async ({ app, baton, model, page }) => {
  const editor = new Editor(page);
  const past = await baton.startJob("shares");
  await page.goto(`/runs/${past}`);
  await app.runPage.expectStates({ divide: "failed" });
  baton.writeFile("shares.yaml", shares.replace("(3 - Local.item)", "Local.item"));
  await editor.open("shares");
  await button(page, "Test run").click();
  await editor.dialog.getByLabel("Reuse replies from").selectOption(past);
  await button(editor.dialog, "Run").click();
  await expect(editor.run).toContainText("The reused run has no reply for");
  expect(model.requests).toHaveLength(3);
  await audit(page, "reuse-asks");
  await button(editor.run, "Call the model").click();
  await expect(editor.run).toHaveAttribute("data-run-status", "completed");
  expect(model.requests).toHaveLength(4);
});
