// Where each screen is. Addresses are in the page's fragment, so the server has only one page to serve.

export function editorAddress(file: string, run?: string): string {
  return `/flows/${encodeURIComponent(encodeURIComponent(file))}${run ? `/${run}` : ""}`;
}

export function packageAddress(name: string): string {
  return `/packages/${name}`;
}

export function runAddress(run: string): string {
  return `/run/${run}`;
}

export function runsAddress(status = "any", flow?: string): string {
  return `/runs/${status}${flow ? `/${encodeURIComponent(encodeURIComponent(flow))}` : ""}`;
}

/** The router has decoded an address once already, which is why names are encoded twice. */
export function nameIn(segment: string): string {
  return decodeURIComponent(segment);
}
