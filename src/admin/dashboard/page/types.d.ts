// What `/dashboard/live` sends, as far as the page reads it.

export interface Live {
  grid_name: string;
  /** A frame that takes longer is slow. */
  slow_ms: number;
  /** How many frames a full chart has. */
  frames_kept: number;
  status: Status;
  /** By region id, for those that are awake. */
  censuses: Record<string, Census | undefined>;
  selected: Selected | null;
}

export interface Status {
  version: string;
  uptime_seconds: number;
  ready: boolean;
  logins_open: boolean;
  regions: Region[];
}

export interface Region {
  id: string;
  name: string;
  location: [number, number];
  size: number;
  state: "asleep" | "waking" | "awake" | "restarting" | "failed" | "stopped";
  health: number;
  trouble: string | null;
  root_agents: number;
  child_agents: number;
  objects: number;
  prims: number;
  restarts: number;
  stalled_seconds: number | null;
  backup: { age_seconds: number | null; unsaved: boolean };
  frames: FrameSummary;
  travel: Travel;
}

export interface FrameSummary {
  slow: number;
  seconds: number;
  per_second: number;
  busy_share: number;
  cost: Spread;
  phases: Record<string, Spread>;
}

export interface Spread {
  mean_ms: number;
  p99_ms: number;
}

export interface Travel {
  teleport_attempts: number;
  teleport_aborts: number;
  teleport_cancels: number;
  teleport_failures: number;
  crossings: number;
  crossing_failures: number;
}

export interface Census {
  avatars: (Consumer & { position: [number, number, number] })[];
  objects: (Consumer & { prims: number })[];
}

export interface Consumer {
  id: string;
  name: string;
  ms_per_second: number;
}

export interface Selected {
  id: string;
  /** The oldest first. */
  frames: Frame[];
  /** The newest first. */
  slow_frames: SlowFrame[];
}

export interface Frame {
  number: number;
  /** In the order of the phases. */
  microseconds: number[];
  slow: SlowFrame | null;
}

export interface SlowFrame {
  region: string;
  unix_time: number;
  ms: number;
  phase: string;
  phases_ms: Record<string, number>;
  cause: Cause | null;
}

export type Cause =
  | { kind: "message"; avatar: Named; message: string; ms: number }
  | { kind: "serving"; avatar: Named; ms: number }
  | { kind: "script"; object: Named; ms: number }
  | { kind: "encoding"; object: Named; prims: number; ms: number }
  | { kind: "body"; object: Named; prims: number }
  | { kind: "command"; ms: number };

export interface Named {
  id: string;
  name: string | null;
}

/** In pixels, from the top left. */
export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}
