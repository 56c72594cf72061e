// A tour of every screen, for whoever wants to look at each.

import { zipSync } from "fflate";
import { flows } from "../flows";
import { example, type Files } from "../server";
import type { Designer } from "./designer";

export async function project(): Promise<Files> {
  return {
    ...(await flows()),
    "approval.yaml":
      "name: Approval\ndescription: Waits for a manager.\ntriggers: [{type: http, path: /approvals}]\nsteps: [{type: receive, signal: decided}]\n",
    "weir.yaml":
      "connections:\n  erp: {type: http, baseUrl: {file: secrets/erp}}\n  github: {type: webhook, scheme: github, secret: not-a-secret}\n",
    "draft.yaml": "steps:\n  - {type: invoke, service: system.http:Gett}\n",
    "parcel-broadway.flow": await example("broadway/parcel.flow"),
  };
}

export async function uploadLoans(designer: Designer): Promise<void> {
  const names = ["deploy.xml", "loan.bpel", "loans.wsdl", "loans.xsd"];
  const files = await Promise.all(names.map(async (name) => [name, Buffer.from(await example(`loans/${name}`))]));
  const buffer = Buffer.from(zipSync(Object.fromEntries(files)));
  await designer.go("/packages");
  await designer.press("Upload a package");
  await designer.page.getByLabel("Zip file").setInputFiles({ name: "loans.zip", mimeType: "application/zip", buffer });
  await designer.press("Deploy");
  await designer.see("loans:Loan");
}

/** Changes only the amount in the request that Try It has prepared. */
export async function applyFor(designer: Designer, amount: number): Promise<void> {
  const request = designer.page.getByLabel("Request", { exact: true });
  await request.fill((await request.innerText()).replace(/(amount>)[^<]*/, `$1${amount}`));
  await designer.press("Send");
  await designer.see("See the latest run");
}

export async function tour(designer: Designer, look: (screen: string) => Promise<unknown>): Promise<void> {
  const { page, server } = designer;
  await designer.see("Waits for a manager");
  await look("flows");

  await designer.open("customers.yaml");
  await designer.select("list");
  await look("structured");
  await page.keyboard.press("a");
  await look("picker");
  await page.keyboard.press("Escape");

  await designer.open("hiring.yaml");
  await designer.run({ name: "Asha", verification: "failure" }, "Failed");
  await designer.select("Decide");
  await look("states");

  await designer.open("paths.yaml");
  await designer.run({ stock: "local", express: "false" });
  await look("parallel");
  await designer.press("Run");
  await page.locator("dialog").waitFor();
  await look("start");
  await page.keyboard.press("Escape");

  await designer.open("parcel.yaml");
  await designer.menu("Heavy");
  await look("stages");
  await page.keyboard.press("Escape");

  await designer.open("import.yaml");
  await designer.run("{}");
  await designer.select("drained");
  await look("stream");

  await designer.open("draft.yaml");
  await designer.tab("Split");
  await designer.press("1 error");
  await look("code");

  await server.api("POST", "flows/Approval/runs");
  await designer.go(`/run/${(await server.api("POST", "flows/Booking/runs?wait=true", '{"budget": 500}')).id}`);
  await designer.select("pay");
  await designer.tab("Steps");
  await designer.see("Attempts");
  await look("run");

  await uploadLoans(designer);
  await look("package");
  await page.getByRole("button", { name: "Try It" }).first().click();
  await applyFor(designer, 20_000);
  await look("try-it");
  await page.getByRole("link", { name: "See the latest run" }).click();
  await designer.see("Waiting", ".run-controls");
  await look("process");

  await designer.go("/connections");
  await designer.press("Test all");
  await designer.see("Passed in");
  await designer.see("cannot read");
  await look("connections");

  await designer.go("/flows/missing.yaml");
  await designer.see("could not be loaded");
  await look("failed");
  await designer.go("/runs/queued");
  await designer.see("No run fits");
  await page.context().setOffline(true);
  await designer.see("cannot be reached", ".offline");
  await look("empty-offline");
  await page.context().setOffline(false);

  await designer.go("/runs");
  await designer.see("Older");
  await look("runs");
  await designer.go("/overview");
  await designer.see("Latest failures");
  await look("overview");
  await designer.press("Sign out");
  await look("sign-in");
}
