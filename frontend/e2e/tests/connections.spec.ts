import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

import type { Locator, Page } from "@playwright/test";

import { Editor } from "../support/editor";
import { button, clickTwice, pressEnter } from "../support/screens";
import { audit, expect, loseAnswer, test } from "../support/test";

async function openConnections(page: Page): Promise<Locator> {
  await page.goto("/");
  await button(page.getByRole("navigation"), "Settings").click();
  await page.getByRole("tab", { name: "Connections" }).click();
  return page.getByRole("tabpanel", { name: "Connections" });
}

async function fillIn(page: Page, address: string): Promise<Locator> {
  await pressEnter(button(page, "Add a connection"));
  const form = page.getByRole("dialog", { name: "Add a connection" });
  await expect(form.getByLabel("Name", { exact: true })).toBeFocused();
  // The kind of credential and the header's name stay as they are.
  for (const text of ["billing", address, "", ""]) {
    await page.keyboard.type(text);
    await page.keyboard.press("Tab");
  }
  await page.keyboard.type("Bearer hush-hush");
  return form;
}

test("a connection is added, picked in a step, and used in a test run", async ({ app, baton }) => {
  const { page } = app;
  const service = createServer((request, response) => response.end(`${request.url} ${request.headers.authorization}`));
  await once(service.listen(0, "127.0.0.1").unref(), "listening");
  const pair = `127.0.0.1:${(service.address() as AddressInfo).port}`;
  await baton.restartWith({ WORKFLOW_HTTP_ACTIONS_ENABLED: "true", WORKFLOW_HTTP_PRIVATE_HOSTS: pair });
  baton.writeFile(
    "orders.yaml",
    "actions:\n  - kind: HttpRequestAction\n    id: call\n    url: /orders\n    response: Local.got\n" +
      "  - kind: SendActivity\n    activity: =Local.got\n",
  );
  const list = await openConnections(page);
  await expect(list).toContainText("No connections");
  const form = await fillIn(page, `http://${pair}/v1`);
  await clickTwice(button(form, "Save"));
  await expect(list.getByRole("listitem")).toHaveCount(1);
  await expect(list).not.toContainText("No step can use it");

  const editor = new Editor(page);
  await editor.open("orders");
  await editor.card("call").click();
  await editor.field("Connection").selectOption("billing");
  await expect(editor.yaml).toContainText("name: billing");
  await audit(page, "connection-step");
  await button(page, "Test run").click();
  await button(editor.dialog, "Run").click();
  await expect(editor.run).toContainText("/v1/orders ***");
  service.close();
});

test("refusals are explained, and two tabs keep in step", async ({ app, context }) => {
  const { page } = app;
  const other = await context.newPage();
  const [list, otherList] = [await openConnections(page), await openConnections(other)];
  const form = await fillIn(page, "api.example.com");
  await page.keyboard.press("Enter");
  await expect(form.getByRole("alert")).toContainText("must start with https://");
  await form.getByLabel("Address").fill("https://api.example.com/v1");
  await loseAnswer(page, "**/api/connections");
  await pressEnter(button(form, "Save"));
  await expect(otherList.getByRole("listitem")).toContainText("billing");
  await expect(form.getByRole("alert")).toBeVisible();
  await pressEnter(button(form, "Save"));
  await expect(form).toBeHidden();
  await expect(list.getByRole("listitem")).toContainText("WORKFLOW_HTTP_ACTIONS_ENABLED");
  await audit(page, "connections");

  const edit = async (tab: Page, within: Locator): Promise<Locator> => {
    await pressEnter(button(within, "Edit"));
    return tab.getByRole("dialog", { name: "Edit “billing”" });
  };
  const [first, stale] = [await edit(page, list), await edit(other, otherList)];
  await first.getByLabel("Credential").selectOption("oauth2");
  await first.getByLabel("Token address").fill("https://login.example.com/token");
  await first.getByLabel("Client id").fill("baton");
  await pressEnter(button(first, "Save"));
  await expect(first.getByRole("alert")).toContainText("enter it again");
  await audit(page, "connection-form");
  await page.setViewportSize({ width: 390, height: 760 });
  await audit(page, "connection-form-narrow");
  await first.getByLabel("Client secret").fill("another-secret");
  await page.keyboard.press("Enter");
  await expect(list.getByRole("listitem")).toContainText("OAuth 2");
  await expect(button(list, "Edit")).toBeFocused();
  await audit(page, "connections-narrow");
  await stale.getByLabel("Header value").fill("Bearer newer");
  await pressEnter(button(stale, "Save"));
  await expect(stale.getByRole("alert")).toContainText("changed this connection meanwhile");

  await openConnections(other);
  await button(otherList, "Delete").click();
  await pressEnter(button(other.getByRole("dialog", { name: "Delete this connection?" }), "Delete"));
  await expect(list).toContainText("No connections");
});
