import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: ".",
  outputDir: "test-results",
  use: {
    actionTimeout: 10_000,
    launchOptions: { executablePath: process.env.SITEGAUGE_BROWSER },
  },
});
