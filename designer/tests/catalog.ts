// Gives every test the engine's own declarations.

import type { TestProject } from "vitest/node";
import { serve } from "./server";

export default async function setUp(project: TestProject) {
  const server = await serve();
  project.provide("catalog", await server.api("GET", "catalog").finally(server.stop));
}
