// Writes the types of the API from the server's OpenAPI document.

import { readFile, writeFile } from "node:fs/promises";
import { compile } from "json-schema-to-typescript";
import { parse } from "yaml";

const document = await readFile("../crates/weir-server/src/api/openapi.yaml", "utf8");
const { schemas } = parse(document.replaceAll("#/components/schemas/", "#/definitions/"), {
  maxAliasCount: -1,
}).components;
const options = { unreachableDefinitions: true, additionalProperties: false, format: false };
await writeFile(
  "src/api/schema.d.ts",
  await compile({ type: "object", definitions: structuredClone(schemas) }, "Api", options),
);
