// Times the editor on large workflows. See docs/figures.md for how to run it.
import type { Page } from "@playwright/test";

import { Editor } from "./support/editor";
import { expect, test } from "./support/test";

/** Five steps to a group: an assignment, and a loop around a choice of two messages. */
function workflow(steps: number): string {
  const group = (n: number): string => `  # Part ${n}
  - kind: SetVariable
    id: set_${n}
    displayName: Count ${n}
    variable: Local.total
    value: =Local.total + ${n}
  - kind: Foreach
    id: each_${n}
    source: =[1, 2, 3]
    actions:
      - kind: If
        id: if_${n}
        condition: =Local.item > Local.total
        then:
          - kind: SendActivity
            id: more_${n}
            activity: Item {Local.item} is more
        else:
          - kind: SendActivity
            id: less_${n}
            activity: Item {Local.item} is less
`;
  return `name: Large\nactions:\n${Array.from({ length: steps / 5 }, (_, n) => group(n)).join("")}`;
}

/** Marks the first frame with a diagram, and times each key until the frame after it is painted. */
function instrument(): void {
  const afterPaint = (then: () => void): void => void requestAnimationFrame(() => setTimeout(then));
  const observer = new MutationObserver(() => {
    if (!document.querySelector(".node") || !document.querySelector(".cm-line")) return;
    observer.disconnect();
    afterPaint(() => performance.measure("open"));
  });
  observer.observe(document, { childList: true, subtree: true });
  let start = 0;
  addEventListener("keydown", (event) => (start = event.timeStamp), true);
  addEventListener("input", () => afterPaint(() => performance.measure("key", { start })), true);
}

const times = (page: Page, name: string): Promise<number[]> =>
  page.evaluate((name) => performance.getEntriesByName(name).map(({ duration }) => duration), name);

function summary(samples: number[]): string {
  const sorted = samples.map(Math.round).sort((a, b) => a - b);
  const at = (share: number): number | undefined => sorted[Math.floor((sorted.length - 1) * share)];
  return `median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms, worst ${at(1)} ms`;
}

for (const steps of [200, 1000]) {
  test(`${steps} steps`, async ({ app: _, baton, page }) => {
    baton.writeFile("large.yaml", workflow(steps));
    await page.addInitScript(instrument);
    const [editor, opens]: [Editor, number[]] = [new Editor(page), []];
    for (let round = 0; round < 7; round++) {
      await editor.open("large");
      await expect.poll(() => times(page, "open")).toHaveLength(1);
      opens.push(...(await times(page, "open")));
    }
    console.log(`${steps} steps, open: ${summary(opens)}; first ${Math.round(opens[0] ?? 0)} ms`);

    await editor.card("set_0").click();
    const places = {
      "text field": editor.field("Display name"),
      "formula field": editor.field("Value"),
      YAML: editor.yaml.getByText("displayName: Count 0"),
    };
    for (const [name, place] of Object.entries(places)) {
      await place.click();
      await page.keyboard.press("End");
      await page.evaluate(() => performance.clearMeasures("key"));
      await page.keyboard.type(" + 1 + 22 + 333 + 4444 + 55555", { delay: 120 });
      console.log(`${steps} steps, key in ${name}: ${summary(await times(page, "key"))}`);
    }
    await expect(editor.node("set_0")).toContainText("55555");
  });
}
