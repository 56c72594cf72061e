import { CircleAlert, CircleCheck } from "lucide-react";
import { create } from "zustand";
import { Prose } from "./Prose";

interface Toast {
  tone: "good" | "bad";
  text: string;
}

const useToast = create<{ toast: Toast | undefined }>(() => ({ toast: undefined }));

export function tell(text: string, tone: Toast["tone"] = "good"): void {
  const toast = { text, tone };
  useToast.setState({ toast });
  const dismiss = () => useToast.getState().toast === toast && useToast.setState({ toast: undefined });
  setTimeout(dismiss, tone === "bad" ? 7000 : 3000);
}

export function complain(error: unknown): void {
  tell(error instanceof Error ? error.message : String(error), "bad");
}

export function Toasts() {
  const { toast } = useToast();
  return (
    <div className="toasts" role="status">
      {toast && (
        <div className={`toast ${toast.tone}`}>
          {toast.tone === "good" ? <CircleCheck /> : <CircleAlert />}
          <Prose text={toast.text} />
        </div>
      )}
    </div>
  );
}
