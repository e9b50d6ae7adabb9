import { box, button, drag } from "../support/screens";
import { audit, expect, test } from "../support/test";

test("the whole graph is drawn at once, and an agent's step shows its exchange", async ({
  app,
  model,
  page,
}) => {
  await app.run("Relay", "HOLD this", "running");
  const canvas = app.canvas();
  await canvas.expectStates({ open: "done", ask: "running", close: "pending" });
  await expect(app.turn().step("Ask the agent")).toContainText("running");
  await expect(canvas.panel).toContainText("Repeat the message.");
  await expect(canvas.panel.locator(".draft")).toHaveText("You said:");
  await audit(page, "running");

  await canvas.select("ask");
  model.release();
  await canvas.expectStates({ ask: "done", close: "done" });
  await expect(canvas.panel).toContainText("You said: HOLD this");
  await expect(canvas.panel).toContainText("scripted · 30 tokens in, 12 out");
  await audit(page, "agent-log");
});

test("branches, loops and jumps show what the run did", async ({ app, page }) => {
  await app.run("Tour", "go", "completed");
  const canvas = app.canvas();
  await canvas.expectStates({ hurry: "skipped", relax: "done", again: "done", decide: "done" });
  await expect(canvas.root.locator("[data-action-id]")).toHaveCount(10);
  await expect(canvas.tally).toHaveText("9 steps, 1 skipped");
  await expect(app.turn().tally).toHaveText("9 steps, 1 skipped");
  await expect(canvas.node("hurry")).toContainText("skipped");
  await expect(app.turn().step("Hurry")).toContainText("skipped");
  await expect(canvas.node("each")).toContainText("3/3");
  await expect(canvas.root.getByTitle("Goes to Count the round")).toHaveText("Count the round");
  await audit(page, "tour");

  await canvas.select("check");
  await expect(canvas.panel).toContainText('"low" = "high" → false');
  await canvas.select("hurry");
  await expect(canvas.panel).toContainText("The run took another way.");
  await canvas.select("add");
  await expect(canvas.variable("Local.total")).toHaveText("60");
  await button(canvas.root, "Previous iteration").click();
  await expect(canvas.variable("Local.total")).toHaveText("30");
  await expect(canvas.variable("was")).toHaveText("10");
  await audit(page, "iteration");
});

test("variables are masked, and the slider takes them and the graph back", async ({
  app,
  page,
}) => {
  await app.run("Tour", "go", "completed");
  const canvas = app.canvas();
  await canvas.openTab("Variables");
  for (const name of ["Local", "Workflow.Inputs", "Workflow.Outputs", "System", "Agent"]) {
    await expect(canvas.variable(name)).toBeVisible();
  }
  await canvas.panel.getByRole("button", { name: "account" }).click();
  await canvas.panel.getByRole("button", { name: "login" }).click();
  await expect(canvas.variable("api_key")).toHaveText('"***"');
  await expect(canvas.variable("total")).toHaveText("60");

  await canvas.slider.fill("5");
  await expect(canvas.variable("total")).toHaveText("30");
  await canvas.expectStates({ each: "running", add: "done", report: "pending" });
  await expect(canvas.node("each")).toContainText("2/3");
  await expect(canvas.variable("api_key")).toBeVisible();
  await audit(page, "variables");
  await button(canvas.root, "Latest").click();
  await expect(canvas.variable("total")).toHaveText("60");
});

test("a failure keeps the output so far, and brings the canvas back", async ({
  app,
  model,
  page,
}) => {
  await app.run("Doomed", "HOLD", "running");
  const [turn, canvas] = [app.turn(), app.canvas()];
  await expect(turn.reply).toHaveText("You said:");
  await button(canvas.root, "Close canvas").click();
  model.release();
  await canvas.expectStates({ speak: "done", divide: "failed", never: "pending" });
  await expect(turn.reply).toHaveText("You said: HOLD");
  await expect(turn.step("Divide")).toContainText(/failed.*zero/is);
  await expect(canvas.panel).toContainText(/zero/i);
  await audit(page, "failed");
});

test("a reload restores every turn's steps, logs and variables", async ({ app, page }) => {
  await app.run("Relay", "one", "completed");
  await app.send("two");
  await app.turn(2).expectStatus("completed");
  await page.reload();
  await button(app.turn(1).root, "3 of 3 steps").click();
  await expect(app.turn(1).step("Sign off")).toContainText("done");
  await button(app.turn(1).root, "Diagram").click();
  await app.canvas(1).select("ask");
  await expect(app.canvas(1).panel).toContainText("You said: one");
  await app.canvas(1).openTab("Variables");
  await expect(app.canvas(1).variable("reply")).toHaveText('"You said: one"');
});

test("the diagram follows the run, and pans, zooms and fits", async ({ app }) => {
  await app.run("Tour", "go", "completed");
  const canvas = app.canvas();
  const [first, last] = [canvas.node("prepare"), canvas.node("report")];
  const follow = button(canvas.root, "Follow the active step");
  await expect(last).toBeInViewport({ ratio: 0.99 });
  await expect(first).not.toBeInViewport();

  const before = await box(last);
  await drag(canvas.diagram, 40, 250);
  await expect.poll(async () => Math.round((await box(last)).y - before.y)).toBe(250);
  await expect(follow).toHaveAttribute("aria-pressed", "false");
  await button(canvas.root, "Zoom in").click();
  await expect.poll(async () => (await box(last)).width).toBeGreaterThan(before.width);
  await follow.click();
  await expect(last).toBeInViewport({ ratio: 0.99 });
  await button(canvas.root, "Fit to view").click();
  for (const node of [first, last]) await expect(node).toBeInViewport({ ratio: 0.99 });
});

test("the canvas works by keyboard", async ({ app, page }) => {
  await app.run("Tour", "go", "completed");
  const canvas = app.canvas();
  const opener = button(app.turn().root, "Diagram");
  await opener.press("Enter");
  await expect(canvas.root).toBeFocused();
  const before = await box(canvas.root);
  for (const key of ["Tab", "ArrowLeft"]) await page.keyboard.press(key);
  await expect.poll(async () => (await box(canvas.root)).x).toBeLessThan(before.x);

  for (const key of ["Tab", "Tab", "Tab", "ArrowDown"]) await page.keyboard.press(key);
  await expect(canvas.node("check").getByRole("button").first()).toBeFocused();
  await expect(canvas.node("check")).toBeInViewport();
  await expect(canvas.panel).toContainText("→ false");
  await page.keyboard.press("ArrowLeft");
  await expect(canvas.node("check")).toContainText("2 steps inside");
  await expect(canvas.node("relax")).toHaveCount(0);
  await audit(page, "collapsed");

  await canvas.root.getByRole("tab", { name: "Step log" }).press("ArrowRight");
  await expect(canvas.variable("total")).toHaveText("60");
  await page.keyboard.press("Escape");
  await expect(app.windows).toHaveCount(0);
  await expect(opener).toBeFocused();
});
