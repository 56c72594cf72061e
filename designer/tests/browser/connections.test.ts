import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { start, useBrowser } from "./designer";

useBrowser();

async function settings(): Promise<string> {
  const partner = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
  await once(partner, "listening");
  onTestFinished(() => void partner.close());
  return `connections:
  erp: {type: http, baseUrl: "http://127.0.0.1:${partner.address().port}"}
  crm: {type: http, baseUrl: {file: nowhere}}
  post: {type: smtp, host: {file: nowhere}}
`;
}

test("each connection can be tested, and shows what has come of that", async () => {
  const designer = await start({ "weir.yaml": await settings() });
  const row = (name: string) => designer.page.getByRole("row", { name: new RegExp(`^${name}`) });
  await designer.page.getByRole("link", { name: "Connections" }).click();
  await designer.press("Test erp");
  await row("erp").getByText("answered 200").waitFor();
  expect(await row("crm").innerText()).toContain("Not tested");
  await designer.press("Test all");
  await row("crm").getByText("cannot read nowhere").waitFor();
});

test("a step offers the connections of its type", async () => {
  const flow = "steps:\n  - {name: ask, type: invoke, service: system.http:Get, input: {url: /}}\n";
  const designer = await start({ "weir.yaml": await settings(), "flow.yaml": flow });
  await designer.open("flow.yaml");
  await designer.select("ask");
  const choice = designer.page.getByRole("combobox", { name: "connection", exact: true });
  await choice.selectOption("crm");
  expect(await choice.locator("option").allInnerTexts()).toEqual(["None", "erp", "crm"]);
  expect(await designer.save()).toContain("{url: /, connection: crm}");
});
