import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  base: "./",
  plugins: [react()],
  build: {
    outDir: "../crates/weir-server/generated",
    emptyOutDir: true,
    target: "esnext",
    cssTarget: ["chrome135", "firefox135", "safari18.4"],
    license: { fileName: "licenses.md" },
    chunkSizeWarningLimit: 1024,
    rolldownOptions: {
      // The server sends ETags, so names need no hash. Libraries seldom change, which keeps commits small.
      output: {
        entryFileNames: "designer.js",
        chunkFileNames: "[name].js",
        assetFileNames: "[name][extname]",
        codeSplitting: { groups: [{ name: "libraries", test: /node_modules/ }] },
      },
    },
  },
  server: { proxy: { "/api": "http://127.0.0.1:8080" } },
  test: {
    globalSetup: "tests/catalog.ts",
    isolate: false,
    maxWorkers: 2,
    testTimeout: 180_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 15_000 } },
  },
});
