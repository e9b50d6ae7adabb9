import type { Locator } from "@playwright/test";

import { Editor } from "../support/editor";
import { box, button, pressEnter } from "../support/screens";
import { audit, expect, test } from "../support/test";

const PHONE = { width: 390, height: 800 };

/** The selects that are too narrow for what they show. */
function cutSelects(scope: Locator): Promise<string[]> {
  return scope.locator("select:visible").evaluateAll((selects: HTMLSelectElement[]): string[] => {
    const pen = document.createElement("canvas").getContext("2d")!;
    const shown = (select: HTMLSelectElement): string => select.selectedOptions[0]?.text ?? "";
    const isCut = (select: HTMLSelectElement): boolean => {
      const { font, paddingLeft, paddingRight } = getComputedStyle(select);
      pen.font = font;
      return pen.measureText(shown(select)).width > select.clientWidth - parseFloat(paddingLeft) - parseFloat(paddingRight) + 1;
    };
    return selects.filter(isCut).map(shown);
  });
}

test("JSON keeps its characters, and a wide table scrolls", async ({ app, baton, page }) => {
  const json = String.raw`{"path": "C:\\_a_\\*b*", "quote": "\"<i>\""}`;
  const row = (cell: string): string => `|${` ${cell} |`.repeat(12)}`;
  const table = [row("Department"), row("---"), row("Engineering")].join("\n");
  const say = (text: string): object => ({ kind: "SendActivity", activity: `="${text.replaceAll('"', '""')}"` });
  baton.writeFile("wide.yaml", JSON.stringify({ name: "Wide", actions: [say(json), say(table)] }));
  await app.run("Wide", "go", "completed");
  await expect(app.turn().reply.locator("pre")).toHaveText(json);
  expect((await box(app.turn().reply.getByRole("cell").first())).height).toBeLessThan(45);
  const scroller = app.turn().reply.locator(".table-scroll");
  await scroller.press("ArrowRight");
  await expect.poll(() => scroller.evaluate((element: Element): number => element.scrollLeft)).toBeGreaterThan(0);
  await audit(page, "json-and-table");
});

test("a run that says nothing says so", async ({ app, baton }) => {
  baton.writeFile("mute.yaml", "name: Mute\nactions: [{kind: SendActivity, activity: '=\"\"'}]");
  await app.send("EMPTY");
  await expect(app.turn().root).toContainText("The reply was empty.");
  await app.choose("Mute");
  await app.send("go");
  await expect(app.turn(2).root).toContainText("ended without sending a message");
});

test("at 1,100 pixels the canvas opens beside the chat, and outlasts a dialog's Escape", async ({ app, page }) => {
  await page.setViewportSize({ width: 1100, height: 800 });
  await app.run("Doomed", "go", "failed");
  const [composer, canvas] = [await box(app.composer), await box(app.canvas().root)];
  expect(composer.x + composer.width).toBeLessThanOrEqual(canvas.x);
  await audit(page, "canvas-1100");
  await button(app.canvas().root, "Retry").click();
  await expect(page.getByLabel("Go on with")).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(button(app.canvas().root, "Retry")).toBeFocused();
});

test("the focus stays with a chat that is renamed", async ({ app, page }) => {
  await app.send("first");
  await app.turn().expectStatus("completed");
  await button(app.sidebar, "Rename chat").click();
  await page.getByLabel("Chat name").fill("Budget");
  await page.keyboard.press("Enter");
  await expect(app.sidebar.getByRole("link", { name: "Budget" })).toBeFocused();
});

test("the focus stays on Next step", async ({ app: _, page }) => {
  const editor = new Editor(page);
  await editor.open("tour");
  await button(page, "Test run").click();
  await editor.dialog.getByLabel("Go one step at a time").check();
  await button(editor.dialog, "Run").click();
  await pressEnter(button(editor.run, "Next step"));
  for (const step of ["Is it urgent?", "Relax"]) {
    await expect(button(editor.run.locator(".question", { hasText: step }), "Next step")).toBeFocused();
    await page.keyboard.press("Enter");
  }
});

test("the timeline names branches, nests their steps and counts attempts", async ({ app, baton, page }) => {
  baton.writeFile("zero.yaml", "actions: [{kind: SetVariable, id: divide, variable: x, value: =1 / inputs.n}]");
  baton.writeFile(
    "forked.yaml",
    `actions:
  - kind: Parallel
    id: both
    branches:
      - {id: billing, actions: [{kind: SendActivity, id: bill, activity: a}, {kind: SendActivity, id: post, activity: b}]}
      - id: shipping
        actions:
          - kind: InvokeWorkflow
            id: ship
            workflow: zero
            inputs: {n: 0}
            retry: {attempts: 2, delayInMilliseconds: 1}
            onError: [{kind: SendActivity, id: sorry, activity: c}]`,
  );
  await page.goto(`/runs/${await baton.startJob("forked")}`);
  await app.runPage.expectStates({ both: "done" });
  await app.runPage.openTab("Timeline");
  const rows = app.runPage.panel.getByRole("listitem");
  await expect(rows).toHaveText([/^In parallel/, /^billinga/, /^b/, /^shippingRun zero2 attempts/, /^zeroSet x/, /^Set x/, /^On errorc/]);
  const indent = async (name: string): Promise<number> => (await box(rows.getByText(name, { exact: true }))).x;
  expect(await indent("c")).toBeGreaterThan(await indent("Run zero"));
  await audit(page, "timeline-branches");
});

test("a variable to change shows its value, and a wrong name is refused", async ({ app, baton, page }) => {
  await page.goto(`/runs/${await baton.startJob("doomed")}`);
  await button(page, "Retry").click();
  const dialog = page.getByRole("dialog");
  await button(dialog, "Change a variable").click();
  await expect(dialog).toContainText("With a value at this step: Local.zero");
  await dialog.getByLabel("Variable", { exact: true }).fill("Local.zeor");
  await dialog.getByLabel("New value").fill("4");
  await button(dialog, "Rerun").click();
  await expect(dialog.getByRole("alert")).toContainText("no variable Local.zeor");
  await dialog.getByLabel("Variable", { exact: true }).fill("Local.zero");
  await expect(dialog).toContainText("At this step it was 0");
  await audit(page, "change-a-variable");
  await button(dialog, "Rerun").click();
  await app.runPage.expectStates({ never: "done" });
});

test.describe("on a phone", () => {
  test.use({ viewport: PHONE, hasTouch: true, isMobile: true });

  test("no select is cut", async ({ app, page }) => {
    await expect(app.composer.getByLabel("Model")).toBeVisible();
    expect(await cutSelects(app.composer)).toEqual([]);
    await audit(page, "phone-composer");
    await button(page, "Menu").click();
    await app.openLibrary();
    await button(app.entry("Doomed"), "Run in chat").scrollIntoViewIfNeeded();
    expect(await page.locator(".library-list").evaluate((list: Element): number => list.scrollWidth - list.clientWidth)).toBe(0);
    await button(app.entry("Echo"), "Edit").click();
    await button(page, "Add a field").click();
    expect(await cutSelects(page.locator(".agent-form"))).toEqual([]);
    await audit(page, "phone-agent");
    await page.goto("/runs?status=waiting");
    await expect(page.getByLabel("Status")).toHaveValue("waiting");
    expect(await cutSelects(page.getByRole("main"))).toEqual([]);
  });

  test("two fingers zoom the diagram, and its buttons cover no step", async ({ app, baton, context, page }) => {
    await page.goto(`/runs/${await baton.startJob("tour")}`);
    await app.runPage.expectStates({ report: "done" });
    const pane = await box(page.locator(".diagram-pane"));
    expect((await box(button(page, "Zoom in"))).y).toBeGreaterThanOrEqual(pane.y + pane.height);
    await audit(page, "phone-run");

    const before = await box(app.runPage.node("report"));
    const screen = await context.newCDPSession(page);
    const fingers = (apart: number) => [-1, 1].map((side, id) => ({ id, x: 195 + side * apart, y: pane.y + pane.height / 2 }));
    await screen.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: fingers(40) });
    await screen.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: fingers(80) });
    await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await expect.poll(async () => (await box(app.runPage.node("report"))).width / before.width).toBeCloseTo(2, 1);
  });

  test("one finger pans from a step too", async ({ app, baton, context, page }) => {
    await page.goto(`/runs/${await baton.startJob("tour")}`);
    await app.runPage.expectStates({ report: "done" });
    await expect(app.runPage.node("report")).toBeInViewport({ ratio: 0.99 });
    const { x, y } = await box(app.runPage.node("report"));
    const screen = await context.newCDPSession(page);
    await screen.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x: x + 20, y: y + 10 }] });
    await screen.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [{ x: x + 20, y: y - 50 }] });
    await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await expect.poll(async () => Math.round(y - (await box(app.runPage.node("report"))).y)).toBe(60);
  });
});
