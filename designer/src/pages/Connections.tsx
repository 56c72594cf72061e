// The outside systems of the project, and whether the server reaches them.

import { useQuery } from "@tanstack/react-query";
import { Cable, PlugZap } from "lucide-react";
import { api } from "../api/client";
import { connectionsQuery, queries } from "../api/queries";
import type { Connection } from "../api/schema";
import { formatDuration } from "../ui/format";
import { Prose } from "../ui/Prose";
import { Status } from "../ui/Status";
import { Await, Empty } from "../ui/states";
import { Table } from "../ui/Table";
import { Page } from "./Page";

/** A test logs in somewhere, so it is made only when somebody asks for it. */
function testOf(name: string) {
  return { queryKey: ["tested", name], queryFn: () => api.testConnection(name), gcTime: 0 };
}

export function Connections() {
  const query = useQuery(connectionsQuery);
  const all = query.data?.connections ?? [];
  const testAll = all.length > 1 && (
    <button
      type="button"
      className="button primary"
      onClick={() => Promise.allSettled(all.map(({ name }) => queries.fetchQuery(testOf(name))))}
    >
      <PlugZap />
      Test all
    </button>
  );
  return (
    <Page title="Connections" actions={testAll}>
      <Await query={query}>
        {({ connections }) =>
          connections.length > 0 ? (
            <Table columns={["Connection", "Type", "Test", ""]}>
              {connections.map((connection) => (
                <Row key={connection.name} {...connection} />
              ))}
            </Table>
          ) : (
            <Empty icon={Cable} title="The project has no connection">
              <p>
                <Prose text="Declare databases, APIs and mail servers under `connections` in `weir.yaml`." />
              </p>
            </Empty>
          )
        }
      </Await>
    </Page>
  );
}

function Row({ name, type }: Connection) {
  const { data, error, isFetching, refetch } = useQuery({ ...testOf(name), enabled: false });
  const failure = (error ?? data?.error)?.message;
  const words = failure ?? data?.reached;
  return (
    <tr>
      <td>
        <strong>{name}</strong>
        {words && !isFetching && (
          <small className="muted whole">
            <Prose text={words} />
          </small>
        )}
      </td>
      <td>
        <span className="tag">{type}</span>
      </td>
      <td aria-live="polite">
        {isFetching ? (
          <Status status="running" text="Testing" />
        ) : failure ? (
          <Status status="failed" />
        ) : data ? (
          <Status status="succeeded" text={`Passed in ${formatDuration(data.ms)}`} />
        ) : (
          <span className="muted">Not tested</span>
        )}
      </td>
      <td>
        <button type="button" className="button small" aria-label={`Test ${name}`} onClick={() => refetch()}>
          Test
        </button>
      </td>
    </tr>
  );
}
