// How things are found on the screen. Tests say what the user does, and hold few selectors.
import { expect, type Locator, type Page } from "@playwright/test";

export const button = (scope: Page | Locator, name: string) =>
  scope.getByRole("button", { name, exact: true });

export async function box(element: Locator) {
  const found = await element.boundingBox();
  if (!found) throw new Error(`${element} is not visible`);
  return found;
}

/** Unlike a click, `press` does not wait until a control is shown and enabled. */
export async function pressEnter(control: Locator): Promise<void> {
  await expect(control).toBeVisible();
  await expect(control).toBeEnabled();
  await control.press("Enter");
}

/** Presses a little way inside the element's top left corner. */
export async function drag(element: Locator, right: number, down: number) {
  const { x, y } = await box(element);
  const { mouse } = element.page();
  await mouse.move(x + 5, y + 5);
  await mouse.down();
  await mouse.move(x + 5 + right, y + 5 + down, { steps: 4 });
  await mouse.up();
}

/** Clicks twice on one spot, at a person's pace: the page changes between the two. */
export async function clickTwice(element: Locator): Promise<void> {
  await element.hover();
  const { mouse } = element.page();
  // A slow machine must not make two separate clicks of them, so the page's clock stands still.
  await element.page().evaluate((): void => {
    const [real, time] = [Date.now, Date.now()];
    Date.now = (): number => time;
    window.addEventListener("thaw", (): void => void (Date.now = real), { once: true });
  });
  await mouse.down();
  await mouse.up();
  await element.page().waitForTimeout(400);
  await mouse.down();
  await mouse.up();
  await element.page().evaluate((): boolean => window.dispatchEvent(new Event("thaw")));
}

export class Canvas {
  constructor(readonly root: Locator) {}

  get diagram() {
    return this.root.getByRole("group", { name: "Diagram" });
  }
  get panel() {
    return this.root.getByRole("tabpanel");
  }
  get question() {
    return this.root.locator(".question:visible");
  }
  get slider() {
    return this.root.getByRole("slider");
  }
  get tally() {
    return this.root.locator(".tally");
  }
  node(id: string) {
    return this.root.locator(`[data-action-id="${id}"]`);
  }
  variable(name: string) {
    return this.panel.locator(`.tree-name:text-is("${name}") + .tree-value`);
  }
  async openTab(name: string) {
    await this.root.getByRole("tab", { name }).click();
  }
  async select(id: string) {
    await button(this.root, "Fit to view").click();
    await this.node(id).click();
  }
  async expectStates(states: Record<string, string>) {
    for (const [id, state] of Object.entries(states)) {
      await expect(this.node(id), id).toHaveAttribute("data-state", state);
    }
  }
}

export class Turn {
  constructor(readonly root: Locator) {}

  get reply() {
    return this.root.locator(".reply");
  }
  get question() {
    return this.root.locator(".question:visible");
  }
  get tally() {
    return this.root.locator(".tally");
  }
  step(label: string) {
    return this.root
      .getByRole("list", { name: "Steps" })
      .getByRole("listitem")
      .filter({ hasText: label });
  }
  async expectStatus(status: string) {
    await expect(this.root).toHaveAttribute("data-run-status", status);
  }
}

export class App {
  constructor(readonly page: Page) {}

  get sidebar() {
    return this.page.getByRole("navigation", { name: "Main" });
  }
  /** By its address, as a chat has the same name until its title arrives. */
  get newChat(): Locator {
    return this.sidebar.getByRole("link", { name: "New chat" }).and(this.page.locator('[href="/"]'));
  }
  get composer() {
    return this.page.locator(".composer");
  }
  get messageBox() {
    return this.composer.getByRole("textbox");
  }
  get library() {
    return this.page.getByRole("dialog", { name: "Agents & Workflows" });
  }
  get turns() {
    return this.page.getByRole("article");
  }
  get windows() {
    return this.page.getByRole("dialog", { name: "Run canvas" });
  }
  get runRows() {
    return this.page.locator(".run-row");
  }
  /** The canvas of `/runs/{id}`. */
  get runPage() {
    return new Canvas(this.page.getByRole("main"));
  }
  /** Turns are counted from 1. */
  turn(number = 1) {
    return new Turn(this.turns.nth(number - 1));
  }
  canvas(turn = 1) {
    return new Canvas(this.page.getByRole("dialog", { name: new RegExp(`turn ${turn}$`) }));
  }
  entry(name: string) {
    return this.library
      .getByRole("listitem")
      .filter({ has: this.page.getByText(name, { exact: true }) });
  }
  async openLibrary() {
    await button(this.sidebar, "Agents & Workflows").click();
  }
  async choose(workflow: string) {
    await this.openLibrary();
    await button(this.entry(workflow), "Run in chat").click();
    await expect(button(this.composer, workflow)).toBeVisible();
  }
  async send(text: string) {
    await this.messageBox.fill(text);
    await expect(button(this.composer, "Send")).toBeEnabled();
    await this.messageBox.press("Enter");
  }
  /** Starts a chat with a workflow, and waits for its run to reach `status`. */
  async run(workflow: string, message: string, status: string) {
    await this.choose(workflow);
    await this.send(message);
    await this.turn().expectStatus(status);
  }
}
