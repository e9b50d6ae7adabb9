import { Editor } from "../support/editor";
import { button, pressEnter } from "../support/screens";
import { audit, expect, test } from "../support/test";

const COOLING = `name: Cooling off
actions:
  - {kind: SendActivity, id: before, activity: Your order is noted.}
  - {kind: Wait, id: nap, duration: =System.LastMessageText, displayName: Cool off}
  - {kind: SendActivity, id: after, activity: It is on its way.}
`;

test.beforeEach(async ({ app, baton }): Promise<void> => {
  baton.writeFile("cooling.yaml", COOLING);
  await app.page.reload();
});

test("a chat and its canvas say until when a run waits, and it can be stopped", async ({ app, context, page }) => {
  await app.run("Cooling off", "20 min", "running");
  const turn = app.turn();
  await expect(turn.reply).toContainText(/Waiting until .*\d:\d\d/);
  await expect(turn.step("Cool off")).toContainText("waits until");
  await expect(app.canvas().node("nap")).toContainText("waits until");
  await expect(turn.root.getByRole("img", { name: "Working" })).toHaveCount(0);
  await expect(app.messageBox).toHaveAttribute("placeholder", /is waiting/);
  await audit(page, "wait");

  const second = await context.newPage();
  await second.setViewportSize({ width: 390, height: 760 });
  await second.goto(page.url());
  await expect(second.locator(".turn .wait-note")).toBeVisible();
  await audit(second, "wait-narrow");

  await page.reload();
  await expect(turn.reply).toContainText("Waiting until");
  await pressEnter(button(app.composer, "Stop"));
  await turn.expectStatus("cancelled");
  await expect(second.locator(".wait-note")).toHaveCount(0);

  await app.send("1s");
  await expect(app.turns.last()).toContainText("It is on its way.");
  await expect(page.locator(".wait-note")).toHaveCount(0);
});

test("a wait is added in the editor, and a test run skips it", async ({ page }) => {
  const editor = new Editor(page);
  await editor.open("cooling");
  await editor.add("at the start", "Goes on after a length of time");
  await editor.field("For").fill("soon");
  await expect(editor.form).toContainText("must be a length of time");
  await audit(page, "wait-form");
  await editor.field("For").fill("3 days");
  await expect(editor.card("wait")).toContainText("Wait 3 days");
  await button(page, "Test run").click();
  await button(editor.dialog, "Run").click();
  await expect(editor.node("wait")).toContainText("waits until");
  await audit(page, "wait-test-run");
  await pressEnter(button(editor.run, "Skip the wait"));
  await expect(editor.node("wait")).toHaveAttribute("data-state", "done");
});

test("a loop that would pass the step limit is noted, and the form raises the limit", async ({ baton, page }) => {
  await baton.restartWith({ WORKFLOW_MAX_ITERATIONS: "" });
  baton.writeFile(
    "long.yaml",
    "actions:\n  - kind: Foreach\n    source: =Sequence(150)\n    actions:\n      - {kind: SetVariable, variable: n, value: =item}\n",
  );
  const editor = new Editor(page);
  await editor.open("long");
  await expect(page.getByText("takes at least 151 steps")).toBeVisible();
  await audit(page, "step-limit");
  await editor.field("Most steps").fill("200");
  await expect(editor.yaml).toContainText("maxSteps: 200");
  await expect(page.getByText("takes at least")).toHaveCount(0);
});
