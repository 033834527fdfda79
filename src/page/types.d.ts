// What the C code sends (the C files here, report/flame and docs/output.md), and the script's own shapes.

interface About {
  title: string;
  sources: string[];
  bases: string[];
  time: string;
  duration: string;
  /** It is known when each sample was taken. */
  isTimed: boolean;
  sampleTypes: string[];
  /** The command line's options, by their names in URLs. */
  defaults: Record<string, string[]>;
  /** Also by their names in URLs. */
  filters: Record<string, Filter>;
  searchRule: string;
  granularities: string[];
  colors: { same: number; grew: number; shrank: number; stripe: number; match: number };
}

/** How a watch is going. */
interface Live {
  round: number;
  goesOn: boolean;
  /** Why a later round is not shown. */
  problem: string;
}

interface Filter {
  name: string;
  value: string;
  help: string;
  /** What a further value does. */
  combines: "repeat" | "commas" | "replace";
  /** It can be simply on. */
  isSwitch: boolean;
  isPattern: boolean;
}

interface Scale {
  sampleType: number;
  /** What shares refer to. */
  total: number;
  /** The total before the filters, and what they have left of it. */
  whole: number;
  kept: number;
  isEmpty: boolean;
  /** What follows a rate: "/s". */
  per?: string;
  /** Turns a stored value into one in the profile's unit. */
  factor: number;
  units: { symbol: string; size: number }[];
  diff: "none" | "changes" | "sides";
  unmatched: string[];
  warnings?: string[];
}

/** Texts are places in a list of them, and the rest of the data refers to names by their places. */
interface PackedNames {
  names: [label: number, short: number, bare: number, key: number, color: number][];
  origins?: [name: number, functionName: number, file: number, binary: number][];
}

interface PackedCalls {
  count: number;
  pruned: boolean;
  /** The sums of both sides of a diff. Only with these are the old values there. */
  sides?: [old: number, new_: number];
  rows: [name: number, flat: number, cum: number, oldFlat?: number, oldCum?: number][];
  edges: [caller: number, callee: number, inlined: number, value: number, old?: number][];
}

interface PackedTree {
  pruned: boolean;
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
  key: number;
  color: number;
}

interface Branch extends Weights {
  /** Null for the whole tree, and for the branch that stands for pruned ones. */
  name: Name | null;
  inlined: boolean;
  parent: Branch | null;
  children: Branch[];
}

interface Found {
  scale: Scale;
  /** The cost of the samples that hold a match. */
  value: number;
  any: boolean;
  /** Those of the names that match. */
  keys: Set<number>;
  /** Not if a file has left out frames that may match. */
  isExact: boolean;
}

interface Trees {
  scale: Scale;
  tree: Branch;
  /** With a pattern, `tree` has the callees of its matches, and this is there too. */
  callers?: Branch;
  isPartial?: boolean;
}

interface TopRow {
  name: Name;
  flat: number;
  cum: number;
}

interface TopTable {
  scale: Scale;
  count: number;
  rows: TopRow[];
  /** A file has left out rows that the search may match. */
  isPartial?: boolean;
}

/** Times are in nanoseconds. `from` and `to` are those of -time. */
interface Timeline {
  scale: Scale;
  step: number;
  from: number;
  to: number;
  bars: number[];
}

interface Change {
  old: number;
  new: number;
  difference: number;
  percent: number | null;
  beyond_noise: boolean;
  verdict: "grew" | "shrank" | "noise" | "same" | "moved";
}

interface ComparedRow extends Change {
  name: string;
  status: "both" | "new" | "gone";
  caller: { name: string } | null;
  moved_from?: { name: string; difference: number };
  own?: CodePlace;
}

interface CodePlace {
  function: string;
  file?: string;
  line?: number;
}

interface RuleOutcome {
  rule: string;
  verdict: "passed" | "failed" | "unsure";
  doubt: "caller" | "machine" | "spread" | "work" | null;
  undetectable: number;
  /** A name is null for the total. */
  rows: { name: string | null }[];
  unsure_rows: { name: string | null }[];
}

interface Comparison {
  measure: string;
  per_second: boolean;
  durations_differ: boolean;
  /** How many times as much work the new side did, if values are for the old side's. */
  work: number | null;
  rules: RuleOutcome[];
  noise: "runs" | "sampling" | "exact" | "unknown";
  old: { runs: number };
  new: { runs: number };
  total: Change;
  rows: ComparedRow[];
  omitted: { noise: number; nodefraction: number; drop_negative: number };
}

interface Stored extends PackedNames {
  scale: Scale;
  top: { count: number; rows: [name: number, flat: number, cum: number][] };
  calls: PackedCalls;
  tree: PackedTree;
  comparison?: string;
  comparisonError?: string;
}

interface Backend {
  trees(pattern: string, zoom: string): Promise<Trees>;
  top(search: string): Promise<TopTable>;
  calls(label: string): Promise<Neighbourhoods>;
  search(text: string): Promise<Found>;
  comparison(): Promise<{ scale: Scale; comparison: Comparison }>;
}

/** In a diff whose sides are known, `value` is the change from `old`. */
interface Cost {
  value: number;
  old?: number;
}

interface Call extends Cost {
  name: Name;
  inlined: boolean;
}

interface Neighbourhood {
  name: Name;
  flat: Cost;
  cum: Cost;
  callers: Call[];
  callees: Call[];
}

interface Neighbourhoods extends Pick<PackedCalls, "count" | "pruned" | "sides"> {
  scale: Scale;
  rows: Neighbourhood[];
  /** The function that the only row is a part of. */
  functionName?: string;
}

interface NamedValue {
  name: string;
  value: number;
}

interface SummaryPlace extends NamedValue {
  lines: { file: string; line: number; value: number; source: string | null }[];
  spent_in: NamedValue[];
  state?: string | null;
  longest_wait_seconds?: number;
  created_by?: NamedValue[];
}

interface Summary {
  about: string[];
  total: number;
  change?: { rows: { name: string; old: number; difference: number; verdict: string }[] };
  runtime: (NamedValue & { old_percent?: number })[];
  own_total: number;
  functions?: SummaryPlace[];
  goroutines?: SummaryPlace[];
  others: SummaryPlace[];
  labels: { key: string; count: number; values: NamedValue[] }[];
  commands: string[];
}

type Named<Row> = Row & { name: string };

interface TrendRow {
  values: number[];
  rates?: number[];
  rate: number;
  verdict: string;
}

interface Trend {
  basis: "value" | "per_second" | "increase";
  finding: string;
  sliced: boolean;
  timed: boolean;
  points: { name: string; time_nanos: number; duration_nanos: number }[];
  total: TrendRow;
  rows: Named<TrendRow>[];
  omitted: number;
}

interface BreakdownRow {
  name: string;
  values: number[];
}

interface Breakdown {
  key: string;
  groups: {
    name: string;
    total: number;
    count: number;
    outlier: { name: string; percent: number; usual_percent: number } | null;
  }[];
  rows: BreakdownRow[];
  omitted: number;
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

/** The colours of the theme, and the width of a character. */
interface Pen {
  character: number;
  thin: string;
  faded: string;
  fadedText: string;
  outline: string;
  matchEdge: string;
}

interface View {
  id: string;
  title: string;
  /** Loads the view's data, and returns the function that then shows it. */
  load(): Promise<() => void>;
  /** Goes to the next match of the search, or the one before. */
  step?(direction: 1 | -1): void;
  hasPanel?: boolean;
  available: boolean;
}

/** What flamegraph.c gives the SVG's script. */
interface SvgData extends PackedNames {
  textInset: number;
  baseline: number;
  characterWidth: number;
  shortestLabel: number;
  searchRule: string;
  total: number;
  isDiff: boolean;
  frames: [name: number, sum: number, count?: number][];
  /** By name, with the frames that were pruned. Only where the largest bounds a search from below. */
  totals?: number[];
  texts: string[];
}

interface SvgFrame {
  group: Element;
  title: Element;
  rect: Element;
  /** The whole tree has none, and nor has a frame that stands for pruned ones. */
  name: Name | undefined;
  sum: number;
  count: number;
  x: number;
  width: number;
  row: number;
}

type Child = Node | string | null | undefined | false;
type Changes = Record<string, string | string[] | null>;
