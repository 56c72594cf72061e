import { expect, test } from "vitest";
import { start, useBrowser } from "./designer";
import { applyFor, uploadLoans } from "./screens";

useBrowser();

test("a package with links is uploaded, called through Try It, and seen to take its path", async () => {
  const designer = await start({});
  const { page } = designer;
  await uploadLoans(designer);
  await page.getByRole("link", { name: "Packages" }).click();
  await page.getByRole("link", { name: "loans:Loan" }).click();
  await designer.press("WSDL");
  await designer.see("definitions", "dialog");
  await designer.press("Close");

  await page
    .getByRole("row", { name: /^apply/ })
    .getByRole("button", { name: "Try It" })
    .click();
  await applyFor(designer, 2500);
  await designer.see("approved", "[aria-label=Response]");
  await page.getByRole("link", { name: "See the latest run" }).click();
  await designer.box("Approve", "[data-status=succeeded]").waitFor();
  await designer.box("Refer", "[data-status=skipped]").waitFor();
});

test("an uploaded package converts to flows that can be edited, and answers as they then say", async () => {
  const designer = await start({});
  const { page } = designer;
  await uploadLoans(designer);
  await designer.press("Convert to editable flows");
  await designer.press("Convert");
  await designer.see("packages/loans/loan.yaml");
  const text = await designer.server.read("packages/loans/loan.yaml");
  await designer.open("packages/loans/loan.yaml");
  await designer.tab("Code");
  await page.getByLabel("Source").press("Control+a");
  await page.keyboard.insertText(text.replace("'approved'", "'granted'"));
  await designer.press("Run");
  await applyFor(designer, 2500);
  await designer.see("granted", "[aria-label=Response]");
});

test("a file that is no zip is refused with the reason", async () => {
  const designer = await start({});
  await designer.go("/packages");
  await designer.press("Upload a package");
  await designer.page
    .getByLabel("Zip file")
    .setInputFiles({ name: "a.zip", mimeType: "application/zip", buffer: Buffer.from("text") });
  await designer.press("Deploy");
  await designer.see("not a zip file", "dialog");
  expect((await designer.server.api("GET", "packages")).packages).toEqual([]);
});
