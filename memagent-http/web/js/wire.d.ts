// The parts of the server's replies that the app reads.

export interface Me {
  username: string;
  model: string | null;
}

export interface Memory {
  id: string;
  kind: "fact" | "message";
  content: string;
  context: string | null;
  subject: string | null;
  role: string | null;
  importance_score: number;
  at: string;
  expires_at: string | null;
  version: number;
  position: number | null;
  source_id: string | null;
  sources: string[];
  scope: string | null;
  shared: boolean;
  metadata: Record<string, unknown>;
}

/** A fact after "Both are true", with the one that its previous version became. */
export interface Split extends Memory {
  earlier: Memory;
}

export interface ScorePart {
  signal: string;
  contribution: number;
}

export interface Recalled extends Memory {
  score: number;
  outdated: boolean;
  explanation?: ScorePart[];
  why?: string;
  earlier: { content: string }[];
}

export interface Remembered extends Memory {
  outcome: "created" | "updated" | "duplicate";
  replaced: string | null;
  masked: number;
}

export interface Version {
  content: string;
  at: string;
  valid_to: string | null;
  reason: string;
  undone: boolean;
}

export interface Job {
  status: "queued" | "running" | "done" | "failed";
  reason: string | null;
  facts: Remembered[];
  left_out: number;
}

export interface ChatMessage {
  role: "user" | "assistant";
  content: string;
}

export interface ChatRequest {
  message: string;
  message_id: string;
  at?: string;
  session_id: string;
  conversation_history: ChatMessage[];
  keep_messages: boolean;
}

export interface ChatReply {
  truncated: boolean;
  reply: string;
  memories_used: Recalled[];
  memories_stored: Remembered[];
  job_id?: string | null;
}

export interface Conversation {
  session_id: string;
  title: string;
  messages: number;
  at: string;
}

export interface Decision {
  id: string;
  content: string;
  verdict: "KEEP" | "DELETE";
  reason: string;
  reviewed: boolean;
}

export interface Forgotten {
  decisions: Decision[];
}

export interface Change {
  id: string;
  version: number;
  content: string;
  replaced: string;
  reason: string;
  at: string;
}

export interface ProfileSection {
  name: string;
  memories: Memory[];
}

export interface Profile {
  sections: ProfileSection[];
}

export interface Entity {
  name: string;
  relation: string | null;
  count: number;
  memories?: Memory[];
}

export interface Tally {
  name: string;
  facts: number;
  messages: number;
}

export interface Activity {
  id: string;
  facts: number;
  messages: number;
  last_active_at: string | null;
}

export interface ApiKey {
  id: string;
  name: string;
  prefix: string | null;
  created_at: string;
  last_used_at: string | null;
  scope: string | null;
  read_only: boolean;
  keep_messages: boolean;
  require_end_user: boolean;
}

export interface Imported {
  format: string;
  bytes_read: number;
  bytes_total: number | null;
  facts: number;
  messages: number;
  removed: number;
  skipped: number;
  left_out: number;
  reasons: { cause: string; count: number }[];
  errors: { place: string; cause: string }[];
  error_count: number;
  warnings: { place: string; cause: string }[];
  preview?: { change: string; kind: string; content: string }[];
}

export interface PastImport {
  id: string;
  at: string;
  facts: number;
  messages: number;
  sources: string[];
  running: boolean;
}

export interface TakenBack {
  removed: number;
  restored: number;
  kept: number;
}
