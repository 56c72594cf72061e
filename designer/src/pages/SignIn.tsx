import { signIn, useSession } from "../api/session";
import { Notice } from "../ui/states";

export function SignIn() {
  const wasRefused = useSession((session) => session.wasRefused);
  return (
    <main className="sign-in">
      <title>Sign in · Weir</title>
      <form className="panel" action={(form) => signIn(String(form.get("token")).trim(), form.has("stay"))}>
        <img src="icon.svg" alt="" width={40} height={40} />
        <h1>Sign in to Weir</h1>
        <p className="hint">
          Open the link that <code>weir serve</code> printed, or give the server's token. It is in{" "}
          <code>.weir/token</code> in the project, unless <code>WEIR_TOKEN</code> sets it.
        </p>
        <label className="labelled">
          Token
          <input name="token" type="password" autoComplete="current-password" pattern="\s*[!-~]+\s*" required />
        </label>
        <label className="check">
          <input name="stay" type="checkbox" /> Stay signed in on this browser
        </label>
        {wasRefused && <Notice tone="bad" text="The server does not accept that token." />}
        <button type="submit" className="button primary">
          Sign in
        </button>
      </form>
    </main>
  );
}
