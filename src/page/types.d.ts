// What the C code sends (data.c, code.c and docs/output.md), and the script's own shapes.

interface About {
  title: string;
  sources: string[];
  bases: string[];
  time: string;
  duration: string;
  sampleTypes: string[];
  /** The command line's options, by their names in URLs. */
  defaults: Record<string, string[]>;
  /** Also by their names in URLs. One that does not repeat takes a list with commas. */
  filters: Record<string, { name: string; value: string; help: string; repeats: boolean }>;
  granularities: string[];
  colors: { same: number; grew: number; shrank: number };
}

interface Scale {
  sampleType: number;
  total: number;
  /** Turns a stored value into one in the profile's unit. */
  factor: number;
  units: { symbol: string; size: number }[];
  diff: "none" | "changes" | "sides";
  unmatched: string[];
  warnings?: string[];
}

interface PackedTree {
  pruned: boolean;
  names: [label: string, short: string, bare: string, key: number, color: number][];
  /** `stride` numbers for each branch, in reading order: depth, name, inlined, then a Weights. */
  branches: number[];
  stride: number;
}

interface Weights {
  total: number;
  self: number;
  /** The magnitude of the negative samples in `total` and in `self`. */
  loss: number;
  selfLoss: number;
  /** What to divide by under -mean, and otherwise 0. */
  count: number;
  selfCount: number;
}

interface Name {
  label: string;
  short: string;
  bare: string;
  key: string;
  color: number;
}

interface Branch extends Weights {
  /** Null for the whole tree, and for the branch that stands for pruned ones. */
  name: Name | null;
  inlined: boolean;
  parent: Branch | null;
  children: Branch[];
}

interface Matched {
  flat: number;
  cum: number;
  function?: string;
  /** Set if pruned frames may hold more. */
  atLeast?: boolean;
}

interface Trees {
  scale: Scale;
  tree: Branch;
  /** With a pattern, `tree` has the callees of its matches, and these two are there too. */
  callers?: Branch;
  matched?: Matched;
}

type TopRow = [name: string, flat: number, cum: number, color: number];

interface TopTable {
  scale: Scale;
  top: { count: number; rows: TopRow[] };
}

interface Change {
  old: number;
  new: number;
  difference: number;
  percent: number | null;
  beyond_noise: boolean;
  verdict: "grew" | "shrank" | "noise" | "same";
}

interface ComparedRow extends Change {
  name: string;
  status: "both" | "new" | "gone";
  caller: { name: string } | null;
}

interface Comparison {
  measure: string;
  per_second: boolean;
  durations_differ: boolean;
  noise: "runs" | "sampling" | "exact";
  old: { runs: number };
  new: { runs: number };
  total: Change;
  rows: ComparedRow[];
  omitted: { noise: number; nodefraction: number };
}

interface Stored extends TopTable {
  tree: PackedTree;
  comparison?: string;
  comparisonError?: string;
}

interface Backend {
  trees(pattern: string, zoom: string): Promise<Trees>;
  /** The trees around a pattern, of which only the direct calls matter. */
  calls(pattern: string): Promise<Trees>;
  top(pattern: string): Promise<TopTable>;
  matched(pattern: string): Promise<{ scale: Scale; matched: Matched }>;
  comparison(): Promise<{ scale: Scale; comparison: Comparison }>;
}

interface Call {
  name: string;
  value: number;
  inlined: boolean;
  color?: number;
}

interface Peek {
  rows: { name: string; flat: number; cum: number; callers: Call[]; callees: Call[] }[];
}

interface Tags {
  tags: { key: string; total: number; values: { value: string; total: number }[] }[];
}

interface Routine {
  name: string;
  file: string;
  problem: string;
  flat: number;
  cum: number;
  lines: [place: string, flat: number, cum: number, text: string, remark: string][];
}

/** A branch with its place on the canvas: `x` and `width` are shares of the canvas's width. */
interface Frame {
  branch: Branch;
  x: number;
  width: number;
  row: number;
  /** It is above the zoom's target, and so is not drawn to scale. */
  dimmed: boolean;
}

interface View {
  id: string;
  title: string;
  /** Loads the view's data, and returns the function that then shows it. */
  load(): Promise<() => void>;
  available: boolean;
}

type Child = Node | string | null | undefined | false;
type Changes = Record<string, string | string[] | null>;
