// The processes that are deployed, and uploading more.

import { useQuery } from "@tanstack/react-query";
import { PackageOpen, Upload } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-hash-location";
import { api } from "../api/client";
import { packagesQuery, queries, useCatalog } from "../api/queries";
import type { Package } from "../api/schema";
import { packageAddress } from "../pages/addresses";
import { Page } from "../pages/Page";
import { FormDialog, showDialog } from "../ui/Dialog";
import { Await, Empty, Notice } from "../ui/states";
import { Table } from "../ui/Table";
import { countFindings, Health } from "../workspace/Problems";

export function Packages() {
  const { editing } = useCatalog();
  const query = useQuery(packagesQuery);
  const upload = editing && (
    <button type="button" className="button primary" onClick={() => showDialog(<UploadPackage />)}>
      <Upload />
      Upload a package
    </button>
  );
  return (
    <Page title="Deployed processes" actions={upload}>
      <Await query={query}>
        {({ packages }) =>
          packages.length > 0 ? (
            <Processes packages={packages} />
          ) : (
            <Empty icon={PackageOpen} title="No package is deployed">
              <p>A package is a zip of WS-BPEL processes with their WSDL. Each of its services gets a SOAP endpoint.</p>
            </Empty>
          )
        }
      </Await>
    </Page>
  );
}

function Processes({ packages }: { packages: Package[] }) {
  return (
    <Table columns={["Process", "Services", "From", "Check"]}>
      {packages.flatMap(({ name, flows, endpoints, origin, warnings }) =>
        flows.map((flow) => (
          <tr key={flow}>
            <td>
              <Link href={packageAddress(name)} className="row-link">
                {flow}
              </Link>
            </td>
            <td className="muted">
              {endpoints
                .flatMap(({ service, operations }) => (operations.some((it) => it.flow === flow) ? service : []))
                .join(", ")}
            </td>
            <td>
              <span className="tag">{origin}</span>
            </td>
            <td>
              <Health {...countFindings(warnings.flatMap(({ diagnostics }) => diagnostics))} />
            </td>
          </tr>
        )),
      )}
    </Table>
  );
}

function UploadPackage() {
  const [name, setName] = useState("");
  const isTaken = useQuery(packagesQuery).data?.packages.some((known) => known.name === name);

  async function deploy(form: FormData) {
    await api.deployPackage(name, form.get("zip") as Blob, form.has("open"));
    await queries.invalidateQueries({ queryKey: ["flows"] });
    navigate(packageAddress(name));
  }

  return (
    <FormDialog title="Upload a package" verb="Deploy" onSubmit={deploy}>
      <label className="labelled">
        Zip file
        <input
          name="zip"
          type="file"
          accept=".zip"
          required
          onChange={({ target }) =>
            setName(target.files?.[0]?.name.replace(/\.zip$/i, "").replaceAll(/[^\w.-]+/g, "-") ?? "")
          }
        />
      </label>
      <label className="labelled">
        Name
        <input required value={name} onChange={(event) => setName(event.target.value)} />
      </label>
      <label className="check">
        <input name="open" type="checkbox" /> Let anybody call its services, without the token
      </label>
      {isTaken && (
        <Notice tone="warning" text={`This replaces the package \`${name}\`. Its runs go on in their own version.`} />
      )}
    </FormDialog>
  );
}
