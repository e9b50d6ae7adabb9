import type { Page } from "@playwright/test";

export const PASSWORD = "correct horse battery";

/** Makes the first admin, and signs the page in. */
export async function becomeAdmin(page: Page): Promise<void> {
  const account = { email: "admin@example.com", password: PASSWORD };
  await page.goto("/healthz");
  await page.request.post("/api/users", { data: { ...account, name: "First Admin", role: "admin" } });
  await page.request.post("/api/session", { data: account });
  await page.goto("/");
}
