import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { Router } from "wouter";
import { useHashLocation } from "wouter/use-hash-location";
import { App } from "./App";
import { queries } from "./api/queries";
import { signInByLink, useSession } from "./api/session";
import { applyTheme } from "./ui/theme";
import "./styles/index.css";

applyTheme();
signInByLink();
addEventListener("hashchange", signInByLink);
useSession.subscribe(({ token }, before) => token !== before.token && queries.clear());

createRoot(document.body.appendChild(document.createElement("div"))).render(
  <QueryClientProvider client={queries}>
    <Router hook={useHashLocation}>
      <App />
    </Router>
  </QueryClientProvider>,
);
