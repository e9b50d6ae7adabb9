import { defineConfig } from "@playwright/test";

// `cargo xtask e2e` builds the binary, finds the browser and runs this.
export default defineConfig({
  testDir: ".",
  testMatch: process.env.BATON_BENCHMARK ? "*-benchmark.ts" : "tests/*.spec.ts",
  fullyParallel: true,
  workers: 2,
  forbidOnly: true,
  timeout: 90_000,
  expect: { timeout: 15_000 },
  reporter: "list",
  use: {
    viewport: { width: 1440, height: 900 },
    actionTimeout: 15_000,
    contextOptions: { reducedMotion: "reduce" },
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: process.env.BATON_CHROMIUM,
      args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
    },
  },
});
