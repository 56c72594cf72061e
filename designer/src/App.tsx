import { useQuery } from "@tanstack/react-query";
import {
  Activity,
  Cable,
  Compass,
  History,
  LogOut,
  type LucideIcon,
  Package,
  SunMoon,
  WifiOff,
  Workflow,
} from "lucide-react";
import { Link, Redirect, Route, Switch, useLocation } from "wouter";
import { catalogQuery, REFRESH } from "./api/queries";
import { signOut, useSession } from "./api/session";
import { PackagePage } from "./packages/PackagePage";
import { Packages } from "./packages/Packages";
import { nameIn } from "./pages/addresses";
import { Connections } from "./pages/Connections";
import { EditorPage } from "./pages/EditorPage";
import { Flows } from "./pages/Flows";
import { Overview } from "./pages/Overview";
import { RunPage } from "./pages/RunPage";
import { Runs } from "./pages/Runs";
import { SignIn } from "./pages/SignIn";
import { Boundary } from "./ui/Boundary";
import { Dialogs } from "./ui/Dialog";
import { IconButton } from "./ui/IconButton";
import { Menus } from "./ui/Menu";
import { Await, Empty } from "./ui/states";
import { Toasts } from "./ui/Toasts";
import { switchTheme } from "./ui/theme";

export function App() {
  return useSession((session) => session.token) ? <Shell /> : <SignIn />;
}

function Shell() {
  const isOffline = useSession((session) => session.isOffline);
  const catalog = useQuery({ ...catalogQuery, refetchInterval: isOffline && REFRESH });
  return (
    <div className="shell">
      <nav className="rail" aria-label="Screens">
        <img src="icon.svg" alt="Weir" width={30} height={30} />
        <Destination href="/flows" section="/flows" icon={Workflow} label="Flows" />
        <Destination href="/runs" section="/run" icon={History} label="Runs" />
        <Destination href="/packages" section="/packages" icon={Package} label="Packages" />
        <Destination href="/connections" section="/connections" icon={Cable} label="Connections" />
        <Destination href="/overview" section="/overview" icon={Activity} label="Overview" />
        <span className="grow" />
        <IconButton icon={SunMoon} label="Switch between light and dark" onClick={switchTheme} />
        <IconButton icon={LogOut} label="Sign out" onClick={() => signOut(false)} />
      </nav>
      <main>
        {isOffline && (
          <div className="notice warning offline" role="alert">
            <WifiOff />
            The server cannot be reached. Your edits are kept here, and this page keeps trying.
          </div>
        )}
        <Await query={catalog}>
          {() => (
            <Boundary>
              <Screens />
            </Boundary>
          )}
        </Await>
      </main>
      <Dialogs />
      <Menus />
      <Toasts />
    </div>
  );
}

function Destination({
  href,
  section,
  icon: Icon,
  label,
}: {
  href: string;
  section: string;
  icon: LucideIcon;
  label: string;
}) {
  const [location] = useLocation();
  return (
    <Link href={href} aria-current={location.startsWith(section) ? "page" : undefined}>
      <Icon />
      {label}
    </Link>
  );
}

function Screens() {
  return (
    <Switch>
      <Route path="/">
        <Redirect to="/flows" replace />
      </Route>
      <Route path="/flows" component={Flows} />
      <Route path="/flows/:file/:run?">
        {({ file, run }) => <EditorPage key={file} file={nameIn(file)} run={run} />}
      </Route>
      <Route path="/runs/:status?/:flow?">
        {({ status, flow }) => <Runs key={`${status} ${flow}`} status={status} flow={flow && nameIn(flow)} />}
      </Route>
      <Route path="/run/:id">{({ id }) => <RunPage key={id} id={id} />}</Route>
      <Route path="/packages" component={Packages} />
      <Route path="/packages/:name">{({ name }) => <PackagePage name={name} />}</Route>
      <Route path="/connections" component={Connections} />
      <Route path="/overview" component={Overview} />
      <Empty icon={Compass} title="There is nothing at this address" />
    </Switch>
  );
}
