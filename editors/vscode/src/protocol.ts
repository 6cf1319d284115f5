// The messages of docs/protocol.md, as far as this client reads them.

export interface Text {
  summary: string;
  full: string;
  cut: boolean;
}

export interface Choice {
  id: string;
  label: string;
  covers: string;
  allows: boolean;
  note?: true;
  confirm?: string;
}

export interface Answer {
  choice: string;
  note?: string;
  confirmed?: boolean;
}

export interface Diff {
  change: 'create' | 'edit' | 'delete' | 'rename';
  path: string;
  oldPath?: string;
  before: string;
  after: string;
  unified: string;
  added: number;
  removed: number;
  note?: string;
}

export interface Preview {
  summary: string;
  files: Diff[];
  impacts: { title: string; lines: string[]; partial?: true }[];
  pending?: true;
}

export interface Approval {
  id: string;
  title: string;
  subject: Text;
  reason: string;
  purpose?: string;
  risk?: 'low' | 'uncertain' | 'high' | 'forbidden';
  cwd?: string;
  warnings: string[];
  explanation: string;
  /** The first is the narrowest yes, and one has the id "reject". */
  choices: Choice[];
  preview?: Preview;
}

export interface Item {
  label: string;
  detail?: string;
  id?: string;
  session?: string;
  removable?: true;
  group?: string;
  uri?: string;
  /** Counts from 1. */
  line?: number;
}

export interface Status {
  text: string;
  mode: string;
  modes: Item[];
  roots: { label: string; trusted: boolean; unaccepted: boolean }[];
  problems: Item[];
  version: string;
}

export interface Session {
  id: string;
  label: string;
  detail: string;
  mode: string;
  grants: number;
}

export interface LogEntry {
  time: string;
  label: string;
  detail: string;
  decision?: 'allow' | 'ask' | 'deny';
}

export interface Option {
  id: string;
  label: string;
  detail: string;
  on: boolean;
  found?: true;
}

export interface Outcome {
  message?: string;
  confirm?: string;
  token?: string;
  preview?: Preview;
}

/** The requests that change something, with their parameters. Each returns an Outcome. */
export interface Changes {
  setMode: { mode: string; session?: string };
  revoke: { session?: string; id?: string; all?: true };
  removeRule: { id: string };
  retry: object;
  reviewSettings: object;
  connect: { agent: string };
  setPresets: { ids: string[] };
  sample: object;
}

/** Every `gatepost/` request, with its parameters and its result. */
export type Requests = { [M in keyof Changes]: [Changes[M] & { token?: string }, Outcome] } & {
  answer: [Answer & { id: string }, null];
  status: [object, Status];
  sessions: [object, Session[]];
  grants: [{ session: string }, Item[]];
  rules: [object, Item[]];
  log: [object, LogEntry[]];
  agents: [object, Option[]];
  presets: [object, Option[]];
  inForce: [{ uri?: string }, Item[]];
  instructions: [{ uri?: string }, { text: string }];
};

export interface ClientNotifications {
  didChangeTrust: { trusted: boolean };
  didChangeUnsaved: { uris: string[] };
  didFocus: object;
}

/** What the server sends. `approval` is a request, which this client answers later. */
export interface ServerMessages {
  approval: Approval;
  didPreview: { id: string; preview: Preview };
  didWithdraw: { id: string; answered: boolean; message?: string };
  didChangeStatus: Status;
  didReload: { message: string };
}

/** The most characters that a note may have. */
export const maxNote = 2000;
