import { Component, type ReactNode } from "react";
import { Failed } from "./states";

/** Keeps a fault in one view from blanking the page, where edits may be waiting to be saved. */
export class Boundary extends Component<{ children: ReactNode }, { error: Error | undefined }> {
  state = { error: undefined };

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  render() {
    const { error } = this.state;
    return error ? <Failed error={error} onRetry={() => this.setState({ error: undefined })} /> : this.props.children;
  }
}
