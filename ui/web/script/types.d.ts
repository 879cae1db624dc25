// What the script and the C++ in `ui/web` say to each other, and what the exporter gives the script.

type Rect = [x: number, y: number, width: number, height: number];

interface Layer {
  clip: Rect;
  strips: [rect: Rect, columns: string, fades: boolean][];
  boxes: [rect: Rect, ink: number, shape: number, opacity: number][];
  lines: [x1: number, y1: number, x2: number, y2: number, ink: number, dashed: boolean][];
  labels: [rect: Rect, text: string, ink: number, style: number, brief: string][];
}

interface Frame {
  scene: Layer[];
  tooltip: { x: number; y: number; title: string; lines: string[] } | null;
  details: { title: string; explanation: string; facts: string[][] } | null;
  cursor: string;
  wanted_height: number;
  in_view: string;
}

interface Finding {
  title: string;
  is_limit: boolean;
  text: string;
  code: string;
  safety: string;
  cost: string;
  caveats: string[];
  /** The edit that cures it; empty if there is none. */
  fix: string;
  is_fixed_in_text: boolean;
}

interface View {
  title: string;
  origin: string;
  is_predicted: boolean;
  settings: string;
  warnings: string[];
  figures: { value: string; caption: string; tone: number }[];
  phases: string[];
  phase: number;
  has_code: boolean;
  is_judged: boolean;
  has_work: boolean;
  verdict: string;
  findings: Finding[];
  path: string[][];
  floor: string;
  edits: { title: string; outcome: string; safety: string; code: string; assumes: string }[];
  notes: string[];
}

interface Stop {
  text: string;
  argument: string;
}

interface Slider {
  key: string;
  label: string;
  stops: Stop[];
  at: number;
  is_choice?: boolean;
}

interface Reply {
  error?: string;
  view?: View;
  frame?: Frame;
  report?: string;
  // Of "start".
  sliders?: Slider[];
  profiles?: Stop[];
  templates?: Stop[];
  workloads?: Stop[];
  // Of "experiment" and "sweep".
  device?: string[][];
  sweep?: { points: { label: string; time: number; text: string }[]; advice: string[] };
  // Of "predict", and the text also of "frame" after a gesture.
  text?: string;
  params?: Slider[];
  attempt?: { is_solved: boolean; verdict: string };
}

interface LessonStep {
  title: string;
  /** These two are HTML that the exporter made of the lesson's Markdown. */
  text: string;
  outcome: string;
  options: string[];
  answer: number;
  /** An index into the payload's traces; -1 before the first run. */
  trace: number;
  starts_run: boolean;
  secret: boolean;
  /** What the student is to change; empty if nothing. */
  flip: string;
  pointings: [at: number, which: string][];
  code: string[];
  goal: number;
  scenario: string;
  solution: string;
  goal_text: string;
  /** The first line of a file to hand in. */
  hand_in: string;
}

/** What the browser keeps of a step. */
interface StepState {
  chosen?: number;
  isSolved?: boolean;
  sawSolution?: boolean;
}

interface Lesson {
  id: string;
  group: string;
  /** A whole one in CUDA; empty for those of its traces. */
  program: string;
  title: string;
  summary: string;
  steps: LessonStep[];
}

/** The engine is gzipped and the traces are deflated, each in Base64. */
interface Payload {
  glue: string;
  engine: string;
  inks: string[];
  traces: string[];
  /** Added to the request that opens the first trace. */
  opening: object;
  title: string;
  lessons?: Lesson[];
  glossary?: string[][];
  /** HTML, from the manual. */
  language?: string;
}

/** A user's File, or a Blob of the payload, which is deflated shorthand. */
type TraceSource = Blob;

interface Order {
  do: string;
  [field: string]: unknown;
}

interface Engine {
  HEAPU8: Uint8Array;
  /** Only the site's has it. */
  FS?: { writeFile(path: string, bytes: Uint8Array, options: object): void; unlink(path: string): void };
  UTF8ToString(address: number): string;
  _roomFor(bytes: number): number;
  _beginTrace(isShorthand: boolean): void;
  _addToTrace(): number;
  _answer(): number;
}

/** From Emscripten's glue, in the worker. */
declare function startEngine(settings: object): Promise<Engine>;

declare class DecompressionStream extends TransformStream<Uint8Array, Uint8Array> {
  constructor(format: string);
}
