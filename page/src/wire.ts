// The parts of /api/openapi.json that the page uses.

export type Decision = "allow" | "allow_always" | "deny";

export interface Tool {
  name: string;
  detail?: string;
}

export interface Approval {
  id: string;
  status: "pending" | "resolved";
  decision?: Decision;
  decisions?: Decision[];
  tool?: Tool;
  always?: string;
}

export interface Question {
  header?: string;
  text: string;
  options?: { label: string; description?: string }[];
  multiple?: boolean;
}

export interface Inquiry {
  id: string;
  questions: Question[] | null;
}

export interface Session {
  slug: string;
  kind: string;
  state: string;
  id?: string;
  display_name?: string;
  workdir?: string;
  url?: string;
  activity?: string;
  activity_at?: string;
  last_message?: string;
  pending_approvals?: Approval[];
  pending_questions?: Inquiry[];
  kickoff?: "delivered" | "undelivered";
}

export interface KindFeatures {
  post_input: boolean;
  approvals: string;
  feed?: string;
  interrupt: boolean;
}

export interface Capabilities {
  kinds: string[] | null;
  agents: Record<string, { installed: boolean }> | null;
  kind_features: Record<string, KindFeatures> | null;
}

export interface Shed {
  name: string;
  status: "running" | "connecting" | "stopped";
  error?: string;
  rc_sessions: Session[];
  capabilities?: Capabilities;
}

export interface Message {
  seq: number;
  ts: string;
  role: string;
  type: string;
  text?: string;
  tool?: Tool;
  approval?: Approval;
}

export interface Page {
  messages: Message[];
  truncated: boolean;
  epoch: string;
}

export interface Screen {
  styled: string;
  tag: string;
}
