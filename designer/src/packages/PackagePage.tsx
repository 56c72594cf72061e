// One package: its processes, and the services through which they are called.

import { useQuery } from "@tanstack/react-query";
import { ArrowRightLeft, FileCode, Play, Trash2 } from "lucide-react";
import { Link } from "wouter";
import { navigate } from "wouter/use-hash-location";
import { api } from "../api/client";
import { queries, REFRESH, useCatalog, useFlows } from "../api/queries";
import type { Endpoint, Package } from "../api/schema";
import { editorAddress, runsAddress } from "../pages/addresses";
import { Page } from "../pages/Page";
import { FormDialog, showDialog } from "../ui/Dialog";
import { Await, Notice } from "../ui/states";
import { Table } from "../ui/Table";
import { messageOf } from "../workspace/Problems";
import { TryIt, Wsdl } from "./dialogs";

export function PackagePage({ name }: { name: string }) {
  const { editing } = useCatalog();
  const query = useQuery({
    queryKey: ["flows", "package", name],
    queryFn: () => api.package(name),
    refetchInterval: REFRESH,
  });
  const actions = editing && query.data?.origin === "upload" && (
    <>
      <button type="button" className="button" onClick={() => showDialog(<Convert name={name} />)}>
        <ArrowRightLeft />
        Convert to editable flows
      </button>
      <button type="button" className="button" onClick={() => showDialog(<Remove name={name} />)}>
        <Trash2 />
        Remove
      </button>
    </>
  );
  return (
    <Page title={name} actions={actions}>
      <Await query={query}>{(found) => <Information found={found} />}</Await>
    </Page>
  );
}

function Information({ found }: { found: Package }) {
  const flows = useFlows().filter(({ id }) => found.flows.includes(id));
  return (
    <>
      <p className="hint">
        {found.origin === "upload" ? "Uploaded, and kept in the store" : "In the project's folder"} · version{" "}
        <span className="mono">{found.version}</span>
      </p>
      {found.warnings.flatMap(({ file, diagnostics }) =>
        diagnostics.map((warning) => (
          <Notice
            key={`${file} ${warning.span.start} ${warning.message}`}
            tone="warning"
            text={`${file}, line ${warning.line}: ${messageOf(warning)}`}
          />
        )),
      )}
      <Table columns={["Process", "File", ""]}>
        {flows.map(({ id, file }) => (
          <tr key={id}>
            <td>
              <Link href={editorAddress(file)} className="row-link">
                {id}
              </Link>
            </td>
            <td className="mono muted">{file}</td>
            <td className="row-actions">
              <Link href={runsAddress("any", id)} className="button small quiet" aria-label={`Runs of ${id}`}>
                Runs
              </Link>
            </td>
          </tr>
        ))}
      </Table>
      {found.endpoints.map((endpoint) => (
        <Service key={endpoint.service} name={found.name} endpoint={endpoint} />
      ))}
    </>
  );
}

function Service({ name, endpoint }: { name: string; endpoint: Endpoint }) {
  const { service, url, operations } = endpoint;
  return (
    <section>
      <header>
        <h2>{service}</h2>
        <span className="mono muted grow">{url}</span>
        <button type="button" className="button small" onClick={() => showDialog(<Wsdl endpoint={endpoint} />)}>
          <FileCode />
          WSDL
        </button>
      </header>
      <Table columns={["Operation", "Kind", ""]}>
        {operations.map((operation) => (
          <tr key={operation.name}>
            <td>
              <b>{operation.name}</b>
            </td>
            <td>
              <span className="tag">{operation.oneWay ? "one-way" : "request and response"}</span>
              {operation.starts && <span className="tag">starts a run</span>}
              {operation.open && <span className="tag">needs no token</span>}
            </td>
            <td className="row-actions">
              <button
                type="button"
                className="button small primary"
                onClick={() => showDialog(<TryIt name={name} service={service} operation={operation} />)}
              >
                <Play />
                Try It
              </button>
            </td>
          </tr>
        ))}
      </Table>
    </section>
  );
}

function Convert({ name }: { name: string }) {
  const convert = () => api.convertPackage(name).then(() => queries.invalidateQueries({ queryKey: ["flows"] }));
  return (
    <FormDialog title={`Convert ${name}?`} verb="Convert" onSubmit={convert}>
      <p>
        The package moves to <code>packages/{name}</code> in the project, with each process as a Weir flow. Its
        endpoints stay where they are, and need the token.
      </p>
    </FormDialog>
  );
}

function Remove({ name }: { name: string }) {
  async function remove() {
    await api.removePackage(name);
    navigate("/packages");
    await queries.invalidateQueries({ queryKey: ["flows"] });
  }
  return (
    <FormDialog title={`Remove ${name}?`} verb="Remove" isDangerous onSubmit={remove}>
      <p>Its endpoints stop answering. Its runs go on.</p>
    </FormDialog>
  );
}
