import { box, button, drag } from "../support/screens";
import { audit, expect, test } from "../support/test";

test("the window opens clear of the reply and the composer", async ({ app }) => {
  await app.run("Tour", "go", "completed");
  const { x: edge } = await box(app.canvas().root);
  for (const element of [app.turn().root, app.composer]) {
    const { x, width } = await box(element);
    expect(x + width).toBeLessThanOrEqual(edge);
  }
});

test("it moves and resizes, and closing keeps everything", async ({ app }) => {
  await app.run("Tour", "go", "completed");
  const canvas = app.canvas();
  const before = await box(canvas.root);
  await drag(button(canvas.root, "Resize window"), -100, -120);
  await drag(button(canvas.root, "Move window"), 60, 40);
  const after = {
    x: before.x + 60,
    y: before.y + 40,
    width: before.width - 100,
    height: before.height - 120,
  };
  await expect.poll(() => box(canvas.root)).toEqual(after);
  const { height } = await box(canvas.diagram);
  await drag(button(canvas.root, "Resize graph and log"), 0, 80);
  await expect.poll(async () => Math.round((await box(canvas.diagram)).height - height)).toBe(80);
  await canvas.select("check");

  await button(canvas.root, "Close canvas").click();
  await expect(app.windows).toHaveCount(0);
  await button(app.turn().root, "Diagram").click();
  await expect.poll(() => box(canvas.root)).toEqual(after);
  await expect(canvas.panel).toContainText("Is it urgent?");
});

test("closing it leaves the run alone, and the next question reopens it", async ({ app }) => {
  await app.run("Survey", "go", "waiting");
  await button(app.canvas().root, "Close canvas").click();
  await expect(app.windows).toHaveCount(0);
  await button(app.turn().question, "Small").click();
  await expect(app.canvas().question).toContainText("Which city?");
});

test("each run has a window, three show at most, and all share one stream", async ({
  app,
  page,
}) => {
  await page.addInitScript(() => {
    const sources: EventSource[] = [];
    window.EventSource = class extends EventSource {
      constructor(address: string | URL) {
        super(address);
        sources.push(this);
      }
    };
    Object.assign(window, {
      openStreams: () => sources.filter((source) => source.readyState !== source.CLOSED).length,
    });
  });
  await page.reload();
  await app.choose("Relay");
  for (const turn of [1, 2, 3, 4]) {
    await app.send(`turn ${turn}`);
    await app.turn(turn).expectStatus("completed");
  }
  await expect(app.windows).toHaveCount(3);
  await expect(app.canvas(1).root).toHaveCount(0);
  expect(await page.evaluate("openStreams()")).toBe(1);
  await audit(page, "three-windows");

  await button(app.turn(1).root, "Diagram").click();
  await expect(app.canvas(1).root).toBeVisible();
  await expect(app.canvas(2).root).toHaveCount(0);
});
