import { useQuery } from "@tanstack/react-query";
import { Ellipsis, Plus, Search, Workflow } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { api } from "../api/client";
import { REFRESH, useCatalog } from "../api/queries";
import type { FlowSummary } from "../api/schema";
import { showDialog } from "../ui/Dialog";
import { IconButton } from "../ui/IconButton";
import { showMenu } from "../ui/Menu";
import { Await, Empty } from "../ui/states";
import { Table } from "../ui/Table";
import { countFindings, Health } from "../workspace/Problems";
import { editorAddress, runsAddress } from "./addresses";
import { fileActions, NewFlow } from "./files";
import { Page } from "./Page";

type Listed = Pick<FlowSummary, "file" | "errors" | "warnings"> & Partial<FlowSummary>;

/** The flows that are served, and the files that have never been fit to be. */
async function listFiles(): Promise<Listed[]> {
  const [{ flows }, { files }] = await Promise.all([api.flows(), api.reports()]);
  const served = new Set(flows.map(({ file }) => file));
  const others = files.filter(({ file }) => !served.has(file) && file !== "weir.yaml");
  const all = [...flows, ...others.map(({ file, diagnostics }) => ({ file, ...countFindings(diagnostics) }))];
  return all.toSorted((one, other) => one.file.localeCompare(other.file));
}

export function Flows() {
  const { editing } = useCatalog();
  const query = useQuery({ queryKey: ["flows", "files"], queryFn: listFiles, refetchInterval: REFRESH });
  const [wanted, setWanted] = useState("");
  const folder = query.data?.some(({ file }) => file.startsWith("flows/")) ? "flows/" : "";
  const matches = ({ id, file, description }: Listed) =>
    [id, file, description].join(" ").toLowerCase().includes(wanted.toLowerCase());
  const actions = (
    <>
      <label className="search">
        <Search />
        <input
          aria-label="Search flows"
          placeholder="Search flows"
          value={wanted}
          onChange={(event) => setWanted(event.target.value)}
        />
      </label>
      {editing && (
        <button type="button" className="button primary" onClick={() => showDialog(<NewFlow folder={folder} />)}>
          <Plus />
          New flow
        </button>
      )}
    </>
  );
  return (
    <Page title="Flows" actions={actions}>
      <Await query={query}>
        {(flows) =>
          flows.some(matches) ? (
            <FlowTable flows={flows.filter(matches)} editing={editing} />
          ) : (
            <Empty icon={Workflow} title={wanted ? "No flow has these words" : "There are no flows yet"}>
              {!wanted && <p>Make a new flow, or put a Weir, Circuit or Broadway file in the project's folder.</p>}
            </Empty>
          )
        }
      </Await>
    </Page>
  );
}

function FlowTable({ flows, editing }: { flows: Listed[]; editing: boolean }) {
  return (
    <Table columns={["Flow", "File", "Triggers", "Check", ""]}>
      {flows.map((flow) => (
        <tr key={flow.file}>
          <td>
            <Link href={editorAddress(flow.file)} className="row-link">
              {flow.id ?? flow.file.split("/").at(-1)}
            </Link>
            <small>{flow.id ? flow.description : "Not served"}</small>
          </td>
          <td className="mono muted">{flow.file}</td>
          <td>
            {[...new Set(flow.triggers?.map(({ type }) => type))].map((type) => (
              <span key={type} className="tag">
                {type}
              </span>
            ))}
          </td>
          <td>
            <Health {...flow} />
          </td>
          <td className="row-actions">
            {flow.id && (
              <Link href={runsAddress("any", flow.id)} className="button small quiet" aria-label={`Runs of ${flow.id}`}>
                Runs
              </Link>
            )}
            {editing && (
              <IconButton
                icon={Ellipsis}
                label={`Actions for ${flow.file}`}
                onClick={(event) => showMenu(event, fileActions(flow.file))}
              />
            )}
          </td>
        </tr>
      ))}
    </Table>
  );
}
