import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: { alias: { "@weir/guard": fileURLToPath(new URL("./mod.ts", import.meta.url)) } },
  test: {
    include: ["test/**/*.test.ts", "browser-test/**/*.test.ts"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
