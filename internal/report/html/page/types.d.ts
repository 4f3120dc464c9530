// What the Go side puts into the page.

export interface Content {
  summary: Summary;
  stopped: string;
  live: boolean;
  findings: Finding[];
  map: Atlas;
  course: Course;
  gaps: Gap[];
  drawing?: string;
}

export interface Summary {
  target: string;
  strategy: string;
  seed: number;
  workers: number;
  seconds: number;
  total_actions: number;
  states: number;
  transitions: number;
  unvisited: number;
  problems?: string[];
  walk?: Walk;
}

export interface Walk {
  chart: string;
  covered: number;
  transitions: Traversals[] | null;
  requirements?: Record<string, string>;
  cases?: { name: string; result: string; why?: string }[];
  drawing?: string;
}

export interface Traversals {
  name: string;
  taken: number;
  refused: number;
  faults: number;
  latency_ms?: { p50: number; p90: number; p99: number; max: number };
}

export interface Finding {
  id: string;
  oracle: string;
  message: string;
  url: string;
  count: number;
  status: string;
  steps: number;
  fails: boolean;
  excuse?: string;
  may_need_data?: boolean;
  details?: Record<string, string>;
  reliability: string;
  why: string;
  event: Happening | null;
  symptoms: { oracle: string; message: string; event?: Happening }[];
  film: { words: string; picture: string }[];
  skipped: number;
  borrowed: boolean;
  replay: string;
  test: string;
  ticket: string;
  state: number;
}

export interface Happening {
  kind: string;
  message?: string;
  location?: string;
  stack?: { function?: string; file?: string; line?: number; column?: number; code?: string; library?: boolean }[];
  exchange?: { method: string; url: string; status?: number; failure?: string; request?: string; response?: string };
}

export type Box = [x: number, y: number, width: number, height: number];

export interface Atlas {
  width: number;
  height: number;
  card: [number, number];
  band: number;
  groups: { route: string; box: Box }[];
  states: Place[];
  edges: number[];
}

export interface Place {
  id: string;
  title: string;
  label?: string;
  location: string;
  layer?: string;
  group: number;
  x: number;
  y: number;
  picture?: string;
  visits: number;
  start?: boolean;
  parent: number;
  via?: string;
  findings: number[];
  forks: number;
}

export interface Detail {
  facts: string[];
  actions: Deed[];
}

export interface Deed {
  name: string;
  to?: [state: number, count: number][];
  tries?: number;
  left?: string;
}

export interface Course {
  seconds: number[];
  actions: number[];
  states: number[];
  transitions: number[];
  unvisited: number[];
  faults: number[];
  workers: Work[];
  code: { unit: string; total: number; covered: number[]; files: { name: string; covered: number; total: number }[] } | null;
}

export interface Work {
  worker: number;
  actions: number;
  restarts: number;
  misses: number;
  states: number;
  transitions: number;
  seconds: number;
  activity: number[];
}

export interface Gap {
  title: string;
  why: string;
  advice: string;
  config: string;
  count: number;
  unit: string;
  examples: { name: string; state: number; count: number }[];
}

/** One tab of the report. */
export interface View {
  element: HTMLElement;
  /** Shows what the address names inside the tab. */
  show?(id: string): void;
  /** Takes in a newer run, where building the tab again would lose the reader's place. */
  refresh?(): void;
}
