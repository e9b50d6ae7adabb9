// Weighs the chat page, and times the canvas in a long run. See docs/figures.md for how to run it.
import { expect, test } from "./support/test";

test("the weight of the chat page", async ({ app, page }) => {
  await expect(app.messageBox).toBeVisible();
  const loaded = await page.evaluate((): [string, number][] =>
    performance
      .getEntries()
      .filter((entry) => entry instanceof PerformanceResourceTiming)
      .map((entry) => [entry.name, entry.encodedBodySize]),
  );
  expect(loaded.filter(([address]) => address.includes("editor"))).toEqual([]);
  const bytes = loaded.reduce((sum, [, size]) => sum + size, 0);
  console.log(`chat page: ${Math.round(bytes / 1000)} KB in ${loaded.length} requests`);
});

test("a run of 10,000 steps", async ({ app, page }) => {
  await app.choose("Marathon");
  await page.evaluate((): void => {
    const frame = (start: number) => (end: number): void => {
      performance.measure("frame", { start, end: Math.max(start, end) });
      requestAnimationFrame(frame(end));
    };
    requestAnimationFrame(frame(performance.now()));
  });
  const start = Date.now();
  await app.send("go");
  await expect(app.canvas().node("each")).toContainText("5000/5000");
  await expect(app.turn().reply).toContainText("Line 5000");
  const took = Date.now() - start;
  const longest = await page.evaluate((): number =>
    Math.max(...performance.getEntriesByName("frame").map(({ duration }) => duration)),
  );
  console.log(`10,000 steps: drawn in ${took} ms, longest frame ${Math.round(longest)} ms`);
});
