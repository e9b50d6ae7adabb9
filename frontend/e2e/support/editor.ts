// How things are found in the editor.
import { expect, type Locator, type Page } from "@playwright/test";

import { box, button } from "./screens";

export class Editor {
  constructor(readonly page: Page) {}

  get form(): Locator {
    return this.page.getByRole("region", { name: "Form" });
  }
  get yaml(): Locator {
    return this.page.getByRole("textbox", { name: "YAML" });
  }
  get run(): Locator {
    return this.page.getByRole("region", { name: "Test run" });
  }
  get dialog(): Locator {
    return this.page.getByRole("dialog");
  }
  get status(): Locator {
    return this.page.locator(".editor-status");
  }
  node(id: string): Locator {
    return this.page.locator(`[data-action-id="${id}"]`);
  }
  card(id: string): Locator {
    return this.node(id).locator(".node-card");
  }
  field(label: string): Locator {
    return this.form.getByLabel(label, { exact: true });
  }
  gap(where: string): Locator {
    return button(this.page, `Add a step ${where}`);
  }
  async open(id: string): Promise<void> {
    await this.page.goto(`/edit/${id}`);
    await expect(this.yaml).toBeVisible();
  }
  async add(where: string, title: string): Promise<void> {
    await this.gap(where).click();
    await this.dialog.getByRole("option").filter({ hasText: title }).first().click();
  }
  /** Picks from the list of data that is open. */
  async pick(data: string): Promise<void> {
    const title = this.page.locator(".node-label").getByText(data, { exact: true });
    await this.dialog.getByRole("option").filter({ has: title }).click();
  }
  async insert(label: string, data: string): Promise<void> {
    await button(this.form, `Insert data in ${label}`).click();
    await this.pick(data);
    await expect(this.field(label)).toBeFocused();
  }
  /** Fills in the first row of a condition that is still blank. */
  async check(data: string, comparison: string, typed?: string): Promise<void> {
    await button(this.form, "Choose what to check").first().click();
    await this.pick(data);
    const row = this.form.locator(".check-row:focus-within");
    await row.getByLabel("Comparison").selectOption({ label: comparison });
    if (typed) await row.getByLabel("Compared with").fill(typed);
  }
  /** The field, once it shows the file's own text. */
  async formula(label: string): Promise<Locator> {
    await button(this.form, `Edit ${label} as a formula`).click();
    return this.form.getByRole("textbox", { name: label, exact: true });
  }
  async drag(id: string, where: string): Promise<void> {
    await this.card(id).hover();
    await this.page.mouse.down();
    const { x, y } = await box(this.gap(where));
    await this.page.mouse.move(x + 8, y + 8, { steps: 5 });
    await this.page.mouse.up();
  }
  async save(): Promise<void> {
    await this.page.keyboard.press("Control+s");
    await expect(this.status).toHaveText("Saved");
  }
  /** Pairs of cards that cover each other. */
  overlaps(): Promise<number> {
    return this.page.locator(".node").evaluateAll((nodes: Element[]): number => {
      const boxes = nodes.map((node) => node.getBoundingClientRect());
      const meet = (a: DOMRect, b: DOMRect): boolean =>
        a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
      return boxes.flatMap((a, index) => boxes.slice(0, index).filter((b) => meet(a, b))).length;
    });
  }
}
